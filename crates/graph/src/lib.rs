//! What the transports for WhatsApp, Messenger and Instagram share: the webhook of a Meta [`App`], and a
//! client for the [`Graph`] API that classes its errors by a [`Product`]'s table.
//!
//! Applications use `botmesh-meta` and `botmesh-messenger`, which re-export what they need from here.

mod app;
mod client;
mod decoded;
mod download;
mod failure;
mod request;
mod webhook;
pub mod wire;

pub use app::App;
pub use client::{Graph, Product};
pub use decoded::Decoded;
pub use failure::{Failure, GraphError, KnownError};
pub use request::{Request, Upload};
pub use webhook::Webhook;
