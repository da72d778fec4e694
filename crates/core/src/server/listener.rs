//! The bot's own listening sockets.
//!
//! This drives hyper itself because `axum::serve` puts no limit on how long a client may take over
//! its headers, and cannot close the connections that it has accepted.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use botmesh_spi::web::Response;
use futures_util::FutureExt as _;
use http::Request;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{net::TcpListener, task::JoinSet};

use super::{answer, probes};
use crate::{Bot, Error};

/// This also closes idle connections, so it is longer than the minute for which proxies reuse one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);

#[derive(Default)]
pub(crate) struct Server(JoinSet<()>);

impl Server {
    pub(crate) async fn bind(address: &str) -> Result<(TcpListener, SocketAddr), Error> {
        let listener = TcpListener::bind(address.trim()).await;
        listener
            .and_then(|listener| listener.local_addr().map(|bound| (listener, bound)))
            .map_err(|error| Error::Listen { address: address.to_owned(), error })
    }

    pub(crate) fn serve_bot(&mut self, listener: TcpListener, bot: Bot) {
        self.0.spawn(serve(listener, bot, answer));
    }

    pub(crate) fn serve_metrics(&mut self, listener: TcpListener, bot: Bot) {
        self.0.spawn(serve(listener, bot, probes::answer));
    }

    /// Closes the sockets and every connection.
    pub(crate) async fn close(mut self) {
        self.0.shutdown().await;
    }
}

async fn serve<Fut: Future<Output = Response> + Send + 'static>(
    mut listener: TcpListener,
    bot: Bot,
    answer: impl Fn(Bot, Request<Incoming>) -> Fut + Copy + Send + 'static,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
    // Answers are small, and the kernel takes one buffer more quickly than a list of them.
    http.writev(false);
    let mut connections = JoinSet::new();
    loop {
        // This one rides out errors, such as running out of file descriptors.
        let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
        // Without this, a streamed event can wait for the peer's delayed acknowledgement.
        let _ = stream.set_nodelay(true);
        let bot = bot.clone();
        let service =
            service_fn(move |request| answer(bot.clone(), request).map(Ok::<_, Infallible>));
        connections.spawn(http.serve_connection(TokioIo::new(stream), service));
        while connections.try_join_next().is_some() {}
    }
}
