//! What exists between a start and a stop, and the one way in for updates, however they come.

use std::{
    mem,
    sync::{Arc, Weak},
    time::Duration,
};

use botmesh_spi::{Event, EventKind, Host, HostError, Id, Refusal, TransportError};
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use teloxide_core::{payloads::AnswerCallbackQuery, types::CallbackQueryId};
use tokio::{sync::Notify, task::JoinSet, time::timeout};

use crate::{
    Decoded, Decoder,
    address::Query,
    api::{Api, Request},
    send::SentPoll,
};

/// How long a stop waits for the answers to taps that are still on their way.
const STOP_GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Session {
    pub(crate) account: Id,
    pub(crate) api: Arc<Api>,
    /// Weak because the engine owns the transport.
    pub(crate) host: Weak<dyn Host>,
    /// Ends the poller's backoff.
    pub(crate) new_token: Notify,
    decoder: Decoder,
    tap_answers: Mutex<JoinSet<()>>,
}

impl Session {
    pub(crate) fn new(account: Id, api: Arc<Api>, host: &Arc<dyn Host>, decoder: Decoder) -> Self {
        let host = Arc::downgrade(host);
        Self {
            account,
            api,
            host,
            new_token: Notify::new(),
            decoder,
            tap_answers: Mutex::default(),
        }
    }

    /// Hands updates to the engine. Once this succeeds they may be acknowledged, unreadable ones
    /// included: Telegram would only send those again, and hold up their chats meanwhile.
    pub(crate) async fn take_in(
        &self,
        host: &dyn Host,
        updates: impl IntoIterator<Item = &[u8]>,
    ) -> Result<(), HostError> {
        let mut events = Vec::new();
        for update in updates {
            match self.decoder.decode(update) {
                Ok(Decoded::Events(first)) if events.is_empty() => events = first,
                Ok(Decoded::Events(more)) => events.extend(more),
                Ok(Decoded::Vote(vote)) => {
                    let poll = SentPoll::load(host, &self.account, &vote).await?;
                    events.extend(poll.map(|poll| poll.event(self.account.clone(), *vote)));
                }
                Ok(Decoded::Ignored(kind)) => tracing::debug!(kind, "ignoring a Telegram update"),
                Err(why) => host.report(TransportError::permanent(
                    Refusal::Invalid,
                    format!("a Telegram update was dropped: {why}"),
                )),
            }
        }
        if events.is_empty() {
            return Ok(());
        }
        events.iter().filter_map(callback_query).for_each(|query| self.answer_tap(query));
        host.admit(events).await
    }

    /// Stops the button's spinner, in the background so that intake does not wait for it.
    fn answer_tap(&self, query: &str) {
        let answer = AnswerCallbackQuery::new(CallbackQueryId(query.into()));
        let request = Request::new("answerCallbackQuery", &answer);
        let api = Arc::clone(&self.api);
        let mut running = self.tap_answers.lock();
        while running.try_join_next().is_some() {}
        running.spawn(async move {
            // This is usual for a tap that was redelivered, and harms nothing.
            if let Err(err) = api.call::<IgnoredAny>(request).await {
                tracing::debug!(%err, "a tap was not acknowledged");
            }
        });
    }

    pub(crate) async fn finish(&self) {
        let mut running = mem::take(&mut *self.tap_answers.lock());
        let _ = timeout(STOP_GRACE, async { while running.join_next().await.is_some() {} }).await;
    }
}

fn callback_query(event: &Event) -> Option<&str> {
    match &event.kind {
        EventKind::Message(message) => Query::Tap.id_in(&message.id),
        _ => None,
    }
}
