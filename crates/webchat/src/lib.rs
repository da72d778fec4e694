//! A chat for your own website: a page, and a widget that any page can embed with one tag.
//!
//! ```no_run
//! use botmesh_core::prelude::*;
//! use botmesh_webchat::WebChat;
//!
//! # async fn run() -> Outcome {
//! Bot::builder(MemoryStore::new())
//!     .transport(WebChat::new().title("Lamp shop").allow_origin("https://shop.example"))
//!     .when("hi", async |ctx: Ctx| Ok(ctx.reply("Hello!").await?))
//!     .run()
//!     .await?;
//! # Ok(())
//! # }
//! ```
//!
//! The bot now serves the page at `/chat`, and `https://shop.example` can show the widget:
//!
//! ```html
//! <script src="https://bot.example/chat/widget.js" async></script>
//! ```
//!
//! There is no platform behind this transport, so the bot's transcript is the delivery. A browser
//! reads its chat's rows from the store and then follows them as server-sent events, resuming from
//! the last row that it saw.

mod allowance;
mod api;
mod images;
mod inbound;
mod limits;
mod origin;
mod outbound;
mod rejection;
mod rich_text;
mod settings;
mod site;
mod stream;
mod transport;
mod view;
mod visitor;

pub use transport::WebChat;
