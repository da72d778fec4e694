//! From the bytes of an update to events, with no I/O.

mod content;
mod message;
mod names;
mod people;
mod rich;
mod wire;

use botmesh_spi::{
    Account, Chat, ChatKind, Event, EventKind, Form, GroupChange, Id, Message, Part, Reaction,
    Sender, Tap, lenient,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::wire::File;
use crate::{
    Unreadable,
    address::{Address, Query, Scope},
};

/// The kinds of update that the decoder reads, and so those that Telegram is asked for. It keeps
/// the last list that it was given, so this goes with every request.
pub(crate) const UPDATE_KINDS: &[&str] = &[
    "message",
    "edited_message",
    "channel_post",
    "edited_channel_post",
    "business_message",
    "edited_business_message",
    "deleted_business_messages",
    "guest_message",
    "callback_query",
    "message_reaction",
    "poll_answer",
    "my_chat_member",
    "chat_join_request",
    "shipping_query",
    "pre_checkout_query",
];

/// Reads one bot's updates.
///
/// ```
/// use botmesh_spi::{Account, EventKind};
/// use botmesh_telegram::{Decoded, Decoder};
///
/// let update = br#"{"update_id":1,"message":{"message_id":5,"chat":{"id":7},"text":"hi"}}"#;
/// let Decoded::Events(events) = Decoder::new(Account::new("42")).decode(update)? else { panic!()
/// }; assert!(matches!(&events[0].kind, EventKind::Message(message) if message.text == "hi"));
/// # Ok::<(), botmesh_telegram::Unreadable>(())
/// ```
#[derive(Clone, Debug)]
pub struct Decoder {
    account: Account,
    keep_raw: bool,
}

/// What an update turned out to be.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decoded {
    /// One event or more.
    Events(Vec<Event>),
    /// A vote, which becomes an event once the transport has looked up its poll's chat.
    Vote(Box<Vote>),
    /// Something that has no event, by Telegram's name for it.
    Ignored(String),
}

/// A vote in a poll. Telegram does not say which chat the poll is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Vote {
    /// The id of the update.
    pub id: Id,
    /// Telegram's id for the poll.
    pub poll: Id,
    /// Who voted.
    pub voter: Option<Sender>,
    /// The options chosen, counted from zero. None means that the vote was taken back.
    pub options: Vec<usize>,
}

impl Decoder {
    /// A decoder for the bot with this user id and username.
    pub fn new(account: Account) -> Self {
        Self { account, keep_raw: false }
    }

    /// Whether each message keeps the JSON of its update. Off by default.
    #[must_use]
    pub fn keep_raw(self, keep_raw: bool) -> Self {
        Self { keep_raw, ..self }
    }

    /// Reads one `Update`. A part that cannot be read is left out, and the rest is kept.
    pub fn decode(&self, update: &[u8]) -> Result<Decoded, Unreadable> {
        let json = &*lenient::text(update);
        let update: wire::Update = lenient::read(json)?;
        let update_id = update.update_id;
        let id = || update_id.map(Id::of).unwrap_or_default();

        let mut event = if let Some(message) = update.message {
            self.message(message, json, EventKind::Message)
        } else if let Some(message) = update.edited_message {
            self.message(message, json, EventKind::Edit)
        } else if let Some(query) = update.callback_query {
            self.tap(*query)
        } else if let Some(change) = update.message_reaction {
            self.reaction(*change)
        } else if let Some(change) = update.my_chat_member {
            self.membership(*change)
        } else if let Some(request) = update.chat_join_request {
            let asked = EventKind::Group(GroupChange::Other("chat_join_request".into()));
            self.event(request.chat.whole(), Some(request.from.into()), asked)
        } else if let Some(query) = update.shipping_query {
            self.payment_query("shipping_query", query)?
        } else if let Some(query) = update.pre_checkout_query {
            self.payment_query("pre_checkout_query", query)?
        } else if let Some(deletion) = update.deleted_business_messages {
            return Ok(Decoded::Events(self.deletions(*deletion)));
        } else if let Some(answer) = update.poll_answer {
            let wire::PollAnswer { poll_id: poll, user, voter_chat, option_ids: options } = *answer;
            let voter = people::actor(voter_chat, user);
            return Ok(Decoded::Vote(Box::new(Vote { id: id(), poll, voter, options })));
        } else {
            // A kind that we do read can only be here because it was beyond repair.
            let kind = names::of_update(json).filter(|kind| !UPDATE_KINDS.contains(&kind.as_str()));
            return kind.map(Decoded::Ignored).ok_or(Unreadable::Shape);
        };

        if !matches!(event.kind, EventKind::Message(_)) {
            event.id = id();
        }
        if self.keep_raw
            && let EventKind::Message(message) | EventKind::Edit(message) = &mut event.kind
        {
            message.raw = Some(json.to_owned());
        }
        Ok(Decoded::Events(vec![event]))
    }

