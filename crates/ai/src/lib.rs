//! A language model behind a botmesh bot, which answers whole turns and changes nothing unasked.
//!
//! ```no_run
//! use botmesh_ai::{Assistant, OpenAi, WithAssistant};
//! use botmesh_core::prelude::*;
//!
//! # async fn serve(store: impl Store, transport: impl Transport) -> Outcome {
//! let model = OpenAi::compatible("http://localhost:11434/v1", "llama3.2")?;
//! Bot::builder(store)
//!     .transport(transport)
//!     .assistant(Assistant::new(model).instructions("You answer for a lamp shop. Be brief."))
//!     .run()
//!     .await?;
//! # Ok(()) }
//! ```
//!
//! An [`Assistant`] answers turns, and may have [`Tool`]s. [`Ai`] holds the limits under which a
//! model is called, and [extracts](Ai::extract) a Rust value from a turn in any plan. [`OpenAi`] and
//! [`Anthropic`] are the clients, and [`model`] has what it takes to write another.

mod ai;
mod allowance;
mod assistant;
mod error;
mod exchange;
mod extract;
mod history;
mod links;
mod metrics;
pub mod model;
mod providers;
mod quoting;
mod shape;
mod tool;

pub use ai::Ai;
pub use assistant::{Assistant, WithAssistant};
pub use botmesh_spi::config::ConfigError;
pub use error::{ErrorKind, ModelError};
pub use providers::{Anthropic, OpenAi};
pub use tool::{Change, Mistake, Tool};
