//! The Messenger and Instagram transports for botmesh.
//!
//! ```
//! use botmesh_messenger::{App, Instagram, Messenger};
//!
//! # fn main() -> Result<(), botmesh_messenger::ConfigError> {
//! # let (secret, verify_token, page_token) = ("secret", "verify", "token");
//! let app = App::new(secret, verify_token)?;
//! let messenger = Messenger::new(app.clone(), "1001", page_token)?;
//! let instagram = Instagram::through_page(app, "17841400000000001", page_token)?;
//! # Ok(())
//! # }
//! ```
//!
//! Give either or both to the bot's builder, or let `from_env` read the settings. [`Native`] builds
//! the messages that only these platforms have. [`Decoder`] turns a captured webhook body into events
//! with no bot or network.

mod address;
mod calls;
mod decode;
mod errors;
mod instagram;
mod limits;
mod messaging;
mod messenger;
mod native;
mod platform;
mod send;

pub use botmesh_graph::{App, Decoded, Request};
pub use botmesh_spi::{config::ConfigError, lenient::Unreadable};

pub use crate::{
    calls::UserProfile,
    decode::Decoder,
    instagram::{Instagram, OnInstagram},
    messaging::Messaging,
    messenger::{Messenger, OnMessenger},
    native::Native,
};
