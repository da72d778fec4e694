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
//! A transport needs four methods. This one only sends, and receives by adding
//! [`receive`](Transport::receive) or [`serve`](Transport::serve), which give events to
//! [`Host::admit`]:
//!
//! ```
//! use std::sync::Arc;
//!
//! use botmesh_spi::{
//!     Account, BoxFuture, Capabilities, Command, Envelope, Host, Sent, Transport, TransportError,
//! };
//!
//! struct Printer;
//!
//! impl Transport for Printer {
//!     fn name(&self) -> &str {
//!         "printer"
//!     }
//!
//!     // Plain text alone, so the engine makes buttons a numbered menu.
//!     fn capabilities(&self) -> Capabilities {
//!         Capabilities::default()
//!     }
//!
//!     fn start<'a>(
//!         &'a self,
//!         _: &'a Arc<dyn Host>,
//!         _: &'a [Command],
//!     ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
//!         Box::pin(async { Ok(vec![Account::new("bot")]) })
//!     }
//!
//!     fn send<'a>(
//!         &'a self,
//!         _: &'a Arc<dyn Host>,
//!         envelope: Envelope<'a>,
//!     ) -> BoxFuture<'a, Result<Sent, TransportError>> {
//!         Box::pin(async move {
//!             let text = envelope.content.text().map_or("", |text| &text.plain);
//!             println!("to {}: {text}", envelope.chat);
//!             Ok(Sent::default())
//!         })
//!     }
//! }
//! ```
//!
//! The shortest way to a store is [`Kv`](store::Kv). `botmesh-testing` has suites that check a
//! transport or a store against what these pages ask of it.
//!
//! Most structs and enums are `#[non_exhaustive]` so that they can grow: make one with its
//! constructor or `Default`, then set its fields. The `Debug` output of a message never shows its text.

mod capabilities;
pub mod config;
mod content;
mod duration;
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
pub use duration::{DurationError, IntoDuration, parse_duration};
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
