//! Tests a botmesh bot with no network and no real waiting.
//!
//! ```
//! use botmesh_core::prelude::*;
//! use botmesh_testing::TestBot;
//!
//! # #[tokio::main(flavor = "current_thread", start_paused = true)]
//! # async fn main() {
//! // In a `#[tokio::test(start_paused = true)]`:
//! let echo = async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?);
//! let test = TestBot::start(Bot::builder(MemoryStore::new()).on_message(echo)).await;
//! let customer = test.user("customer");
//!
//! customer.say("cancel").await;
//! customer.expect_silence("1999ms").await;
//! customer.say("order 48812").await;
//! customer.expect("cancel\norder 48812").await;
//! # }
//! ```
//!
//! [`Golden`] keeps a conversation in a text file and replays it. [`Chaos`] makes a transport or a
//! store unreliable, and [`crash_everywhere`] kills a bot at each of its writes and sends.
//!
//! [`transport_conformance!`], [`store_conformance!`] and [`coordinator_conformance!`] check a
//! transport, a store and a coordinator against the contract of `botmesh-spi`.
//! [`MemoryCoordinator`] runs several replicas in one test.

mod chaos;
pub mod coordinator;
mod crash;
mod history;
mod memory_coordinator;
mod memory_kv;
mod mock;
mod peer;
mod script;
pub mod store;
mod tapped_host;
mod test_bot;
mod transcript;
pub mod transport;

pub use chaos::{Chaos, Fault};
pub use crash::{Crash, CrashReport, Repeat, crash_everywhere};
pub use memory_coordinator::MemoryCoordinator;
pub use memory_kv::MemoryKv;
pub use mock::{Delivered, MockTransport, Shown};
pub use peer::Peer;
pub use test_bot::TestBot;
pub use transcript::{Golden, ParseError, Transcript};
