//! A WhatsApp transport for botmesh that links to a phone as WhatsApp Web does. It runs the Baileys
//! library in a Node process, which it installs and supervises.
//!
//! Baileys is unofficial, and **WhatsApp may ban an account that uses it**.
//!
//! ```
//! use botmesh_baileys_bridge::Baileys;
//!
//! # fn main() -> Result<(), botmesh_baileys_bridge::ConfigError> {
//! let by_qr_code = Baileys::new("my-bot");
//! let by_typed_code = Baileys::new("my-bot").pair_with_code("+1 (202) 555-0123")?;
//! # Ok(())
//! # }
//! ```
//!
//! Give one to the bot's builder. The login is kept in the bot's store, under that name.

mod address;
mod baileys;
mod bridge;
mod fetch;
mod install;
mod limits;
mod send;
mod sources;
mod terminal;
mod transport;

pub use botmesh_spi::config::ConfigError;

pub use crate::baileys::Baileys;
