//! The bot's HTTP side: its transports' routes, health checks and metrics.

use std::{net::SocketAddr, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::Request,
    response::{IntoResponse, Response},
    routing::{any, get},
    serve::ListenerExt as _,
};
use botmesh_spi::{Transport, web::Route};
use http::{StatusCode, header};
use http_body_util::{BodyExt as _, LengthLimitError, Limited};
use tokio::{net::TcpListener, sync::oneshot, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::{Bot, BuildError, Error};

const OWN_PATHS: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

/// How long open connections get to finish once the bot has stopped.
const LINGER: Duration = Duration::from_secs(1);

/// Refuses routes that the router would panic on or that would hide each other.
pub(crate) fn check_routes<'a>(
    transports: impl Iterator<Item = &'a dyn Transport>,
) -> Result<(), BuildError> {
    let mut taken: Vec<String> = OWN_PATHS.map(String::from).into();
    for transport in transports {
        for path in transport.routes().iter().flat_map(patterns) {
            let literal = path.strip_suffix(ANY_BELOW).unwrap_or(&path);
            let problem = if !literal.starts_with('/') || literal.contains(['{', '}', '*', ':']) {
                "is not a path that starts with `/` and has none of `{}*:`"
            } else if taken.contains(&path) {
                "is served already: give each transport a path of its own"
            } else {
                taken.push(path);
                continue;
            };
            return Err(BuildError::option(transport.name(), format!("{literal:?} {problem}")));
        }
    }
    Ok(())
}

const ANY_BELOW: &str = "{*below}";

fn patterns(route: &Route) -> Vec<String> {
    match route {
        Route::Exact(path) => vec![path.clone()],
        Route::Tree(path) => {
            let path = path.trim_end_matches('/');
            let all = [path.to_owned(), format!("{path}/"), format!("{path}/{ANY_BELOW}")];
            all.into_iter().filter(|pattern| !pattern.is_empty()).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn router(bot: &Bot) -> Router {
    let ready = bot.clone();
    let mut router = Router::new().route("/healthz", get(async || "ok\n")).route(
        "/readyz",
        get(async move || match ready.is_ready().await {
            true => (StatusCode::OK, "ready\n"),
            false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
        }),
    );
    if bot.0.settings.serve_metrics {
        let bot = bot.clone();
        let format = [(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)];
        router = router.route("/metrics", get(async move || (format, bot.metrics())));
    }
    for (index, transport) in bot.0.transports.iter().enumerate() {
        for pattern in transport.routes().iter().flat_map(patterns) {
            let bot = bot.clone();
            router = router.route(&pattern, any(move |request| forward(bot, index, request)));
        }
    }
    router
}

async fn forward(bot: Bot, transport: usize, request: Request) -> Result<Response, StatusCode> {
    let settings = &bot.0.settings;
    let (parts, body) = request.into_parts();
    if axum::body::HttpBody::size_hint(&body).lower() > settings.max_body_bytes as u64 {
        return Err(StatusCode::PAYLOAD_TOO_LARGE);
    }
    let body =
        timeout(settings.body_timeout, Limited::new(body, settings.max_body_bytes).collect())
            .await
            .map_err(|_| StatusCode::REQUEST_TIMEOUT)?
            .map_err(|error| match error.is::<LengthLimitError>() {
                true => StatusCode::PAYLOAD_TOO_LARGE,
                false => StatusCode::BAD_REQUEST,
            })?;
    let engine = bot.engine().ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let channel = engine.channel(transport);
    let request = http::Request::from_parts(parts, body.to_bytes());
    Ok(channel.transport.serve(&channel.host, request).await.map(Body::new).into_response())
}

/// A listening socket, and the task that serves it.
pub(crate) struct Server {
    close: oneshot::Sender<()>,
    task: AbortOnDropHandle<()>,
}

impl Server {
    pub(crate) async fn bind(address: &str) -> Result<(TcpListener, SocketAddr), Error> {
        let listener = TcpListener::bind(address.trim()).await;
        listener
            .and_then(|listener| listener.local_addr().map(|bound| (listener, bound)))
            .map_err(|error| Error::Listen { address: address.to_owned(), error })
    }

    pub(crate) fn spawn(listener: TcpListener, router: Router) -> Self {
        let (close, closed) = oneshot::channel();
        // Without this, a streamed event can wait for the peer's delayed acknowledgement.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serve =
            axum::serve(listener, router).with_graceful_shutdown(async { drop(closed.await) });
        let task = tokio::spawn(async move { drop(serve.await) });
        Self { close, task: AbortOnDropHandle::new(task) }
    }

    pub(crate) async fn close(self) {
        drop(self.close);
        let _ = timeout(LINGER, self.task).await;
    }
}
