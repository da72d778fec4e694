//! The Discord transport for botmesh.
//!
//! ```
//! use botmesh_discord::Discord;
//!
//! # let token = "token";
//! let discord = Discord::new(token);
//! ```
//!
//! Give it to the bot's builder, or use [`Discord::from_env`]. It needs no public address: events
//! come over Discord's gateway. [`Decoder`] turns a captured frame into events with no bot or
//! network.

mod address;
mod api;
mod commands;
mod config;
mod decode;
mod discord;
mod download;
mod gateway;
mod interactions;
mod limits;
mod markup;
mod notes;
mod send;
mod session;
mod setup;

pub use botmesh_spi::{config::ConfigError, lenient::Unreadable};

pub use crate::{
    config::Pings,
    decode::{Decoded, Decoder, Interaction},
    discord::Discord,
};
