//! A connection that is made when it is needed, and dropped at the first sign of trouble.

use std::{io, sync::Arc, time::Duration};

use sqlx::{
    AssertSqlSafe, ConnectOptions as _, Connection as _, PgConnection, Row as _,
    postgres::{PgConnectOptions, PgRow},
};
use tokio::time::{Instant, timeout};

/// How long a call waits for its answer.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

/// A connection that has been idle this long is checked before it is used. A write that fails on
/// a dead one cannot simply be sent again, as there is no telling whether it arrived.
const IDLE: Duration = Duration::from_secs(5);

/// [`PATIENCE`], and a second for each megabyte to send, so that a large upload gets through.
pub(super) fn patience_for(bytes: usize) -> Duration {
    PATIENCE + Duration::from_secs(bytes as u64 >> 20)
}

pub(super) async fn within<T, E: From<SilenceError>>(
    limit: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    timeout(limit, work).await.map_err(|_| SilenceError(limit))?
}

#[derive(Debug, thiserror::Error)]
#[error("PostgreSQL gave no answer within {0:?}")]
pub(super) struct SilenceError(Duration);

impl From<SilenceError> for sqlx::Error {
    fn from(error: SilenceError) -> Self {
        Self::Io(io::Error::new(io::ErrorKind::TimedOut, error))
    }
}

impl From<SilenceError> for botmesh_spi::store::StoreError {
    fn from(error: SilenceError) -> Self {
        Self::new(error)
    }
}

pub(super) struct Link {
    options: Arc<PgConnectOptions>,
    /// The connection, and when it last answered.
    open: Option<(PgConnection, Instant)>,
}

impl Link {
    pub(super) fn new(options: &Arc<PgConnectOptions>) -> Self {
        Self { options: options.clone(), open: None }
    }

    /// Runs the statements as one transaction, and returns the rows of all of them.
    pub(super) async fn run(&mut self, sql: &str) -> sqlx::Result<Vec<PgRow>> {
        self.run_within(patience_for(sql.len()), sql).await
    }

    pub(super) async fn run_within(
        &mut self,
        limit: Duration,
        sql: &str,
    ) -> sqlx::Result<Vec<PgRow>> {
        // At a stricter level, what is read after waiting for a lock would be from before the wait.
        // The server gives up first, so that it can say why and is not left with our work.
        let sql = format!(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\
             SET LOCAL statement_timeout = {};SET LOCAL bytea_output = hex;{sql}",
            limit.as_millis() - 500
        );
        within(limit, async {
            let mut connection = self.take().await?;
            let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await?;
            self.open = Some((connection, Instant::now()));
            Ok(rows)
        })
        .await
    }

    async fn take(&mut self) -> sqlx::Result<PgConnection> {
        if let Some((mut connection, used)) = self.open.take()
            && (used.elapsed() < IDLE || within(PATIENCE / 5, connection.ping()).await.is_ok())
        {
            return Ok(connection);
        }
        let mut connection = self.options.connect().await?;
        // After a failover the address may lead to a standby, whose reads would be stale.
        let rows = sqlx::raw_sql("SELECT pg_is_in_recovery()").fetch_all(&mut connection).await?;
        if only(&rows)?.try_get(0)? {
            return Err(sqlx::Error::Configuration(
                "this server is a standby, not the primary".into(),
            ));
        }
        Ok(connection)
    }

    /// Says goodbye, which spares the server's log a complaint.
    pub(super) async fn close(self) {
        if let Some((connection, _)) = self.open {
            let _ = within(PATIENCE, connection.close()).await;
        }
    }
}

/// The row of the last statement, which gives just one.
pub(super) fn only(rows: &[PgRow]) -> sqlx::Result<&PgRow> {
    rows.last().ok_or(sqlx::Error::RowNotFound)
}
