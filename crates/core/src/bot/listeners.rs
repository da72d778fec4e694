//! Telling listeners.

use tokio::task::JoinHandle;

use crate::{Bot, Event, Failure, TurnRecord};

impl Bot {
    /// Tells the listeners, if there are any, and does not wait for them.
    pub(crate) fn emit(&self, event: impl FnOnce() -> Event) {
        if !self.0.wiring.load().hooks.listeners.is_empty() {
            self.notify(event());
        }
    }

    pub(super) fn notify(&self, event: Event) -> Vec<JoinHandle<()>> {
        let wiring = self.wiring();
        let calls =
            wiring.hooks.listeners.iter().map(|listener| listener((self.clone(), event.clone())));
        let spawn = |call| {
            let bot = self.clone();
            tokio::spawn(async move {
                // Only logged: an error event could fail the same listener again, without end.
                if let Err(err) = bot.guard(call).await {
                    tracing::error!(%err, "a listener failed");
                }
            })
        };
        calls.map(spawn).collect()
    }

    /// Logs an error and tells the listeners.
    pub(crate) fn report(&self, err: Failure, turn: Option<TurnRecord>) {
        match &turn {
            Some(turn) => {
                tracing::error!(%err, chat = %turn.chat, turn = %turn.id, "error in a turn")
            }
            None => tracing::error!(%err, "error outside a turn"),
        }
        self.emit(|| Event::Error { error: err, turn });
    }
}
