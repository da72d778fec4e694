//! `kill -9` of a random replica while every chat is writing to all three.

use std::cell::Cell;

use futures_util::future::join_all;
use test_servers::Server;

use super::cluster::{self, SHORT_LEASE};
use crate::support::{
    Rig,
    load::{self, Chat, Script},
};

const CHATS: i64 = 12;
const KILLS: usize = 3;
/// How many messages each chat sends around each kill.
const PER_ROUND: usize = 10;

on_each_server!(
    single_messages_are_each_applied_once_and_in_order,
    bursts_put_each_message_in_one_turn_and_in_order,
);

async fn single_messages_are_each_applied_once_and_in_order(server: &mut Server) {
    survive_kills(server, "0", load::COUNTS_AND_ECHOES).await;
}

async fn bursts_put_each_message_in_one_turn_and_in_order(server: &mut Server) {
    survive_kills(server, "15", load::ECHOES).await;
}

async fn survive_kills(server: &Server, window: &str, script: Script) {
    let mut random = load::seeded();
    let mut replicas = cluster::start(server, &[SHORT_LEASE, ("QUIET_MS", window)]).await;
    let mut chats: Vec<_> = (1..=CHATS).map(|id| Chat::new(id, script)).collect();

    for _ in 0..KILLS {
        let victim = random.usize(..replicas.len());
        load_and_kill(&replicas, victim, &mut chats, &mut random).await;
        replicas[victim].resume().await;
        // A send is repeated only once, so each recovery finishes before the next kill.
        join_all(chats.iter_mut().map(|chat| chat.recover(&replicas[victim]))).await;
    }
    join_all(chats.iter().map(|chat| chat.finish(&replicas[0], KILLS))).await;
}

/// The victim dies at a random acknowledgement, and the load goes on without it.
async fn load_and_kill(
    replicas: &[Rig; 3],
    victim: usize,
    chats: &mut [Chat],
    random: &mut fastrand::Rng,
) {
    let (acknowledged, kill_at) = (&Cell::new(0), random.usize(1..chats.len() * PER_ROUND));
    join_all(chats.iter_mut().map(|chat| {
        let mut random = random.fork();
        async move {
            for _ in 0..PER_ROUND {
                let (update, index) = (chat.next_update(), random.usize(..replicas.len()));
                let is_dead = || index == victim && acknowledged.get() >= kill_at;
                let (replica, mut status) = (&replicas[index], None);
                if !is_dead() {
                    let webhook = replica.webhook();
                    status = replica.telegram.post(&webhook, replica.secret(), &update).await.ok();
                }
                if status != Some(200) {
                    assert!(is_dead(), "a live replica answered {status:?}");
                    replicas[(victim + random.usize(1..3)) % 3].deliver(&update).await;
                }
                acknowledged.set(acknowledged.get() + 1);
                if acknowledged.get() == kill_at {
                    replicas[victim].kill();
                }
            }
        }
    }))
    .await;
}
