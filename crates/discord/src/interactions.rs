//! An interaction's life: acknowledged at once, which shows "thinking", then answered or withdrawn.
//!
//! Its note is the truth, as another process may have to answer it. Memory only keeps this
//! process's steps apart, and times the withdrawal of what nobody attends to.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
    time::{Duration, SystemTime},
};

use botmesh_spi::{ErrorClass, Host, HostError, Id, Sent, TransportError};
use parking_lot::Mutex;
use reqwest::Method;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{
    sync::OwnedMutexGuard,
    time::{Instant, sleep, timeout},
};

use crate::{
    Interaction,
    api::{Failure, Request, Upload},
    send::Posted,
    session::Session,
};

/// Discord's 15 minutes, less time for a request to get there.
const TOKEN_LIFETIME: Duration = Duration::from_secs(15 * 60 - 10);
/// How long a placeholder stays with no sign that a handler is at work on it.
const ABANDONED_AFTER: Duration = Duration::from_secs(180);
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
/// How much of the three seconds a replayed interaction may spend on looking for its note.
const NOTE_PATIENCE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const ACKNOWLEDGE_WITHIN: Duration = Duration::from_secs(3);
const DEFERRED_MESSAGE: u8 = 5;
const TOO_LATE: Option<u32> = Some(10062);
const ALREADY_ACKNOWLEDGED: Option<u32> = Some(40060);

/// The interactions that this process has seen.
#[derive(Default)]
pub(crate) struct Interactions(Mutex<HashMap<Id, Seen>>);

struct Seen {
    at: Instant,
    withdraw_at: Option<Instant>,
    /// Whether it may have a placeholder. Each step holds the lock, the acknowledgement first.
    is_live: Arc<tokio::sync::Mutex<bool>>,
}

#[derive(Serialize, Deserialize)]
struct Placeholder {
    application: Id,
    /// `None` once the placeholder is gone.
    token: Option<String>,
    expires: SystemTime,
    /// The nonce of the part that fills it.
    answer: Option<String>,
}

impl Placeholder {
    fn request(&self, method: Method) -> Option<Request> {
        let token = self.token.as_ref().filter(|_| SystemTime::now() < self.expires)?;
        Some(Request::new(method, &["webhooks", &self.application, token, "messages", "@original"]))
    }
}

impl Interactions {
    /// Waits for the step under way.
    async fn turn(&self, id: &str) -> Option<OwnedMutexGuard<bool>> {
        let lock = self.0.lock().get(id)?.is_live.clone();
        Some(lock.lock_owned().await)
    }

    /// Puts off the withdrawal, and returns whether there is a placeholder to stand in for typing.
    pub(crate) fn keep_waiting(&self, id: &str) -> bool {
        let mut seen = self.0.lock();
        let withdraw_at = seen.get_mut(id).and_then(|seen| seen.withdraw_at.as_mut());
        withdraw_at.map(|at| *at = Instant::now() + ABANDONED_AFTER).is_some()
    }

    fn stop_waiting(&self, id: &str) {
        if let Some(seen) = self.0.lock().get_mut(id) {
            seen.withdraw_at = None;
        }
    }

    fn abandoned(&self) -> Vec<Id> {
        let (mut seen, now) = (self.0.lock(), Instant::now());
        seen.retain(|_, seen| now < seen.at + TOKEN_LIFETIME);
        let is_due = |seen: &Seen| seen.withdraw_at.is_some_and(|at| at <= now);
        seen.iter().filter(|(_, seen)| is_due(seen)).map(|(id, _)| id.clone()).collect()
    }
}

impl Session {
    /// Acknowledges in the background, unless this process has, or for a replay, an earlier one.
    pub(crate) fn acknowledge(
        self: &Arc<Self>,
        host: &Arc<dyn Host>,
        interaction: &Interaction,
        is_replay: bool,
    ) {
        let Interaction { id, token, .. } = interaction;
        let (lock, at) = (Arc::new(tokio::sync::Mutex::new(true)), Instant::now());
        let mut is_live = lock.clone().try_lock_owned().expect("the lock is new");
        match self.interactions.0.lock().entry(id.clone()) {
            Entry::Occupied(_) => return,
            vacant => vacant.or_insert(Seen {
                at,
                withdraw_at: Some(at + ABANDONED_AFTER),
                is_live: lock,
            }),
        };
        let request =
            Request::new(Method::POST, &["interactions", id, token.expose_secret(), "callback"])
                .json(&json!({ "type": DEFERRED_MESSAGE }));
        let (session, host, id) = (self.clone(), host.clone(), id.clone());
        tokio::spawn(async move {
            if is_replay
                && let Ok(Ok(Some(_))) =
                    timeout(NOTE_PATIENCE, session.placeholder(&*host, &id)).await
            {
                return;
            }
            let Err(failure) = session.call_back(request).await else { return };
            if failure.code() == TOO_LATE {
                *is_live = false;
                session.interactions.stop_waiting(&id);
            }
            if !is_replay {
                host.report(failure.during("an interaction was not acknowledged"));
            }
        });
    }

