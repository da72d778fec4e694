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
//! and do, [`Config`] for the settings, and [`Bot`] for what can be done from outside a turn.

mod bot;
mod builder;
mod config;
mod context;
mod duration;
mod engine;
mod error;
mod event;
mod key;
mod metrics;
mod routing;
mod send;
mod server;

pub use bot::{Bot, DeadLetter, DeadLetterId, DeadLetterKind, Subject};
pub use botmesh_spi::{
    Attachment, Author, Button, ButtonAction, Buttons, Call, Card, Connection, Contact, Content,
    Entry, ErrorClass, EventKind, Form, GroupChange, Id, Inbound, List, ListRow, Location, Media,
    MediaKind, Message, MessageKind, Order, OrderItem, Outbound, Part, Poll, PollVote, Progress,
    Quote, Reaction, Receipt, Referral, Refusal, Said, Sender, Source, Status, Tap, Template, Text,
    Timestamp, Transport, TransportError,
    store::{MemoryStore, Store, StoreError},
};
pub use builder::Builder;
pub use config::{Config, GroupMode};
pub use context::{Ctx, Turn, Values, ValuesMut};
pub use duration::{DurationError, IntoDuration, parse_duration};
pub use error::{BuildError, Error, Failure, Outcome};
pub use event::{Ending, Event, TurnRecord};
pub use key::{ChatKey, KeyError, UserKey};
pub use routing::{Command, Handler, Next, Plan, PlanAct, Scope, Trigger, plan};
pub use send::{Delivery, Draft, Markdown, SendError};

/// What nearly every bot uses.
pub mod prelude {
    pub use crate::{
        Bot, Builder, Buttons, ChatKey, Command, Config, Content, Ctx, Delivery, Draft, Event,
        Failure, GroupMode, Markdown, Media, MemoryStore, MessageKind, Next, Outcome, Source,
        Store, Transport, Trigger, Turn, UserKey, plan,
    };
}
