//! The WhatsApp Cloud API transport for botmesh.
//!
//! ```
//! use botmesh_meta::{App, WhatsApp};
//!
//! # fn main() -> Result<(), botmesh_meta::ConfigError> {
//! # let (app_secret, verify_token, token) = ("secret", "verify", "token");
//! let whatsapp = WhatsApp::new(App::new(app_secret, verify_token)?, "106540352242922", token)?;
//! # Ok(())
//! # }
//! ```
//!
//! Give it to the bot's builder, or use [`WhatsApp::from_env`]. [`Component`] fills in a template, and
//! [`FlowMessage`], [`Carousel`], [`LocationRequest`] and [`ContactRequest`] are messages that only
//! WhatsApp has. [`Decoder`] turns a captured webhook into events with no bot or network.

mod address;
mod component;
mod decode;
mod errors;
mod files;
mod limits;
mod markup;
mod native;
mod send;
mod transport;
mod whatsapp;

pub use botmesh_graph::{App, Decoded, Request};
pub use botmesh_spi::{config::ConfigError, lenient::Unreadable};

pub use crate::{
    component::Component,
    decode::Decoder,
    native::{Carousel, ContactRequest, FlowMessage, LocationRequest},
    whatsapp::WhatsApp,
};
