//! Keeps what goes wrong in the application's code from costing more than its own turn.

use std::time::Duration;

use botmesh_internal::{pace::backoff, records::Json};
use botmesh_spi::BoxFuture;

use super::{Attempt, pipeline::Halt};
use crate::{Outcome, context::View, engine::chat::STORE_RETRY_MAX, routing::Callback};

impl Attempt {
    /// Runs a hook or a handler, and makes an error of its panic or its running out of time.
    pub(super) async fn guard<T>(&self, call: BoxFuture<'static, Outcome<T>>) -> Outcome<T> {
        // Waiting for the store is not the handler's fault.
        self.engine.bot.guard_excusing(call, || self.chat.troubled_at() + STORE_RETRY_MAX).await
    }

    /// Runs a plan until it succeeds, has failed too often, or is dropped for newer input.
    pub(super) async fn plan(
        &self,
        plan: &Callback<View, Json>,
        view: &View,
    ) -> Result<Json, Halt> {
        let tries = async {
            let mut failures = 0;
            loop {
                match self.guard(plan(view.clone())).await {
                    Err(err) if failures < self.engine.settings().plan_retries => {
                        tracing::warn!(%err, "a plan failed; trying it again");
                        failures += 1;
                        let delay =
                            backoff(failures, Duration::from_millis(200), Duration::from_secs(5));
                        Box::pin(tokio::time::sleep(delay)).await;
                    }
                    result => return result,
                }
            }
        };
        tokio::select! {
            biased;
            result = tries => Ok(result?),
            () = async { Box::pin(self.superseded()).await } => Err(Halt::Superseded),
        }
    }

    /// Shows typing from when the turn has become slow until it sends. It never resolves.
    pub(super) async fn keep_typing(&self) {
        let settings = self.engine.settings();
        if let Some(interval) = self.chat.account.channel.capabilities.typing
            && settings.auto_typing
        {
            let mut delay = settings.typing_after;
            loop {
                tokio::time::sleep(std::mem::replace(&mut delay, interval)).await;
                if self.progress.lock().tried_to_send {
                    break;
                }
                Box::pin(self.show_typing()).await;
            }
        }
        std::future::pending().await
    }
}
