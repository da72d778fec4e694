//! Where the server is, and opening a connection to it.

use std::time::Duration;

use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, IntoConnectionInfo as _, ProtocolVersion,
    RedisError, TlsCertificates,
    aio::{AsyncPushSender, MultiplexedConnection},
    io::tcp::{TcpSettings, socket2::TcpKeepalive},
};
use tokio::{sync::Semaphore, time::timeout};

use crate::{ConnectError, RedisOptions, error::describe, fitness, layout::Names};

/// How long a call may take, with any connecting that it needs.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Endpoint {
    client: Client,
    accepts_loss: bool,
    pub(crate) names: Names,
}

impl Endpoint {
    pub(crate) fn new(url: &str, options: RedisOptions) -> Result<Self, ConnectError> {
        let invalid = |error| ConnectError::Invalid(describe(&error));
        let info = url.into_connection_info().map_err(invalid)?;
        let names = Names::new(&options.prefix, info.redis_settings().db())?;
        if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) {
            // The redis crate takes the process's provider, and rustls panics if it has two to
            // choose from. One that the application has installed stays.
            #[allow(deprecated, reason = "ring is the provider that the transports use too")]
            let _ = rustls::crypto::ring::default_provider().install_default();
        }
        // Only with this protocol does the redis crate tell us that an idle connection has closed.
        let settings = info.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
        // Firewalls silently forget a connection that is idle for long.
        let keepalive = TcpKeepalive::new().with_time(Duration::from_secs(30));
        let tcp = TcpSettings::default().set_nodelay(true).set_keepalive(keepalive);
        let info = info.set_redis_settings(settings).set_tcp_settings(tcp);
        let client = match options.ca {
            None => Client::open(info),
            root_cert => {
                Client::build_with_tls(info, TlsCertificates { client_tls: None, root_cert })
            }
        };
        Ok(Self { client: client.map_err(invalid)?, accepts_loss: options.accepts_loss, names })
    }

    /// The server is checked each time, as it may have come back with other settings or another
    /// role.
    pub(crate) async fn open(
        &self,
        pushes: impl AsyncPushSender,
    ) -> Result<MultiplexedConnection, ConnectError> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(None)
            .set_response_timeout(None)
            // Callers that stalled while they waited for room would hold up the others.
            .set_pipeline_buffer_size(Semaphore::MAX_PERMITS)
            .set_push_sender(pushes);
        let open = async {
            let mut connection =
                self.client.get_multiplexed_async_connection_with_config(&config).await?;
            let info = match redis::cmd("INFO").query_async(&mut connection).await {
                Err(error) if matches!(error.code(), Some("ERR" | "NOPERM")) => String::new(),
                info => info?,
            };
            Ok((connection, info))
        };
        let opened = timeout(PATIENCE, open).await.map_err(|_| self.silent())?;
        let (connection, info) = opened.map_err(|error| self.failed(&error))?;
        fitness::check(&info, self.accepts_loss)?;
        Ok(connection)
    }

    pub(crate) fn failed(&self, error: &RedisError) -> ConnectError {
        match error.code() {
            Some("LOADING") => ConnectError::Loading,
            Some("NOAUTH") => self.unusable("it needs a password, and the URL has none"),
            Some("WRONGPASS") => self.unusable("the user name or the password is wrong"),
            _ => self.unusable(describe(error)),
        }
    }

    pub(crate) fn silent(&self) -> ConnectError {
        self.unusable("it did not answer in time")
    }

    pub(crate) fn unusable(&self, cause: impl Into<String>) -> ConnectError {
        let address = self.client.get_connection_info().addr().to_string();
        ConnectError::Unusable { address, cause: cause.into() }
    }
}
