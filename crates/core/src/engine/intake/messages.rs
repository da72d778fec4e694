//! Stores messages, and their edits and deletes.

use std::sync::Arc;

use botmesh_internal::{
    records::{Waiting, stable_hash},
    turns::Role,
};
use botmesh_spi::{
    ChatKind, Entry, Event, Id, Inbound, Message, Said, Sender, Status, Timestamp,
    store::{Key, Kind, StoreError},
};

use super::{Admitted, seen};
use crate::{
    engine::{
        chat::{Locked, Unread},
        read,
    },
    routing::Reading,
};

impl Locked<'_> {
    pub(super) fn store_message(
        &mut self,
        event: &Event,
        message: &Message,
        sender: Sender,
    ) -> Admitted {
        self.note_heard(event, message, &sender);
        let mut inbound = Inbound::new(sender, message.clone());
        self.take_early_edit(&mut inbound);
        let (seq, stored) = self.accept(event, inbound);
        self.remember(seen::MESSAGE, &message.id, seq);
        stored
    }

    /// An edit that overtook its message, and is still unread, becomes that message's text.
    fn take_early_edit(&mut self, Inbound { sender, message, .. }: &mut Inbound) {
        let is_it = |it: &&Unread| it.item.is_edit && it.item.message.id == message.id;
        let early = self.inbox().of(&sender.id).find(is_it);
        if let Some(edit) = early.filter(|_| !message.id.is_empty()).cloned() {
            message.text.clone_from(&edit.item.message.text);
            self.edit().inbox.remove(&sender.id, edit.seq);
            self.file_unread(&edit, Status::Ignored, None);
        }
    }

    pub(super) fn store_agent_message(
        &mut self,
        event: &Event,
        message: &Message,
        sender: Sender,
    ) -> Admitted {
        let seq = self.append(
            Status::Sent,
            Said::Agent(Arc::new(Inbound::new(sender, message.clone()))),
            None,
        );
        self.describe_chat(event);
        if let Some(lasts) = self.engine.settings().agent_handoff {
            self.hand_to_agent(lasts);
        }
        self.remember(seen::MESSAGE, &message.id, seq);
        Admitted::AgentMessage
    }

    /// Notes what a user's message says of where and when the bot can write to them.
    fn note_heard(&mut self, event: &Event, message: &Message, sender: &Sender) {
        self.open_window(message.sent_at);
        // A reply goes to whoever wrote, even if that is from an id that the chat has had before.
        if let Some(at) = message.sent_at.map(|at| at.min(self.now))
            && event.chat.kind == ChatKind::Direct
            && at > self.head().addressed
            && !self.head().aliases.is_empty()
            && self.address() != event.chat.id
        {
            self.readdress(&event.chat.id, at);
        }
        let is_named_apart = event.chat.kind == ChatKind::Direct && sender.id != self.chat.id;
        self.edit().head.user = is_named_apart.then(|| sender.id.clone());
    }

    pub(super) fn open_window_for(&mut self, event: &Event) {
        if event.opens_window.is_some() {
            self.open_window(event.opens_window);
        }
    }

    /// The platform counts its window from when it heard the user, however late we did.
    fn open_window(&mut self, at: Option<Timestamp>) {
        let heard = at.map_or(self.now, |at| at.min(self.now));
        let heard = self.chat.account.channel.capabilities.reply_window.map(|_| heard);
        let head = &mut self.edit().head;
        (head.heard, head.unreachable) = (head.heard.max(heard), false);
    }

    pub(super) fn describe_chat(&mut self, event: &Event) {
        let head = &mut self.edit().head;
        head.kind = event.chat.kind;
        if let Some(title) = &event.chat.title
            && head.title.as_deref() != Some(title)
        {
            head.title = Some(title.as_str().into());
        }
    }

    /// Puts a message in the inbox, or straight in the transcript if it will not be answered.
    fn accept(&mut self, event: &Event, inbound: Inbound) -> (u64, Admitted) {
        self.describe_chat(event);
        let inbound = Arc::new(inbound);
        let reading = self.reading(&inbound);
        let unknown_command = reading == Reading::UnknownCommand && !event.standby;
        let stored = Admitted::Message { unknown_command };
        if reading == Reading::NotForUs || event.standby {
            return (self.append(Status::Ignored, Said::User(inbound), None), stored);
        }
        // There is always room for one more if it cancels the rest.
        let spare = usize::from(reading.role() == Role::Interrupt);
        let room = self.engine.settings().max_unread.saturating_add(spare);
        if self.inbox().of(&inbound.sender.id).len() >= room {
            return (self.append(Status::Overflow, Said::User(inbound), None), Admitted::Overflow);
        }
        (self.push_unread(inbound), stored)
    }

    /// Makes the edited form of a message that a turn has just taken a turn of its own.
    pub(in crate::engine) fn requeue_as_edit(&mut self, mut inbound: Arc<Inbound>) {
        Arc::make_mut(&mut inbound).is_edit = true;
        let seq = self.push_unread(inbound.clone());
        self.note(seen::EDITED, &inbound.message.id, seq);
    }

    fn push_unread(&mut self, inbound: Arc<Inbound>) -> u64 {
        let (seq, now) = (self.next_seq(), self.now);
        self.put_unread(seq, Waiting { inbound, arrived: now, touched: now, revision: 0 });
        seq
    }

    fn find_unread(&self, id: &Id) -> Option<Unread> {
        self.inbox().iter().find(|unread| !id.is_empty() && unread.item.message.id == *id).cloned()
    }

    pub(super) async fn store_edit(
        &mut self,
        event: &Event,
        message: &Message,
        sender: Sender,
    ) -> Result<Admitted, StoreError> {
        let revision = match event.id.is_empty() {
            true => Id::of(format_args!("{:x}", stable_hash(&[message.text.as_bytes()]))),
            false => event.id.clone(),
        };
        if !message.id.is_empty() {
            self.remember(seen::EVENT, &Id::of(format_args!("{}@{revision}", message.id)), 0);
        }

        // On some platforms a client can name anyone's message.
        let is_author = |original: &Inbound| {
            sender.id == original.sender.id || sender.aliases.contains(&original.sender.id)
        };
        if let Some(Unread { seq, arrived, revision, item, .. }) = self.find_unread(&message.id) {
            if item.message.text == message.text || !is_author(&item) {
                return Ok(Admitted::Nothing);
            }
            let mut inbound = Arc::unwrap_or_clone(item);
            // Some platforms send only the new text, so the rest of the original is kept.
            inbound.message.text.clone_from(&message.text);
            inbound.message.mentions.clone_from(&message.mentions);
            inbound.message.mentions_bot = message.mentions_bot;
            let (inbound, touched) = (Arc::new(inbound), self.now);
            self.put_unread(seq, Waiting { inbound, arrived, touched, revision: revision + 1 });
            return Ok(Admitted::News);
        }

        let original = self.answered(&message.id).await?;
        let is_anothers =
            matches!(&original, Some(Entry { said: Said::User(it), .. }) if !is_author(it));
        let typed = match &original {
            Some(Entry { said: Said::User(it), .. }) => &it.message.text,
            other => other.as_ref().map_or("", Entry::text),
        };
        if is_anothers || typed == message.text {
            return Ok(Admitted::Nothing);
        }
        let mut inbound = Inbound::new(sender, message.clone());
        inbound.is_edit = true;
        let (seq, stored) = self.accept(event, inbound);
        // The next edit is compared with this one.
        self.note(seen::EDITED, &message.id, seq);
        Ok(if matches!(stored, Admitted::Overflow) { stored } else { Admitted::News })
    }

    /// The latest transcript row of the message with this id, if the id is still remembered.
    async fn answered(&self, id: &Id) -> Result<Option<Entry>, StoreError> {
        let store = self.engine.store();
        let keys = [seen::EDITED, seen::MESSAGE].map(|space| seen::key(self.owner(), space, id));
        let Some(latest) = store.get(&keys).await?.into_iter().flatten().next() else {
            return Ok(None);
        };
        let seq = latest.body.read()?;
        let entry = read::value(store, Key::numbered(self.owner(), Kind::Message, seq)).await?;
        Ok(entry.map(|(entry, _)| entry))
    }

    pub(super) async fn store_delete(&mut self, id: &Id) -> Result<(), StoreError> {
        if let Some(unread) = self.find_unread(id) {
            self.edit().inbox.remove(&unread.item.sender.id, unread.seq);
            self.file_unread(&unread, Status::Deleted, None);
            return Ok(());
        }
        match read::record(self.engine.store(), seen::key(self.owner(), seen::MESSAGE, id)).await? {
            // It has left the inbox, unless the copy is older than that record. Only a write can tell.
            Some(_) => _ = self.edit(),
            // If it has overtaken its message, that is dropped as a duplicate.
            None => self.note(seen::MESSAGE, id, 0),
        }
        Ok(())
    }
}
