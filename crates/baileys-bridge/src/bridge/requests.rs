//! What the sidecar asks of the bot, and tells it.

use std::time::Duration;

use botmesh_spi::{Blob, Connection, Entry, Host, Note, Refusal, Said, TransportError};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Link,
    intake::Intake,
    wire::{Failure, Frame, unavailable},
};
use crate::{Baileys, terminal};

/// How far back in a transcript a message is looked for.
const RECALLED_ROWS: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Events(Vec<Value>),
    Load { notes: Vec<Place> },
    Save { notes: Vec<(String, Option<String>)> },
    Keep { chat: String, name: String, value: String, seconds: u64 },
    Forget { prefix: String },
    Recall { chat: String, id: String },
    Read { transfer: u64 },
    Write { transfer: u64, piece: Blob },
    Connection(State),
    Fault { detail: String },
    Debug { detail: String },
}

#[derive(Deserialize)]
struct Place {
    chat: Option<String>,
    name: String,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum State {
    Connected,
    Disconnected { why: String },
    Halted { why: String },
    QrCode { code: String },
    PairingCode { code: String },
}

pub(super) struct Requests<'a> {
    pub(super) baileys: &'a Baileys,
    pub(super) host: &'a dyn Host,
    pub(super) link: &'a Link,
    pub(super) intake: &'a Intake<'a>,
}

impl Requests<'_> {
    pub(super) async fn take(&self, mut frame: Frame) {
        let Some(call) = frame.call.take() else { return self.link.settle(frame) };
        let tagged = Value::Object([(call, frame.input)].into_iter().collect());
        let outcome = match serde_json::from_value(tagged) {
            Ok(request) => self.serve(request).await,
            Err(_) => Err(Failure::unreadable()),
        };
        let Some(id) = frame.id else { return };
        let answer = match outcome {
            Ok(output) => json!({ "id": id, "output": output }),
            Err(error) => json!({ "id": id, "error": error }),
        };
        // This fails only if the sidecar has ended.
        let _ = self.link.write(answer).await;
    }

    async fn serve(&self, request: Request) -> Result<Value, Failure> {
        let (host, account) = (self.host, self.baileys.account.as_str());
        match request {
            Request::Events(events) => self.intake.take(events).await?,
            Request::Load { notes } => return self.load(&notes).await,
            Request::Save { notes } => {
                let changes: Vec<_> = (notes.iter())
                    .map(|(name, value)| {
                        (Note::of_account(account, name), value.clone().map(Bytes::from))
                    })
                    .collect();
                host.save_all(&changes).await.map_err(Failure::retry)?;
            }
            Request::Keep { chat, name, value, seconds } => {
                let (note, lifetime) =
                    (Note::of_chat(account, &chat, &name), Duration::from_secs(seconds));
                host.save(note, value.into(), Some(lifetime)).await.map_err(Failure::retry)?;
            }
            Request::Forget { prefix } => {
                host.forget(Note::of_account(account, &prefix)).await.map_err(Failure::retry)?;
            }
            Request::Recall { chat, id } => {
                let rows = host.history(account, &chat, None, RECALLED_ROWS).await;
                let rows = rows.map_err(Failure::retry)?;
                return Ok(rows.iter().rev().find_map(|row| recall(row, &id)).into());
            }
            Request::Read { transfer } => {
                return Ok(json!(Blob(self.link.transfers.read(transfer)?)));
            }
            Request::Write { transfer, piece } => self.link.transfers.write(transfer, &piece.0)?,
            Request::Connection(state) => self.announce(state),
            Request::Fault { detail } => {
                host.report(TransportError::permanent(Refusal::Invalid, detail))
            }
            Request::Debug { detail } => {
                tracing::debug!(err = %detail, "a promise of Baileys failed")
            }
        }
        Ok(Value::Null)
    }

    async fn load(&self, places: &[Place]) -> Result<Value, Failure> {
        let account = self.baileys.account.as_str();
        let notes: Vec<_> = (places.iter())
            .map(|Place { chat, name }| match chat {
                Some(chat) => Note::of_chat(account, chat, name),
                None => Note::of_account(account, name),
            })
            .collect();
        let values = self.host.load_all(&notes).await.map_err(Failure::retry)?;
        // Mending the text would pass a damaged key off as a whole one.
        let text = |value: Option<Bytes>| value.map(|it| String::from_utf8(it.into())).transpose();
        let texts: Result<Vec<_>, _> = values.into_iter().map(text).collect();
        texts
            .map(Value::from)
            .map_err(|_| Failure::new("invalid", "a note in the store is unreadable"))
    }

    fn announce(&self, state: State) {
        let account = &self.baileys.account;
        let state = match state {
            State::Connected => Connection::Connected,
            State::Disconnected { why } => Connection::Disconnected(unavailable(why)),
            State::Halted { why } => {
                let error = unavailable(format!("{why}; it stays offline until the bot restarts"));
                self.host.report(error.clone());
                Connection::Disconnected(error)
            }
            State::QrCode { code } => Connection::QrCode(code),
            State::PairingCode { code } => Connection::PairingCode(code),
        };
        if self.baileys.pairs_in_terminal {
            terminal::show(&state);
        } else if matches!(state, Connection::QrCode(_) | Connection::PairingCode(_)) {
            tracing::warn!(%account, "a phone has to be paired: show the connection event's code, or turn on `pair_in_terminal`");
        }
        self.host.connection(account, state);
    }
}

/// The row's text and author, if it is that message. The account's own have no author.
fn recall(row: &Entry, id: &str) -> Option<Value> {
    let (found, author) = match &row.said {
        Said::User(it) => (&it.message.id, Some(&it.sender.id)),
        Said::Agent(it) => (&it.message.id, None),
        Said::Bot(it) => (&it.id, None),
        _ => return None,
    };
    (found == id).then(|| json!({ "author": author, "text": row.text() }))
}
