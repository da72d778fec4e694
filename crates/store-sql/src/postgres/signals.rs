//! The task that sends notices and takes tokens, as many at a time as have queued up. Neither waits
//! for a flush, and a notice is kept out of the commits of records, which it would serialise.

use std::time::Duration;

use sqlx::Row as _;
use tokio::{sync::mpsc, time::Instant};

use super::{
    link::{Link, only},
    locks,
    script::{Script, Word, micros},
};
use crate::queue::{ROUND, Reply, answer_each};

/// How often full buckets are deleted, while any are being used.
const TIDY: Duration = Duration::from_mins(1);

pub(super) enum Signal {
    Notice(String, Reply<()>),
    /// A bucket and its interval. The answer is how far from full it was.
    Token(String, Duration, Reply<Duration>),
}

/// A channel's name is too short to hold every bot's.
pub(super) fn channel(bot: &str) -> String {
    format!("botmesh_{:016x}", locks::number(bot, "notices"))
}

pub(super) async fn serve(mut link: Link, bot: String, mut queue: mpsc::UnboundedReceiver<Signal>) {
    let (mut signals, mut next_tidy) = (Vec::new(), Instant::now());
    while queue.recv_many(&mut signals, ROUND).await > 0 {
        let (mut notices, mut tokens) = (Vec::new(), Vec::new());
        for signal in signals.drain(..) {
            match signal {
                Signal::Notice(notice, reply) if !reply.is_closed() => {
                    notices.push((notice, reply))
                }
                Signal::Token(bucket, interval, reply) if !reply.is_closed() => {
                    tokens.push(((bucket, interval), reply));
                }
                _ => {}
            }
        }
        if !tokens.is_empty() {
            let tidy = next_tidy <= Instant::now();
            if tidy {
                next_tidy = Instant::now() + TIDY;
            }
            let (tokens, replies): (Vec<_>, _) = tokens.into_iter().unzip();
            answer_each(replies, reserve(&mut link, &bot, &tokens, tidy).await);
        }
        if !notices.is_empty() {
            let (notices, replies): (Vec<_>, _) = notices.into_iter().unzip();
            answer_each(replies, publish(&mut link, &bot, &notices).await);
        }
    }
    link.close().await;
}

async fn reserve(
    link: &mut Link,
    bot: &str,
    tokens: &[(String, Duration)],
    tidy: bool,
) -> sqlx::Result<Vec<Duration>> {
    let mut script = Script::default();
    (script.call("botmesh_reserve").value(Word(bot)).value(locks::number(bot, "buckets")))
        .array(tokens.iter().map(|(bucket, _)| bucket.as_str()))
        .array(tokens.iter().map(|(_, interval)| micros(*interval)))
        .value(tidy);
    let debts: Vec<i64> = only(&link.run(script.sql()).await?)?.try_get(0)?;
    Ok(debts.into_iter().map(|debt| Duration::from_micros(debt as u64)).collect())
}

async fn publish(link: &mut Link, bot: &str, notices: &[String]) -> sqlx::Result<Vec<()>> {
    let mut script = Script::default();
    script
        .call("botmesh_publish")
        .value(Word(&channel(bot)))
        .array(notices.iter().map(String::as_str));
    link.run(script.sql()).await?;
    Ok(vec![(); notices.len()])
}