    /// Tries a second time if the first may not have got through, and there is time.
    async fn call_back(&self, request: Request) -> Result<(), Failure> {
        let deadline = Instant::now() + ACKNOWLEDGE_WITHIN;
        let pause = match self.api.perform(request.clone()).await {
            Err(Failure::Limited { wait, .. }) if wait < LONGEST_PAUSE => wait,
            Err(Failure::Unsent(_)) => Duration::ZERO,
            // As when a pooled connection turns out to be closed.
            Err(failure) if failure.leaves_doubt() && Instant::now() < deadline => Duration::ZERO,
            outcome => return outcome,
        };
        sleep(pause).await;
        match self.api.perform(request).await {
            Err(failure) if failure.code() == ALREADY_ACKNOWLEDGED => Ok(()),
            outcome => outcome,
        }
    }

    /// Saves the token, without undoing what became of an interaction that is replayed.
    pub(crate) async fn remember(
        &self,
        host: &dyn Host,
        interaction: &Interaction,
        is_replay: bool,
    ) -> Result<(), HostError> {
        // Its acknowledgement must not find this note, and take it for an earlier process's.
        let _turn = if is_replay { self.interactions.turn(&interaction.id).await } else { None };
        if self.placeholder(host, &interaction.id).await?.is_some() {
            return Ok(());
        }
        let placeholder = Placeholder {
            application: interaction.application.clone(),
            token: Some(interaction.token.expose_secret().to_owned()),
            expires: SystemTime::now() + TOKEN_LIFETIME,
            answer: None,
        };
        self.save_placeholder(host, &interaction.id, &placeholder).await
    }

    /// Fills the placeholder of the message `id`. `None` means that this part goes to the channel.
    pub(crate) async fn answer(
        &self,
        host: &dyn Host,
        id: &str,
        nonce: &str,
        body: &Value,
        upload: &Option<Upload>,
    ) -> Result<Option<Sent>, TransportError> {
        let turn = self.interactions.turn(id).await;
        if turn.as_deref() == Some(&false) {
            return Ok(None);
        }
        let placeholder = self.placeholder(host, id).await.map_err(unavailable)?;
        let is_free = |it: &Placeholder| it.answer.as_ref().is_none_or(|answer| answer == nonce);
        let Some(mut placeholder) = placeholder.filter(is_free) else { return Ok(None) };
        let Some(request) = placeholder.request(Method::PATCH) else { return Ok(None) };
        // Claimed first, so that whatever happens next no other part overwrites this one.
        if placeholder.answer.replace(nonce.to_owned()).is_none() {
            self.save_placeholder(host, id, &placeholder).await.map_err(unavailable)?;
        }
        let failure =
            match self.api.fetch::<Posted>(request.json(body).upload(upload.clone())).await {
                Ok(posted) => {
                    self.interactions.stop_waiting(id);
                    return Ok(Some(posted.into()));
                }
                Err(failure) => failure,
            };
        let is_dead = failure.has_status(&[401, 404])
            || matches!(failure.code(), Some(10015 | 50027 | 40094));
        let error = TransportError::from(failure);
        if is_dead {
            placeholder.token = None;
        } else if matches!(error.class(), ErrorClass::Permanent(_)) {
            placeholder.answer = None;
        } else {
            return Err(error);
        }
        self.save_placeholder(host, id, &placeholder).await.map_err(unavailable)?;
        if is_dead { Ok(None) } else { Err(error) }
    }

    /// Removes the placeholder of the message `id`, if it has one that is empty.
    pub(crate) async fn withdraw(&self, host: &dyn Host, id: &str) -> Result<(), TransportError> {
        let turn = self.interactions.turn(id).await;
        let placeholder = self.placeholder(host, id).await.map_err(unavailable)?;
        self.interactions.stop_waiting(id);
        let is_empty = |it: &Placeholder| it.answer.is_none() && turn.as_deref() != Some(&false);
        let Some(mut placeholder) = placeholder.filter(is_empty) else { return Ok(()) };
        let Some(request) = placeholder.request(Method::DELETE) else { return Ok(()) };
        placeholder.token = None;
        self.save_placeholder(host, id, &placeholder).await.map_err(unavailable)?;
        if let Err(failure) = self.api.perform(request).await {
            tracing::debug!(err = %TransportError::from(failure), "a placeholder was not removed");
        }
        Ok(())
    }

    /// Withdraws the placeholders that the engine has said nothing of for too long. It never returns.
    pub(crate) async fn sweep(&self, host: &dyn Host) {
        loop {
            sleep(SWEEP_INTERVAL).await;
            for id in self.interactions.abandoned() {
                // If the store is down, the next sweep tries again.
                let _ = self.withdraw(host, &id).await;
            }
        }
    }

    async fn placeholder(
        &self,
        host: &dyn Host,
        id: &str,
    ) -> Result<Option<Placeholder>, HostError> {
        self.notes(host).load(&note_name(id)).await
    }

    async fn save_placeholder(
        &self,
        host: &dyn Host,
        id: &str,
        placeholder: &Placeholder,
    ) -> Result<(), HostError> {
        self.notes(host).save(&note_name(id), placeholder, Some(TOKEN_LIFETIME)).await
    }
}

fn note_name(id: &str) -> String {
    format!("interaction:{id}")
}

fn unavailable(error: HostError) -> TransportError {
    TransportError::new(ErrorClass::Retry, format!("cannot look up an interaction: {error}"))
}
