//! A framework for messaging bots that answer *turns*, not messages, and lose nothing to a crash.
//!
//! ```
//! use botmesh_core::prelude::*;
//!
//! # async fn understand(text: &str) -> Outcome<String> { Ok(text.to_owned()) }
//! # async fn serve(store: impl Store, transport: impl Transport) -> Outcome {
//! Bot::builder(store)
//!     .transport(transport)
//!     .when("hi", async |ctx: Ctx| Ok(ctx.reply("Hello!").await?))
//!     .on_message(
//!         // The plan is dropped if they type more; the act runs once they have finished.
//!         plan(async |turn: Turn| understand(turn.text()).await)
//!             .act(async |ctx, answer| Ok(ctx.reply(answer).await?)),
//!     )
//!     .run()
//!     .await?;
//! # Ok(()) }
//! ```
//!
//! Start at [`Builder`] for what a bot answers, [`Turn`] and [`Ctx`] for what a handler can read
//! and do, [`flow()`] and [`conversation()`] for what spans several turns, [`Config`] for the settings, and [`Bot`] for what can be done from outside a turn.

mod activity;
mod bot;
mod builder;
mod config;
mod context;
mod conversation;
mod duration;
mod engine;
mod error;
mod event;
mod fallback_log;
mod job;
mod key;
mod language;
mod metrics;
mod plugin;
mod routing;
mod send;
mod server;
mod start;
mod wiring;

pub use activity::Activity;
pub use bot::{
    Bot, Broadcast, BroadcastProgress, ChatSummary, DeadLetter, DeadLetterId, DeadLetterKind,
    HandedOff, Handoff, Inspection, Readiness, StoredValues, Subject, Tally, Ticket, Triggered,
    WaitingConversation,
};
pub use botmesh_spi::{
    Attachment, Author, Button, ButtonAction, Buttons, Call, Capabilities, Card, Connection,
    Contact, Content, Entry, ErrorClass, EventKind, Form, GroupChange, Id, Inbound, List, ListRow,
    Location, Media, MediaKind, Message, MessageKind, Order, OrderItem, Other, Outbound, Part,
    Poll, PollVote, Progress, Quote, Reaction, Receipt, Referral, Refusal, Said, Sender, Source,
    Status, Tap, Template, Text, Timestamp, Transport, TransportError,
    store::{Coordinator, MemoryStore, Store, StoreError},
};
pub use botmesh_spi::{DurationError, IntoDuration, parse_duration, web};
pub use builder::{Builder, Setup};
pub use config::{Config, GroupMode};
pub use context::{Ctx, Errand, Turn, Values, ValuesMut};
pub use conversation::{
    Answers, Conversation, ConversationEnding, Date, Flow, NoAnswer, Question, Script,
    conversation, flow,
};
pub use error::{BuildError, Error, Failure, Outcome};
pub use event::{Ending, Event, TurnRecord};
pub use job::Job;
pub use key::{ChatKey, KeyError, UserKey};
pub use language::{Language, LanguageSource, Phrase, Variable, t};
pub use metrics::{Drops, Endings, Histogram, TransportMetrics};
pub use plugin::{Plugged, Plugin, SlashCommands};
pub use routing::{
    CallTrigger, Command, Handler, IntoTexts, Next, Plan, PlanAct, Scope, Trigger, plan,
};
pub use send::{Delivery, Draft, Markdown, ReplyWindow, SendError};
pub use start::Start;

/// Environment variables for the application's own settings, with errors that name them.
///
/// ```no_run
/// # use botmesh_core::{Outcome, env};
/// # fn main() -> Outcome {
/// let database = env::required("DATABASE_URL", "it is a postgres:// URL")?;
/// let address = env::variable("LISTEN")?.unwrap_or("127.0.0.1:8080".into());
/// # Ok(()) }
/// ```
pub mod env {
    pub use botmesh_spi::config::{ConfigError, required, variable};
}

/// What nearly every bot uses.
pub mod prelude {
    pub use crate::{
        Answers, Bot, Broadcast, Builder, Buttons, ChatKey, Command, Config, Content, Conversation,
        Ctx, Delivery, Draft, Errand, Event, Failure, Flow, GroupMode, Handoff, Job, List,
        Markdown, Media, MemoryStore, MessageKind, Next, Outcome, Plugin, Question, Setup,
        SlashCommands, Source, Start, Store, Template, Timestamp, Transport, Trigger, Turn,
        UserKey, conversation, flow, plan, t,
    };
}
