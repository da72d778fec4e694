//! Running the application's code, which may panic or hang.

use std::{panic::AssertUnwindSafe, pin::pin};

use botmesh_spi::Timestamp;
use futures_util::FutureExt as _;

use crate::{Bot, Error, Failure, Outcome};

impl Bot {
    /// Runs the application's code, and makes an error of its panic or its running out of time.
    pub(crate) async fn guard<T>(&self, call: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        self.guard_excusing(call, Default::default).await
    }

    /// As `guard`, with the time counted again from whatever later moment `excused_until` gives.
    pub(crate) async fn guard_excusing<T>(
        &self,
        call: impl Future<Output = Outcome<T>>,
        excused_until: impl Fn() -> Timestamp,
    ) -> Outcome<T> {
        let _calling = self.calling();
        let limit = self.0.settings.handler_timeout;
        let mut call = pin!(AssertUnwindSafe(call).catch_unwind());
        let mut left = limit;
        while !left.is_zero() {
            if let Ok(result) = tokio::time::timeout(left, &mut call).await {
                return result.map_err(Failure::from_panic)?;
            }
            left = (excused_until() + limit).since(self.0.clock.now());
        }
        Err(Error::TimedOut(limit).into())
    }
}
