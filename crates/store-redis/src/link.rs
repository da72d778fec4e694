//! One connection that concurrent calls are pipelined on, and that is replaced when it fails.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use botmesh_spi::BoxFuture;
use futures_util::{FutureExt as _, future::Shared};
use parking_lot::Mutex;
use redis::{
    Cmd, FromRedisValue, PushInfo, PushKind,
    aio::{MultiplexedConnection, SendError},
};
use tokio::time::{Instant, timeout_at};

use crate::{
    ConnectError,
    endpoint::{Endpoint, PATIENCE},
    script::Script,
};

pub(crate) struct Link {
    pub(crate) endpoint: Arc<Endpoint>,
    current: Mutex<Option<Arc<Attempt>>>,
}

/// A connection, from the moment that it begins to be opened.
struct Attempt {
    connection: Shared<BoxFuture<'static, Result<MultiplexedConnection, ConnectError>>>,
    is_over: Arc<AtomicBool>,
}

impl Link {
    /// It connects when it is first used.
    pub(crate) fn new(endpoint: Arc<Endpoint>) -> Self {
        Self { endpoint, current: Mutex::new(None) }
    }

    /// Sends a command. If it is a call of `script`, that is loaded as needed. A command that may
    /// have run is never sent again.
    pub(crate) async fn send<T: FromRedisValue>(
        &self,
        command: &Cmd,
        script: Option<&Script>,
    ) -> Result<T, ConnectError> {
        let deadline = Instant::now() + PATIENCE;
        let attempt = self.attempt();
        let opened = timeout_at(deadline, attempt.connection.clone()).await;
        let mut connection = opened.map_err(|_| self.endpoint.silent())??;
        let call = async {
            match (command.query_async(&mut connection).await, script) {
                // Nothing has run.
                (Err(error), Some(script)) if error.code() == Some("NOSCRIPT") => {
                    script.load().exec_async(&mut connection).await?;
                    command.query_async(&mut connection).await
                }
                (answer, _) => answer,
            }
        };
        let (is_over, error) = match timeout_at(deadline, call).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => {
                // After a failover, the same address may lead to the new primary.
                let is_demoted = matches!(error.code(), Some("READONLY" | "MASTERDOWN"));
                let is_broken = error.is_io_error() || error.is_unrecoverable_error();
                (is_demoted || is_broken, self.endpoint.failed(&error))
            }
            Err(_) => (true, self.endpoint.silent()),
        };
        attempt.is_over.fetch_or(is_over, Relaxed);
        Err(error)
    }

    fn attempt(&self) -> Arc<Attempt> {
        let mut current = self.current.lock();
        current.take_if(|attempt| attempt.is_over.load(Relaxed));
        current.get_or_insert_with(|| Attempt::begin(self.endpoint.clone())).clone()
    }
}

impl Attempt {
    fn begin(endpoint: Arc<Endpoint>) -> Arc<Self> {
        let is_over = Arc::new(AtomicBool::new(false));
        let (has_closed, has_failed) = (is_over.clone(), is_over.clone());
        let watch = move |push: PushInfo| {
            has_closed.fetch_or(push.kind == PushKind::Disconnection, Relaxed);
            Ok::<_, SendError>(())
        };
        let open = async move {
            endpoint.open(watch).await.inspect_err(|_| has_failed.store(true, Relaxed))
        };
        let connection = open.boxed().shared();
        // Left half done by a dropped call, it would time out on the next one.
        tokio::spawn(connection.clone().map(drop));
        Arc::new(Self { connection, is_over })
    }
}
