//! A stopping bot admits nothing, yet WhatsApp counts what the sidecar holds as delivered. Those events
//! wait in notes for the next run, on whichever replica.
//!
//! Each is a note of the chat that is named after its user, so that erasing them deletes it. A note of the
//! account lists those chats, in order.

use botmesh_spi::{ChatKind, Event, Host, HostError, Id, Note, Refusal, TransportError};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const LIST: &str = "leftovers";

pub(super) struct Leftovers<'a> {
    pub(super) host: &'a dyn Host,
    pub(super) account: &'a Id,
}

impl Leftovers<'_> {
    /// Adds events, each given as it was read and as the sidecar wrote it.
    pub(super) async fn add(&self, events: &[Event], written: &[Value]) -> Result<(), HostError> {
        let mut owners = self.owners().await?;
        let first = owners.len();
        owners.extend(events.iter().map(owner));
        let names = names(&owners);
        let values = written
            .iter()
            .chain([&json!(owners)])
            .map(|it| Some(it.to_string().into()))
            .collect::<Vec<_>>();
        let notes = self.notes(&owners, &names).skip(first).chain([self.list()]);
        self.host.save_all(&Vec::from_iter(notes.zip(values))).await
    }

    /// Those that have not been erased, oldest first, or `None` if none were left.
    pub(super) async fn load(&self) -> Result<Option<Vec<Value>>, HostError> {
        let owners = self.owners().await?;
        if owners.is_empty() {
            return Ok(None);
        }
        let names = names(&owners);
        let saved = self.host.load_all(&Vec::from_iter(self.notes(&owners, &names))).await?;
        Ok(Some(saved.into_iter().filter_map(|it| self.parse(it)).collect()))
    }

    pub(super) async fn clear(&self) -> Result<(), HostError> {
        let owners = self.owners().await?;
        let names = names(&owners);
        let notes = self.notes(&owners, &names).chain([self.list()]);
        self.host.save_all(&Vec::from_iter(notes.map(|note| (note, None)))).await
    }

    async fn owners(&self) -> Result<Vec<Id>, HostError> {
        Ok(self.parse(self.host.load(self.list()).await?).unwrap_or_default())
    }

    fn parse<T: DeserializeOwned>(&self, saved: Option<Bytes>) -> Option<T> {
        let report = |_: &_| {
            let detail = "events left from the last stop are unreadable";
            self.host.report(TransportError::permanent(Refusal::Invalid, detail));
        };
        serde_json::from_slice(&saved?).inspect_err(report).ok()
    }

    fn list(&self) -> Note<'_> {
        Note::of_account(self.account, LIST)
    }

    fn notes<'a>(
        &'a self,
        owners: &'a [Id],
        names: &'a [String],
    ) -> impl Iterator<Item = Note<'a>> {
        owners.iter().zip(names).map(|(owner, name)| Note::of_chat(self.account, owner, name))
    }
}

fn owner(event: &Event) -> Id {
    let member = event.sender.as_ref().filter(|_| event.chat.kind == ChatKind::Group);
    member.map_or(&event.chat.id, |it| &it.id).clone()
}

fn names(owners: &[Id]) -> Vec<String> {
    (0..owners.len()).map(|place| format!("leftover:{place}")).collect()
}
