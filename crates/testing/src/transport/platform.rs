//! What a transport's author tells the suite about their fake platform.

use std::fmt::Debug;

use botmesh_spi::{Transport, web::Request};

use super::{Samples, Server};

/// A fake platform with one user, who has a direct chat with the bot.
///
/// The limits that a transport declares are checked by sending to this fake, so it has to refuse
/// what the real platform refuses.
///
/// ```
/// use botmesh_testing::transport::{Arrival, Fault, Platform, Server};
/// # #[derive(Debug)] struct Pigeon;
/// # impl Pigeon { fn new(_: &str, _: &str, _: &str) -> Self { Self } }
/// # use {botmesh_spi::*, std::sync::Arc};
/// # impl Transport for Pigeon {
/// #     fn name(&self) -> &str { "pigeon" }
/// #     fn capabilities(&self) -> Capabilities { Capabilities::default() }
/// #     fn start<'a>(&'a self, _: &'a Arc<dyn Host>, _: &'a [Command])
/// #         -> BoxFuture<'a, Result<Vec<Account>, TransportError>> { unreachable!() }
/// #     fn send<'a>(&'a self, _: &'a Arc<dyn Host>, _: Envelope<'a>)
/// #         -> BoxFuture<'a, Result<Sent, TransportError>> { unreachable!() }
/// # }
/// # struct FakePigeon { url: String }
/// # impl FakePigeon {
/// #     async fn start() -> Self { unreachable!() }
/// #     fn signed_post(&self, _: &str) -> web::Request { unreachable!() }
/// #     fn delivered(&self) -> Vec<String> { unreachable!() }
/// #     fn fail_next(&self, _: u16) {}
/// # }
///
/// impl Platform for FakePigeon {
///     type Transport = Pigeon;
///
///     fn transport(&self) -> Pigeon {
///         Pigeon::new(&self.url, "the-token", "the-signing-key")
///     }
///
///     fn secrets(&self) -> Vec<String> {
///         vec!["the-token".into(), "the-signing-key".into()]
///     }
///
///     async fn say(&mut self, text: &str, _: &Server) -> Arrival {
///         Arrival::webhook(self.signed_post(text))
///     }
///
///     async fn received(&mut self, _: &Server) -> Vec<String> {
///         self.delivered()
///     }
///
///     async fn arrange(&mut self, fault: Fault) -> bool {
///         match fault {
///             Fault::RateLimit => self.fail_next(429),
///             Fault::ServerError => self.fail_next(500),
///             Fault::BadToken => self.fail_next(401),
///             _ => return false,
///         }
///         true
///     }
/// }
///
/// mod conformance {
///     botmesh_testing::transport_conformance!(super::FakePigeon::start().await);
/// }
/// # fn main() {}
/// ```
#[expect(async_fn_in_trait, reason = "a check runs on one thread, so nothing has to be `Send`")]
pub trait Platform {
    /// The transport under test.
    type Transport: Transport + Debug;

    /// A new transport that points at this fake, as a new process would make it.
    fn transport(&self) -> Self::Transport;

    /// The tokens and keys that must never be shown. Of one that can be encoded in a URL, give a
    /// part that stays the same. This is asked for last, so it can list those issued on the way.
    fn secrets(&self) -> Vec<String>;

    /// Has the user write a new message, dated now. `server` is for a platform that has to call the
    /// transport first, as to sign the user in.
    async fn say(&mut self, text: &str, server: &Server) -> Arrival;

    /// Pushes the newest message again, as the platform would if it had not been acknowledged.
    /// A webhook leaves this out: the suite repeats the request.
    async fn push_again(&mut self) {
        panic!("`Platform::say` gave `Arrival::pushed()`, so implement `Platform::push_again` too");
    }

    /// The text messages that the user has been sent, oldest first, as their app shows them: with
    /// any escapes read. Other content may be listed by its text, or left out.
    async fn received(&mut self, server: &Server) -> Vec<String>;

    /// Makes the next send of a text fail in this way, or returns `false` if the platform has no
    /// such fault. Only the next may fail, so that a hidden retry shows. [`Fault::Blocked`] and
    /// [`Fault::BadToken`] may last.
    async fn arrange(&mut self, fault: Fault) -> bool;

    /// Content that this platform accepts, where the defaults will not do.
    fn samples(&self) -> Samples {
        Samples::default()
    }
}

/// How a user's message gets to the transport.
#[derive(Clone, Debug)]
pub struct Arrival(pub(super) Option<Request>);

impl Arrival {
    /// In this request, which the suite passes to [`Transport::serve`]. Its credentials are in its
    /// headers or its query.
    pub fn webhook(request: Request) -> Self {
        Self(Some(request))
    }

    /// The fake has put it where [`Transport::receive`] reads, or will once that connects.
    pub fn pushed() -> Self {
        Self(None)
    }
}

/// A way in which a send goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The platform says to slow down.
    RateLimit,
    /// The platform fails, and has not delivered the message.
    ServerError,
    /// The message is delivered, and the connection closes in place of the answer.
    LostAnswer,
    /// The user has blocked the bot.
    Blocked,
    /// The token has been revoked.
    BadToken,
}
