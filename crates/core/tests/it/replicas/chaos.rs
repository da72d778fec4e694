//! Random messages, crashes, cut lines and store faults.

use std::time::Duration;

use botmesh_core::{EventKind, Message};

use super::*;

const CHATS: usize = 4;

async fn count(ctx: Ctx) -> Outcome {
    let count = ctx.profile().update("count", |count: usize| count + 1).await?;
    ctx.reply(format!("{} is {count}", ctx.text())).await?;
    sleep("50ms").await;
    Ok(ctx.reply(format!("{} done", ctx.text())).await.map(drop)?)
}

#[tokio::test(start_paused = true)]
async fn nothing_is_lost_counted_twice_or_out_of_order() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let config = at_once().lease("2s").max_crashes(1000);
        let cluster =
            Cluster::start(3, |bot, _| bot.config(config.clone()).on_message(count)).await;
        cluster.lose_notices(seed % 4 == 0);
        cluster.disk.faults.lock().chaos = Some(rng.fork());
        let mut said = [0; CHATS];

        for _ in 0..40 {
            let (chat, victim) = (rng.usize(..CHATS), rng.usize(..3));
            said[chat] += 1;
            let message = Message::new(said[chat].to_string(), said[chat].to_string());
            // As a platform does, it tries one replica after another until one acknowledges.
            for replica in std::iter::repeat_with(|| &cluster.replicas[rng.usize(..3)]).take(100) {
                let event =
                    replica.user(&chat.to_string()).event(EventKind::Message(message.clone()));
                if replica.transport().admit(vec![event]).await.is_ok() {
                    break;
                }
            }
            tokio::time::sleep(Duration::from_millis(rng.u64(..150))).await;
            match rng.u8(..12) {
                0 => {
                    cluster.bot(victim).abort().await;
                    cluster.lines[victim].set_down(false);
                    while cluster.bot(victim).start().await.is_err() {}
                }
                1 => cluster.lines[victim].set_down(true),
                2 => cluster.lines[victim].set_down(false),
                _ => {}
            }
        }
        cluster.lines.iter().for_each(|line| line.set_down(false));
        sleep("1m").await;

        for (chat, said) in said.into_iter().enumerate() {
            let mut sent = cluster.replicas[0].transport().delivered();
            sent.retain(|it| it.chat == *chat.to_string());
            // A send that was in flight may come again, straight away and under the same key.
            sent.dedup_by_key(|it| it.idempotency_key);
            let expected = (1..=said).flat_map(|n| [format!("{n} is {n}"), format!("{n} done")]);
            let texts: Vec<_> = sent.iter().map(|it| it.text()).collect();
            assert_eq!(texts, expected.collect::<Vec<_>>(), "seed {seed}, chat {chat}");
        }
    }
}
