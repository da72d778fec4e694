//! Makes a transcript of a chat that a store holds.

use botmesh_core::{Bot, ChatKey, Error};
use botmesh_spi::{
    Author, Chat, ChatKind, Entry, Event, EventKind, Id, Inbound, Message, Origin, Said, Sender,
    Status,
};

use super::Transcript;
use crate::history::{Happening, Moment};

const PAGE: usize = 500;

impl Transcript {
    /// A chat from a bot's store, [redacted](Self::redacted) with these further `names`. The bot
    /// need not have started.
    ///
    /// A store has no typing, calls or reactions, and only the last text of a message that was
    /// edited before it was answered.
    pub async fn stored(bot: &Bot, chat: &ChatKey, names: &[&str]) -> Result<Self, Error> {
        let mut entries: Vec<Entry> = Vec::new();
        loop {
            let page = bot.transcript(chat, entries.last().map(|it| it.seq), PAGE).await?;
            if page.is_empty() {
                break;
            }
            entries.extend(page.into_iter().rev());
        }
        entries.sort_by_key(|entry| (entry.at, entry.seq));

        let chat = match bot.chat(chat).await?.and_then(|summary| summary.user) {
            Some(user) => Chat::new(user.id(), ChatKind::Direct),
            None => Chat::new(chat.id(), ChatKind::Group),
        };
        let start = entries.first().map(|it| it.at);
        let moments = entries.iter().filter_map(|entry| {
            Some(Moment { at: entry.at.since(start?), what: happening(&chat, entry)? })
        });
        let senders = || entries.iter().filter_map(|it| Some(&from_user(it)?.sender));
        let handles = senders().filter_map(|it| it.username.as_deref());
        let other_ids = senders().filter(|it| *seat(&chat, it) != it.id).map(|it| it.id.as_str());
        let names: Vec<_> = names.iter().copied().chain(handles).chain(other_ids).collect();
        Ok(Self::of(&moments.collect::<Vec<_>>()).redacted(&names))
    }
}

fn from_user(entry: &Entry) -> Option<&Inbound> {
    if let Said::User(inbound) = &entry.said { Some(inbound) } else { None }
}

/// All of a direct chat is its user's, who may have gone by another id before the two were linked.
fn seat<'a>(chat: &'a Chat, sender: &'a Sender) -> &'a Id {
    if chat.kind == ChatKind::Direct { &chat.id } else { &sender.id }
}

fn happening(chat: &Chat, entry: &Entry) -> Option<Happening> {
    let (origin, sender, kind) = match &entry.said {
        _ if entry.status == Status::Deleted => return None,
        Said::User(it) => {
            let kind = if it.is_edit { EventKind::Edit } else { EventKind::Message };
            let mut sender = it.sender.clone();
            sender.id = seat(chat, &it.sender).clone();
            (Origin::User, Some(sender), kind(it.message.clone()))
        }
        Said::Bot(_) if !entry.status.was_sent() => return None,
        Said::Bot(it) if it.author == Author::Bot => {
            let (chat, id, content) = (chat.id.clone(), it.id.clone(), it.content.clone());
            return Some(Happening::Sent { chat, id, content });
        }
        _ => (Origin::Agent, None, EventKind::Message(Message::new("", entry.text()))),
    };
    let mut event = Event::new(Id::EMPTY, chat.clone(), sender, kind);
    event.origin = origin;
    Some(Happening::Heard(Box::new(event)))
}
