//! One chat whose messages reach different replicas.

use fake_telegram::Update;
use futures_util::future::join_all;
use test_servers::Server;

use super::cluster::{self, counted};
use crate::{
    conversations::{SIGNUP, SUM},
    odd_text,
    support::{ENDLESS_WINDOW, eventually},
};

on_each_server!(
    fragments_are_one_turn,
    a_fragment_makes_a_plan_elsewhere_give_way,
    conversations_move_at_every_step,
    an_update_delivered_to_all_at_once_is_applied_once,
    odd_text_comes_back_on_another_replica,
);

async fn fragments_are_one_turn(server: &mut Server) {
    let [a, b, c] = cluster::start(server, &[ENDLESS_WINDOW]).await;
    for (replica, text) in [(&a, "one"), (&b, "two"), (&c, "three"), (&a, "four")] {
        replica.say(7, text).await;
    }
    b.expect_only(7, &["echo: one\ntwo\nthree\nfour"]).await;
}

async fn a_fragment_makes_a_plan_elsewhere_give_way(server: &mut Server) {
    let [a, b] = cluster::start(server, &[("QUIET_MS", "50"), ("PLAN_MS", "3000")]).await;
    a.say(7, "cancel my order").await;
    a.handler_is_running().await;
    b.say(7, "only the lamp").await;

    b.expect(7, &["echo: cancel my order\nonly the lamp"]).await;
    b.expect_only(7, &[]).await;
    a.expect_metric("give_ways_total", 1).await;
}

async fn conversations_move_at_every_step(server: &mut Server) {
    let replicas: [_; 2] = cluster::start(server, &[]).await;
    let steps = [SIGNUP, SUM, &[("5", "echo: 5")]].concat();
    for (nth, (text, reply)) in steps.into_iter().enumerate() {
        // Each comes back to a chat that has changed since it last saw it.
        let (replica, its_turns) = (&replicas[nth % 2], nth as u64 / 2 + 1);
        replica.say(7, text).await;
        replica.expect(7, &[reply]).await;
        // Until both are stored it holds the chat, and would run the next step too.
        replica.expect_metric("turns_total", its_turns).await;
        replica.sends_are_recorded(its_turns).await;
    }
    replicas[1].expect_only(7, &[]).await;
}

async fn an_update_delivered_to_all_at_once_is_applied_once(server: &mut Server) {
    let replicas: [_; 3] = cluster::start(server, &[]).await;
    for count in 1..=10 {
        let update = Update::text(7, "count");
        join_all(replicas.iter().map(|replica| replica.deliver(&update))).await;
        replicas[0].expect(7, &[&format!("count {count}")]).await;
    }
    replicas[0].expect_only(7, &[]).await;
    let all_counted = eventually(async || {
        let turns = join_all(replicas.iter().map(|replica| counted(replica, "turns_total"))).await;
        (turns.iter().sum::<u64>() == 11).then_some(())
    });
    all_counted.await.expect("each turn finishes on one replica");
}

async fn odd_text_comes_back_on_another_replica(server: &mut Server) {
    let [a, b] = cluster::start(server, &[ENDLESS_WINDOW]).await;
    odd_text::store(&a).await;
    // Otherwise it would answer from its own memory.
    cluster::stop(&a).await;
    odd_text::read_back(&b).await;
}
