//! Seeded runs of the whole engine under store faults, crashes, redeliveries and send failures.

use botmesh_core::{ErrorClass, EventKind, Message, Said, Status, prelude::*};
use botmesh_testing::{Peer, TestBot};
use fastrand::Rng;
use futures_util::future::join_all;

use crate::support::*;

const MESSAGES: usize = 12;

/// Posts as a platform does: again until it is acknowledged, and sometimes after that.
async fn customer(test: &TestBot, peer: &Peer, mut rng: Rng) {
    for n in 0..MESSAGES {
        let event = peer.event(EventKind::Message(Message::new(n.to_string(), n.to_string())));
        while test.transport().admit(vec![event.clone()]).await.is_err() || rng.u8(..5) == 0 {
            sleep("100ms").await;
        }
        sleep(&format!("{}ms", rng.u32(..4000))).await;
    }
}

async fn run(seed: u64, crashes: usize) {
    fastrand::seed(seed);
    let (disk, mut rng) = (Disk::default(), Rng::with_seed(seed));
    let handler = plan(async |turn: Turn| {
        sleep("700ms").await;
        Ok(turn.text().replace('\n', " "))
    })
    .act(async |ctx, text| {
        let count = ctx.profile().update("turns", |count: usize| count + 1).await?;
        ctx.reply(format!("{count}: {text}")).await?;
        sleep("300ms").await;
        Ok(ctx.reply(format!("{count} done")).await?)
    });
    let config = Config::new().quiet_window(if seed.is_multiple_of(3) { "0s" } else { "2s" });
    let test = TestBot::start(Bot::builder(disk.clone()).config(config).on_message(handler)).await;
    test.transport().set_latency(time("30ms"));
    disk.faults.lock().chaos = Some(rng.fork());

    let peers = ["a", "b", "c"].map(|id| test.user(id));
    let customers =
        join_all(peers.iter().map(|peer| customer(&test, peer, rng.fork())).collect::<Vec<_>>());
    let trouble = async {
        for round in 0..6 {
            sleep(&format!("{}ms", rng.u32(3000..6000))).await;
            test.transport().answer_next(failure(ErrorClass::Retry));
            if round < crashes {
                test.bot().abort().await;
                while test.bot().start().await.is_err() {}
            }
        }
    };
    tokio::join!(customers, trouble);
    test.advance("2m").await;
    disk.faults.lock().chaos = None;

    assert!(test.bot().dead_letters(None, 10).await.unwrap().is_empty(), "seed {seed}");
    for peer in &peers {
        let mut delivered = test.transport().delivered();
        delivered.retain(|it| it.chat == peer.chat().id());
        let copies = delivered.len();
        delivered.dedup_by_key(|it| it.idempotency_key);
        assert!(
            copies - delivered.len() <= crashes,
            "seed {seed}: more repeats than sends in flight"
        );

        let mut answered = Vec::new();
        for (count, pair) in (1..).zip(delivered.chunks(2)) {
            let text = pair[0].text().strip_prefix(&format!("{count}: "));
            answered.extend(
                text.unwrap_or_else(|| {
                    panic!("seed {seed}: turn {count} gave {:?}", pair[0].text())
                })
                .split(' '),
            );
            assert_eq!(pair[1].text(), format!("{count} done"), "seed {seed}");
        }
        assert_eq!(
            answered,
            (0..MESSAGES).map(|n| n.to_string()).collect::<Vec<_>>(),
            "seed {seed}"
        );
        let transcript = test.bot().transcript(&peer.chat(), None, 1000).await.unwrap();
        assert_eq!(transcript.len(), MESSAGES + delivered.len(), "seed {seed}");
        assert!(transcript.iter().all(|it| it.status
            == if matches!(it.said, Said::User(_)) { Status::Taken } else { Status::Sent }));
    }
    test.bot().stop().await;
}

#[tokio::test(start_paused = true)]
async fn failed_lost_and_late_writes_neither_lose_nor_repeat_anything() {
    for seed in 0..SEEDS {
        run(seed, 0).await;
    }
}

#[tokio::test(start_paused = true)]
async fn crashes_on_top_of_that_repeat_only_the_send_in_flight() {
    for seed in 0..SEEDS {
        run(seed, 1 + seed as usize % 4).await;
    }
}

const SEEDS: u64 = 100;
