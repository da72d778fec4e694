//! The Telegram transport for botmesh.
//!
//! ```
//! use botmesh_telegram::{Telegram, Webhook};
//!
//! # fn main() -> Result<(), botmesh_telegram::ConfigError> {
//! # let (token, secret) = ("1:token", "secret");
//! let polling = Telegram::new(token);
//!
//! let webhook = Webhook::new(secret)?.public_url("https://bot.example.com")?;
//! let called = Telegram::new(token).webhook(webhook);
//! # Ok(())
//! # }
//! ```
//!
//! Give either to the bot's builder, or let [`Telegram::from_env`] choose. [`Decoder`] turns a
//! captured update into events with no bot or network.

mod address;
mod api;
mod client;
mod config;
mod decode;
mod download;
mod limits;
mod polling;
mod send;
mod session;
mod setup;
mod telegram;
mod webhook;

pub use botmesh_spi::{config::ConfigError, lenient::Unreadable};
/// The crate of the methods and types that a [`Client`] has.
pub use teloxide_core;

pub use crate::{
    client::Client,
    decode::{Decoded, Decoder, Vote},
    telegram::Telegram,
    webhook::Webhook,
};