    fn event(&self, chat: Chat, sender: Option<Sender>, kind: EventKind) -> Event {
        Event::new(self.account.id.clone(), chat, sender, kind)
    }

    fn is_me(&self, user: &wire::User) -> bool {
        self.account.id.parse() == Ok(user.id)
    }

    fn tap(&self, query: wire::CallbackQuery) -> Event {
        let presser = Sender::from(query.from);
        let mut message = Message::new(Query::Tap.message_ref(&query.id), "");
        let mut tap = Tap::new(query.data);
        let chat = match query.message {
            Some(menu) => {
                let address = menu.address();
                tap.on = Some(address.message_ref(menu.message_id)).filter(|id| !id.is_empty());
                let rows = menu.reply_markup.into_iter().flat_map(|keys| keys.inline_keyboard);
                let pressed =
                    rows.flatten().find(|key| key.callback_data.as_deref() == Some(&tap.id));
                message.text = pressed.map(|key| key.text.to_string()).unwrap_or_default();
                menu.chat.at(&address)
            }
            // The button is on a message sent in inline mode, in a chat that we are not told of.
            None => Chat::new(&presser.id, ChatKind::Direct),
        };
        self.event(chat, Some(presser), EventKind::Message(message.with(Part::Tap(tap))))
    }

    /// A checkout waits ten seconds for the bot's answer. As a form, it skips the quiet window.
    fn payment_query(&self, name: &str, data: Value) -> Result<Event, Unreadable> {
        let query = wire::PaymentQuery::deserialize(&data).map_err(|_| Unreadable::Shape)?;
        let buyer = Sender::from(query.from);
        let message =
            Message::new(Query::Payment.message_ref(&query.id), "").with(form(name, data));
        let chat = Chat::new(&buyer.id, ChatKind::Direct);
        Ok(self.event(chat, Some(buyer), EventKind::Message(message)))
    }

    fn reaction(&self, change: wire::ReactionChange) -> Event {
        let (old, new) = (&change.old_reaction, &change.new_reaction);
        let mut reaction = Reaction::default();
        reaction.target = Address::whole(change.chat.id).message_ref(change.message_id);
        reaction.added = new.iter().filter(|one| !old.contains(one)).map(emoji).collect();
        reaction.removed = old.iter().filter(|one| !new.contains(one)).map(emoji).collect();
        let sender = people::actor(change.actor_chat, change.user);
        self.event(change.chat.whole(), sender, EventKind::Reaction(reaction))
    }

    fn membership(&self, change: wire::MembershipChange) -> Event {
        let is_in = |member: &wire::Member| {
            member.is_member.unwrap_or(!matches!(&*member.status, "left" | "kicked"))
        };
        let what =
            match (change.old_chat_member.as_ref().map(is_in), is_in(&change.new_chat_member)) {
                (None | Some(false), true) => GroupChange::BotAdded,
                (None | Some(true), false) => GroupChange::BotRemoved,
                _ => GroupChange::Other("my_chat_member".into()),
            };
        self.event(change.chat.whole(), change.from.map(Sender::from), EventKind::Group(what))
    }

    fn deletions(&self, deletion: wire::Deletion) -> Vec<Event> {
        let scope = Scope::Business(deletion.business_connection_id);
        let address = Address { scope, ..Address::whole(deletion.chat.id) };
        let chat = deletion.chat.at(&address);
        let deleted = |message_id| {
            let mut event =
                self.event(chat.clone(), None, EventKind::Delete(address.message_ref(message_id)));
            // They share one update id, but a message is deleted only once.
            event.id = Id::of(format_args!("deleted:{message_id}"));
            event
        };
        deletion.message_ids.into_iter().map(deleted).collect()
    }
}

fn form(name: &str, data: Value) -> Part {
    let mut form = Form::default();
    form.name = name.into();
    form.data = data;
    Part::Form(form)
}

fn emoji(reaction: &wire::Reaction) -> String {
    match (&reaction.emoji, &reaction.custom_emoji_id) {
        (Some(emoji), _) => emoji.clone(),
        (None, Some(id)) => format!("custom:{id}"),
        (None, None) => reaction.kind.clone(),
    }
}
