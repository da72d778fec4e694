//! The coordinator.

use std::{convert::Infallible, fmt, sync::Arc, time::Duration};

use botmesh_spi::{
    BoxFuture, Rate, Timestamp,
    store::{Coordinator, Roster, StoreError},
};
use redis::{Msg, PushKind, RedisWrite as _};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use crate::{
    ConnectError, RedisOptions,
    endpoint::{Endpoint, PATIENCE},
    link::Link,
    script::{LEASE, RESERVE},
};

/// How often a listener checks that its connection is not silently dead.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Coordinates replicas through Redis. A [`RedisStore`](crate::RedisStore) brings its own, so
/// connect one only to pair it with another store.
///
/// The server need not keep its data. If it forgets the leases, they are over.
#[derive(Clone)]
pub struct RedisCoordinator {
    link: Arc<Link>,
    /// Apart, so that a renewal never waits behind other calls.
    leases: Arc<Link>,
}

impl RedisCoordinator {
    /// Connects to a URL as for [`RedisStore::connect`](crate::RedisStore::connect).
    pub async fn connect(url: &str) -> Result<Self, ConnectError> {
        Self::connect_with(url, RedisOptions::new()).await
    }

    /// As [`connect`](Self::connect), with options. Loss is always accepted.
    pub async fn connect_with(url: &str, options: RedisOptions) -> Result<Self, ConnectError> {
        let link = Link::new(Arc::new(Endpoint::new(url, options.accept_loss(true))?));
        link.send::<()>(&LEASE.load(), None).await?;
        Ok(Self::beside(Arc::new(link)))
    }

    pub(crate) fn beside(link: Arc<Link>) -> Self {
        Self { leases: Arc::new(Link::new(link.endpoint.clone())), link }
    }

    async fn lease(&self, how: &str, replica: u64, lease: Duration) -> Result<Roster, StoreError> {
        let mut call = LEASE.call(1);
        call.arg(&self.link.endpoint.names.replicas).arg(how).arg(replica);
        call.write_arg_fmt(lease.as_millis());
        let (now, alive) = self.leases.send(&call, Some(&LEASE)).await.map_err(StoreError::new)?;
        Ok(Roster::new(Timestamp::from_millis(now), alive))
    }

    async fn subscribe(&self, hear: &(dyn Fn(&str) + Sync)) -> Result<Infallible, ConnectError> {
        let endpoint = &self.link.endpoint;
        let (sender, mut pushes) = mpsc::unbounded_channel();
        let mut connection = endpoint.open(sender).await?;
        let watch = async {
            let mut answer = timeout(PATIENCE, connection.subscribe(&endpoint.names.notices)).await;
            loop {
                answer.map_err(|_| endpoint.silent())?.map_err(|error| endpoint.failed(&error))?;
                sleep(HEARTBEAT).await;
                let ping = redis::cmd("PING");
                answer = timeout(PATIENCE - HEARTBEAT, ping.exec_async(&mut connection)).await;
            }
        };
        let pass_on = async {
            while let Some(push) = pushes.recv().await
                && push.kind != PushKind::Disconnection
            {
                if let Some(message) = Msg::from_push_info(push)
                    && let Ok(notice) = str::from_utf8(message.get_payload_bytes())
                {
                    hear(notice);
                }
            }
        };
        tokio::select! {
            failed = watch => failed,
            () = pass_on => Err(endpoint.unusable("the connection was closed")),
        }
    }
}

impl Coordinator for RedisCoordinator {
    fn join(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        Box::pin(self.lease("NX", replica, lease))
    }

    fn renew(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        Box::pin(self.lease("XX", replica, lease))
    }

    fn leave(&self, replica: u64) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async move {
            let mut command = redis::cmd("ZREM");
            command.arg(&self.link.endpoint.names.replicas).arg(replica);
            self.leases.send(&command, None).await.map_err(StoreError::new)
        })
    }

    fn publish<'a>(&'a self, notice: &'a str) -> BoxFuture<'a, Result<(), StoreError>> {
        Box::pin(async move {
            let mut command = redis::cmd("PUBLISH");
            command.arg(&self.link.endpoint.names.notices).arg(notice);
            self.link.send(&command, None).await.map_err(StoreError::new)
        })
    }

    fn listen<'a>(&'a self, hear: &'a (dyn Fn(&str) + Send + Sync)) -> BoxFuture<'a, StoreError> {
        Box::pin(async move {
            let Err(error) = self.subscribe(hear).await;
            StoreError::new(error)
        })
    }

    fn reserve<'a>(
        &'a self,
        bucket: &'a str,
        rate: Rate,
    ) -> BoxFuture<'a, Result<Duration, StoreError>> {
        Box::pin(async move {
            let mut call = RESERVE.call(1);
            call.write_arg_fmt(self.link.endpoint.names.bucket(bucket));
            call.write_arg_fmt(rate.interval.as_nanos().div_ceil(1000));
            call.arg(rate.burst.saturating_sub(1));
            let wait = self.link.send(&call, Some(&RESERVE)).await;
            wait.map(Duration::from_micros).map_err(StoreError::new)
        })
    }
}

impl fmt::Debug for RedisCoordinator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisCoordinator").finish_non_exhaustive()
    }
}
