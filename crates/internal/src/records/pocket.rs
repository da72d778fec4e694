//! The records that a chat's head carries.

use std::sync::Arc;

use botmesh_spi::{
    Content, Id, Message,
    store::{Body, Key, Kind, Record},
};
use serde::{Deserialize, Serialize};

use super::{Paused, Queued, Waiting};

/// Roughly the most text in a record that is carried, and so written again with each change.
const SMALL: usize = 1024;

/// Room in a head for one small record of each kind that comes and goes.
///
/// Most chats never have more, so their turns add and delete no rows for these, and one read loads
/// the chat. A record is either here or in a row of its own, never both.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pocket {
    /// The oldest [`Kind::Inbox`] record, with its `seq`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<(u64, Waiting)>,
    /// The oldest [`Kind::Outbox`] record, with its `seq`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queued: Option<(u64, Arc<Queued>)>,
    /// A [`Kind::Conversation`] record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<Arc<Paused>>,
}

impl Pocket {
    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.unread.is_none() && self.queued.is_none() && self.paused.is_none()
    }

    /// What it holds of this kind, as the row that it would otherwise be.
    pub fn record(&self, owner: &Id, kind: Kind) -> Option<Record> {
        let numbered = |seq: &u64, body| Record::new(Key::numbered(owner, kind, *seq), body);
        match kind {
            Kind::Inbox => {
                self.unread.as_ref().map(|(seq, it)| numbered(seq, Body::new(it.clone())))
            }
            Kind::Outbox => {
                self.queued.as_ref().map(|(seq, it)| numbered(seq, Body::new(it.clone())))
            }
            Kind::Conversation => (self.paused.as_ref()).map(|it| {
                Record::new(Key::named(owner, kind, &it.participant), Body::new(it.clone()))
            }),
            _ => None,
        }
    }

    /// Takes out the record at this key of its chat, and returns whether it was here.
    pub fn remove(&mut self, Key { kind, seq, name, .. }: &Key) -> bool {
        match kind {
            Kind::Inbox => self.unread.take_if(|(it, _)| it == seq).is_some(),
            Kind::Outbox => self.queued.take_if(|(it, _)| it == seq).is_some(),
            Kind::Conversation => self.paused.take_if(|it| it.participant == *name).is_some(),
            _ => false,
        }
    }
}

/// A record that a [`Pocket`] has room for.
pub trait Pocketable: Serialize + Send + Sync + 'static {
    /// Whether it is small enough. This only has to be roughly right.
    fn is_small(&self) -> bool;

    /// Puts it in its place, which is empty.
    fn put_in(self, pocket: &mut Pocket, seq: u64);
}

impl Pocketable for Waiting {
    fn is_small(&self) -> bool {
        let message @ Message { text, parts, quote, raw, .. } = &self.inbound.message;
        let is_plain = parts.len() == usize::from(message.tap().is_some());
        is_plain && text.len() <= SMALL && quote.is_none() && raw.is_none()
    }

    fn put_in(self, pocket: &mut Pocket, seq: u64) {
        pocket.unread = Some((seq, self));
    }
}

impl Pocketable for Arc<Queued> {
    fn is_small(&self) -> bool {
        let content = &self.outbound.content;
        matches!(content, Content::Text(_) | Content::Buttons(_))
            && content.text().is_some_and(|text| text.plain.len() <= SMALL)
    }

    fn put_in(self, pocket: &mut Pocket, seq: u64) {
        pocket.queued = Some((seq, self));
    }
}

impl Pocketable for Arc<Paused> {
    fn is_small(&self) -> bool {
        let values = self.start.data.iter().chain(self.steps.iter().map(|step| &step.value));
        // A step's kind and key take about this much.
        self.steps.len() * 40 + values.map(|it| it.get().len()).sum::<usize>() <= SMALL
    }

    fn put_in(self, pocket: &mut Pocket, _: u64) {
        pocket.paused = Some(self);
    }
}
