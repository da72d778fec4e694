//! Who has a chat when its replica is slow, frozen or dead.

use fake_telegram::Fault;
use rustix::process::Signal;
use test_servers::Server;

use super::cluster::{self, LEASE_IS_OVER, SHORT_LEASE, counted};

on_each_server!(
    a_replica_frozen_past_its_lease_does_nothing_stale_and_serves_again,
    a_handler_that_runs_for_three_leases_keeps_its_chat,
    a_dead_replicas_windows_are_answered_and_its_reminder_comes_once,
);

async fn a_replica_frozen_past_its_lease_does_nothing_stale_and_serves_again(server: &mut Server) {
    let [mut a, mut b] = cluster::prepare(server, &[SHORT_LEASE, ("QUIET_MS", "50")]).await;
    a.set("PLAN_MS", "3000");
    cluster::resume([&mut a, &mut b]).await;

    // It freezes with a send to retry, a handler asleep and a plan under way, with a turn waiting
    // behind the handler. All of them are overdue when it wakes.
    a.telegram.fail_next("sendMessage", Fault::TooManyRequests(3));
    a.say(1, "count").await;
    a.process().logged("will be tried again").await;
    a.say(2, "steps 3000").await;
    a.say(3, "think").await;
    a.expect(2, &["one"]).await;
    a.sends_are_recorded(1).await;
    a.say(2, "count").await;
    a.process().signal(Signal::STOP);

    b.expect(1, &["count 1"]).await;
    b.expect(2, &["two", "count 1"]).await;
    b.expect(3, &["echo: think"]).await;
    // A stale commit would undo this.
    b.say(3, "signup").await;
    b.expect(3, &["Name?"]).await;
    b.sends_are_recorded(5).await;
    let sends = b.telegram.calls_to("sendMessage").len();

    a.process().signal(Signal::CONT);
    a.process().logged(LEASE_IS_OVER).await;
    cluster::stop(&b).await;
    assert_eq!(counted(&a, "turns_total").await, 0);
    assert_eq!(a.telegram.calls_to("sendMessage").len(), sends);

    for (chat, text, reply) in
        [(1, "count", "count 2"), (2, "count", "count 2"), (3, "Pat", "Age?")]
    {
        a.say(chat, text).await;
        a.expect_only(chat, &[reply]).await;
    }
}

async fn a_handler_that_runs_for_three_leases_keeps_its_chat(server: &mut Server) {
    let [a, b] = cluster::start(server, &[SHORT_LEASE]).await;
    a.say(7, &format!("steps {}", 3 * SHORT_LEASE.1.parse::<u64>().unwrap())).await;
    a.expect(7, &["one"]).await;
    b.say(7, "later").await;
    b.expect(7, &["two", "echo: later"]).await;

    // A replay elsewhere would have given the same replies.
    a.expect_metric("turns_total", 2).await;
    assert_eq!(counted(&b, "turns_total").await, 0);
    assert!(!a.process().log().contains(LEASE_IS_OVER));
    b.expect_only(7, &[]).await;
}

async fn a_dead_replicas_windows_are_answered_and_its_reminder_comes_once(server: &mut Server) {
    let [a, b, c] = cluster::start(server, &[SHORT_LEASE, ("QUIET_MS", "2000")]).await;
    a.say(9, "remind 3000").await;
    a.expect_only(9, &["ok"]).await;
    a.expect_metric("turns_total", 2).await;
    for chat in 1..=5 {
        a.say(chat, "one").await;
        a.say(chat, "two").await;
    }
    a.kill();

    // No message prompts the survivors, and both are looking.
    for chat in 1..=5 {
        b.expect(chat, &["echo: one\ntwo"]).await;
    }
    b.expect(9, &["reminder"]).await;
    // A later job has run, so a second run of the first would have too.
    b.say(8, "remind 0").await;
    b.expect(8, &["ok", "reminder"]).await;
    for chat in [1, 2, 3, 4, 5, 9] {
        c.expect_only(chat, &[]).await;
    }
}
