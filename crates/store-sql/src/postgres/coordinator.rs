//! Leases, notices and rates.

use std::{convert::Infallible, sync::Arc, time::Duration};

use botmesh_spi::{
    BoxFuture, Rate, Timestamp,
    store::{Coordinator, MAX_NOTICE_BYTES, Roster, StoreError},
};
use sqlx::{
    Row as _,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use tokio::{sync::mpsc, time::timeout};

use super::{
    link::{Link, PATIENCE, only, within},
    locks,
    script::{Script, Word, micros},
    signals::{self, Signal},
};
use crate::queue::{Queue, Reply, answer};

/// How long a listener hears nothing before it asks whether the server is still there.
const QUIET: Duration = Duration::from_secs(2);

pub(super) struct PostgresCoordinator {
    options: Arc<PgConnectOptions>,
    bot: String,
    /// These have a connection to themselves, so that no amount of work delays a renewal.
    leases: Queue<(Script, Reply<Roster>)>,
    signals: Queue<Signal>,
}

impl PostgresCoordinator {
    pub(super) fn new(options: &Arc<PgConnectOptions>, bot: &str) -> Self {
        Self {
            options: options.clone(),
            bot: bot.to_owned(),
            leases: Queue::spawn(|queue| serve_leases(Link::new(options), queue)),
            signals: Queue::spawn(|queue| {
                signals::serve(Link::new(options), bot.to_owned(), queue)
            }),
        }
    }

    async fn lease(
        &self,
        replica: u64,
        lease: Duration,
        is_new: bool,
    ) -> Result<Roster, StoreError> {
        let (mut script, lock) = (Script::default(), locks::number(&self.bot, "leases"));
        (script.call("botmesh_lease").value(Word(&self.bot)).value(lock))
            .value(replica as i64)
            .value(micros(lease))
            .value(is_new);
        within(PATIENCE, self.leases.ask(|reply| (script, reply))).await
    }

    async fn relay(&self, hear: &(dyn Fn(&str) + Send + Sync)) -> sqlx::Result<Infallible> {
        // A listener can only be had from a pool.
        let pool = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
        let pool = pool.connect_lazy_with((*self.options).clone());
        let mut listener = within(PATIENCE, PgListener::connect_with(&pool)).await?;
        listener.eager_reconnect(false);
        within(PATIENCE, listener.listen(&signals::channel(&self.bot))).await?;
        loop {
            match timeout(QUIET, listener.try_recv()).await {
                Ok(notice) => {
                    let lost = || std::io::Error::from(std::io::ErrorKind::ConnectionAborted);
                    hear(notice?.ok_or_else(lost)?.payload());
                }
                Err(_) => {
                    within(PATIENCE - QUIET, sqlx::raw_sql("SELECT").execute(&mut listener))
                        .await?;
                }
            }
        }
    }
}

async fn serve_leases(mut link: Link, mut queue: mpsc::UnboundedReceiver<(Script, Reply<Roster>)>) {
    while let Some((script, reply)) = queue.recv().await {
        if !reply.is_closed() {
            answer(reply, roster(&mut link, &script).await);
        }
    }
    link.close().await;
}

async fn roster(link: &mut Link, script: &Script) -> sqlx::Result<Roster> {
    let rows = link.run(script.sql()).await?;
    let row = only(&rows)?;
    let alive = row.try_get::<Vec<i64>, _>("alive")?.into_iter().map(|replica| replica as u64);
    Ok(Roster::new(Timestamp::from_millis(row.try_get("millis")?), alive.collect()))
}

impl Coordinator for PostgresCoordinator {
    fn join(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        Box::pin(self.lease(replica, lease, true))
    }

    fn renew(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        Box::pin(self.lease(replica, lease, false))
    }

    fn leave(&self, replica: u64) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async move { self.lease(replica, Duration::ZERO, false).await.map(drop) })
    }

    fn publish<'a>(&'a self, notice: &'a str) -> BoxFuture<'a, Result<(), StoreError>> {
        Box::pin(async {
            // The server would refuse everything that is sent along with it.
            if notice.len() > MAX_NOTICE_BYTES || notice.contains('\0') {
                return Err(StoreError::new("a notice is too long, or holds a NUL"));
            }
            within(PATIENCE, self.signals.ask(|reply| Signal::Notice(notice.into(), reply))).await
        })
    }

    fn listen<'a>(&'a self, hear: &'a (dyn Fn(&str) + Send + Sync)) -> BoxFuture<'a, StoreError> {
        Box::pin(async {
            let Err(error) = self.relay(hear).await;
            StoreError::new(error)
        })
    }

    fn reserve<'a>(
        &'a self,
        bucket: &'a str,
        rate: Rate,
    ) -> BoxFuture<'a, Result<Duration, StoreError>> {
        Box::pin(async move {
            let token = |reply| Signal::Token(bucket.into(), rate.interval, reply);
            let until_full = within(PATIENCE, self.signals.ask(token)).await?;
            Ok(until_full
                .saturating_sub(rate.interval.saturating_mul(rate.burst.saturating_sub(1))))
        })
    }
}
