//! What listeners are told.

use botmesh_internal::records::{self, Finished};
use botmesh_spi::{Connection, EventKind, Id, Message, Other, Sender, Timestamp, TransportError};

use crate::{
    BroadcastProgress, ChatKey, ConversationEnding, DeadLetterId, Failure, HandedOff, UserKey,
};

/// Something that a listener can hear of. See [`Builder::on_event`](crate::Builder::on_event).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The bot has started, and can send.
    Ready,
    /// The bot is about to stop. It waits for listeners, and they can still send.
    Stopping,
    /// The bot has stopped.
    Stopped,
    /// A turn of messages has finished, and was not ignored, stopped or failed.
    #[non_exhaustive]
    Turn {
        /// How it went.
        turn: TurnRecord,
        /// Its messages.
        messages: Vec<Message>,
    },
    /// An edit, delete, reaction, poll vote, receipt, typing signal, group change, call, opt-out or
    /// referral, or something that only its platform has.
    #[non_exhaustive]
    Platform {
        /// Where it happened.
        chat: ChatKey,
        /// Who did it, if the platform says.
        sender: Option<Sender>,
        /// What happened.
        kind: EventKind,
    },
    /// A platform has news that belongs to no chat, such as a rejected template. It is not deduplicated.
    #[non_exhaustive]
    Announcement {
        /// The transport's name.
        transport: Id,
        /// The id of the account, or of the business that has it.
        account: Id,
        /// What the platform said.
        news: Other,
    },
    /// A person wrote in a chat from the business's own account.
    #[non_exhaustive]
    AgentMessage {
        /// Where.
        chat: ChatKey,
        /// What they wrote.
        message: Message,
    },
    /// A message looked like a command that the bot does not have. It is routed as ordinary text.
    #[non_exhaustive]
    UnknownCommand {
        /// Where.
        chat: ChatKey,
        /// The message.
        message: Message,
    },
    /// An account's connection changed, or needs pairing.
    #[non_exhaustive]
    Connection {
        /// The transport's name.
        transport: Id,
        /// The account.
        account: Id,
        /// Its state.
        state: Connection,
    },
    /// A platform accepted one part of a send.
    #[non_exhaustive]
    Sent {
        /// Where.
        chat: ChatKey,
        /// The platform's ref for it.
        id: Id,
    },
    /// A send was refused or given up on, or the platform later said that it had failed.
    #[non_exhaustive]
    SendFailed {
        /// Where.
        chat: ChatKey,
        /// Why.
        error: TransportError,
    },
    /// A flow or a conversation has begun.
    #[non_exhaustive]
    ConversationStarted {
        /// Where.
        chat: ChatKey,
        /// With whom.
        user: UserKey,
        /// Its name.
        name: Id,
    },
    /// A flow or a conversation is over.
    #[non_exhaustive]
    ConversationEnded {
        /// Where.
        chat: ChatKey,
        /// Who it began with.
        user: UserKey,
        /// Its name.
        name: Id,
        /// How.
        ending: ConversationEnding,
    },
    /// A chat was given to a person.
    HandedOff(HandedOff),
    /// A chat came back to the bot.
    #[non_exhaustive]
    Resumed {
        /// The chat.
        chat: ChatKey,
        /// Whether it was because the handoff's time ran out.
        expired: bool,
    },
    /// A broadcast has dealt with some more chats, or is over.
    Broadcast(BroadcastProgress),
    /// A turn, a send or a job was given up on, and waits for an operator.
    DeadLetter(DeadLetterId),
    /// A turn, a hook, a job or a transport failed.
    #[non_exhaustive]
    Error {
        /// What went wrong.
        error: Failure,
        /// The turn, if it went wrong in one.
        turn: Option<TurnRecord>,
    },
}

/// A finished turn, as the transcript records it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnRecord {
    /// Its [id](crate::Turn::id).
    pub id: Id,
    /// Its number in the chat, which its transcript rows carry as
    /// [`Entry::turn`](crate::Entry::turn).
    pub number: u64,
    /// Its chat.
    pub chat: ChatKey,
    /// Whose turn it was.
    pub user: UserKey,
    /// The sequence numbers of its messages. One that a timer or a trigger began has none.
    pub messages: Vec<u64>,
    /// One more than the number of times that it gave way.
    pub attempts: u32,
    /// When its last attempt began.
    pub started: Timestamp,
    /// When it finished.
    pub finished: Timestamp,
    /// How it ended.
    pub ending: Ending,
}

/// How a turn ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The route with this name consumed it, such as `/help`, `equals hi`, `conversation signup` or `catch-all`.
    Consumed(Id),
    /// Nothing consumed it.
    Unconsumed,
    /// It was in a group and not meant for the bot, or was for someone who has since been blocked.
    Ignored,
    /// A before hook stopped it.
    Stopped,
    /// A person had the chat.
    HandedOff,
    /// It was a trigger, and another conversation was waiting.
    Busy,
    /// It failed with this error.
    Failed(Id),
}

impl TurnRecord {
    pub(crate) fn new(chat: &ChatKey, number: u64, stored: Finished) -> Self {
        let Finished { id, sender, messages, attempts, started, finished, outcome, detail } =
            stored;
        let ending = match outcome {
            records::Ending::Consumed => Ending::Consumed(detail),
            records::Ending::Unconsumed => Ending::Unconsumed,
            records::Ending::Ignored => Ending::Ignored,
            records::Ending::Stopped => Ending::Stopped,
            records::Ending::HandedOff => Ending::HandedOff,
            records::Ending::Busy => Ending::Busy,
            records::Ending::Failed => Ending::Failed(detail),
        };
        let user = UserKey::new(chat.transport(), chat.account(), &sender);
        Self { id, number, chat: chat.clone(), user, messages, attempts, started, finished, ending }
    }
}
