//! The store.

mod read;
mod share;
mod write;

use std::{fmt, sync::Arc};

use botmesh_spi::{
    BoxFuture, Id,
    store::{Batch, Coordinator, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written},
};
use read::Getter;
use write::Writer;

use crate::{
    ConnectError, RedisCoordinator, RedisOptions, endpoint::Endpoint, layout, link::Link,
    script::LAYOUT,
};

/// A store in Redis, for a bot that runs as any number of processes.
///
/// What has been acknowledged survives a crash of the bot. With `appendfsync always` it also
/// survives a crash of Redis and a power cut; with `everysec`, Redis's default, those can lose the
/// last two seconds or so. A failover loses what the new primary had not received.
///
/// A call that gets no answer fails after five seconds, and the next one connects again.
///
/// ```no_run
/// # async fn example() -> Result<(), botmesh_store_redis::ConnectError> {
/// use botmesh_store_redis::{RedisOptions, RedisStore};
///
/// let store = RedisStore::connect("redis://127.0.0.1").await?;
///
/// let options = RedisOptions::new().prefix("shop");
/// let another_bots = RedisStore::connect_with("redis://127.0.0.1", options).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct RedisStore {
    link: Arc<Link>,
    getter: Arc<Getter>,
    writer: Arc<Writer>,
    coordinator: Arc<RedisCoordinator>,
}

impl RedisStore {
    /// Connects to `redis://[[user]:password@]host[:port][/database]`, or to `rediss://` for TLS.
    ///
    /// A server that has no append-only file, or that evicts keys, is refused unless the options
    /// [accept the loss](RedisOptions::accept_loss).
    pub async fn connect(url: &str) -> Result<Self, ConnectError> {
        Self::connect_with(url, RedisOptions::new()).await
    }

    /// As [`connect`](Self::connect), with options.
    pub async fn connect_with(url: &str, options: RedisOptions) -> Result<Self, ConnectError> {
        let link = Arc::new(Link::new(Arc::new(Endpoint::new(url, options)?)));
        let mut call = LAYOUT.call(1);
        call.arg(&link.endpoint.names.layout).arg(layout::VERSION);
        if link.send::<String>(&call, Some(&LAYOUT)).await? != layout::VERSION {
            return Err(ConnectError::Newer);
        }
        let coordinator = Arc::new(RedisCoordinator::beside(link.clone()));
        let (getter, writer) = (Getter::new(&link).into(), Writer::new(&link).into());
        Ok(Self { link, getter, writer, coordinator })
    }
}

impl Store for RedisStore {
    fn is_durable(&self) -> bool {
        true
    }

    fn coordinator(&self) -> Option<Arc<dyn Coordinator>> {
        Some(self.coordinator.clone())
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        Box::pin(self.getter.get(&self.link.endpoint.names, keys))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        Box::pin(read::scan(&self.link, scan))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(read::due(&self.link, query))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(read::chats(&self.link, after, limit))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(self.writer.write(&self.link.endpoint.names, batch))
    }
}

impl fmt::Debug for RedisStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStore").finish_non_exhaustive()
    }
}
