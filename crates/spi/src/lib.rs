//! The contract between the botmesh engine and what plugs into it.
//!
//! - A [`Transport`] translates one platform's wire format into [`Event`]s, and [`Content`] back
//!   into it. It describes the platform as [`Capabilities`]; the engine does the splitting,
//!   fallbacks, pacing, retries and ordering.
//! - A [`Store`](store::Store) keeps ordered records and applies conditional batches of changes.
//!   It holds no policy.
//!
//! Applications use `botmesh-core`, which re-exports what they need from here.
//!
//! Structs and enums are `#[non_exhaustive]` so that they can grow: make one with its constructor
//! or `Default`, then set its fields. The `Debug` output of a message never shows its text.

mod capabilities;
pub mod config;
mod content;
mod error;
mod event;
mod host;
mod id;
pub mod lenient;
mod media;
mod message;
pub mod store;
mod text;
mod time;
mod transcript;
mod transport;
pub mod web;

pub use capabilities::{Capabilities, ChoiceLimits, MediaLimits, Rate, Rates, TextUnit};
pub use content::{Button, ButtonAction, Buttons, Card, Content, List, ListRow, Template};
pub use error::{ErrorClass, Failures, Refusal, TransportError};
pub use event::{
    Call, Chat, ChatKind, Event, EventKind, GroupChange, Origin, Other, PollVote, Progress,
    Reaction, Receipt, Sender,
};
pub use host::{Connection, Host, HostError, Note};
pub use id::Id;
pub use media::{Attachment, Blob, Media, MediaKind, Source};
pub use message::{
    Contact, Form, Location, Message, MessageKind, Order, OrderItem, Part, Poll, Quote, Referral,
    Tap,
};
pub use text::{Span, Style, Text};
pub use time::Timestamp;
pub use transcript::{Author, Entry, Inbound, Outbound, Said, Status};
pub use transport::{Account, Command, Envelope, Presence, Purpose, Sent, Transport};

/// What the methods of this crate's traits return, so that the traits work behind `dyn`.
pub type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Keeps defaults out of stored records.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
