//! The way from Meta's post to the engine, and the answer that Meta gets.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use botmesh_spi::{
    Event, Host, HostError, Refusal, TransportError,
    lenient::{self, Unreadable},
    web::{self, Request, Response, Route},
};
use http::{Method, StatusCode};
use serde_json::Value;
use tokio::time::timeout;

use crate::{App, Decoded};

/// Meta waits five seconds for the answer.
const PATIENCE: Duration = Duration::from_secs(4);

/// The path that one product's events are posted to.
#[derive(Clone, Debug)]
pub struct Webhook {
    app: App,
    path: String,
    /// Anyone can post, so a wrong signature is logged only once.
    has_warned: Arc<AtomicBool>,
}

impl Webhook {
    /// A webhook at this path.
    pub fn new(app: App, path: &str) -> Self {
        Self { app, path: String::new(), has_warned: Arc::default() }.at(path)
    }

    /// The same at another path.
    #[must_use]
    pub fn at(self, path: &str) -> Self {
        Self { path: format!("/{}", path.trim().trim_start_matches('/')), ..self }
    }

    /// What the transport serves.
    pub fn routes(&self) -> Vec<Route> {
        vec![Route::Exact(self.path.clone())]
    }

    /// Answers a handshake, or checks a post's signature and has `admit` store what `decode` finds in it.
    pub async fn serve<Stored: Future<Output = Result<(), HostError>>>(
        &self,
        host: &dyn Host,
        request: Request,
        decode: impl FnOnce(&Value) -> Result<Vec<Decoded>, Unreadable>,
        admit: impl FnOnce(Vec<Event>) -> Stored,
    ) -> Response {
        match *request.method() {
            Method::GET => return self.app.shake_hands(request.uri().query().unwrap_or_default()),
            Method::POST if self.app.has_signed(&request) => {}
            Method::POST => {
                if !self.has_warned.swap(true, Relaxed) {
                    tracing::warn!(
                        path = self.path,
                        "a post has the wrong signature: if it was Meta's, check the app secret"
                    );
                }
                return web::status(StatusCode::UNAUTHORIZED);
            }
            _ => return web::status(StatusCode::METHOD_NOT_ALLOWED),
        }
        let decoded = lenient::read(&lenient::text(request.body())).and_then(|body| decode(&body));
        let unreadable = |why| {
            let detail = format!("a post to {} was dropped: {why}", self.path);
            vec![Decoded::Fault(TransportError::permanent(Refusal::Invalid, detail))]
        };
        let (mut events, mut announcements, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for item in decoded.unwrap_or_else(unreadable) {
            match item {
                Decoded::Event(event) => events.push(*event),
                Decoded::News { account, news } => announcements.push((account, news)),
                Decoded::Fault(fault) => faults.push(fault),
            }
        }
        let stored = timeout(PATIENCE, admit(events)).await.inspect_err(|_| {
            tracing::warn!(
                path = self.path,
                "a post was not stored in time, so Meta will repeat it"
            );
        });
        if stored != Ok(Ok(())) {
            return web::status(StatusCode::SERVICE_UNAVAILABLE);
        }
        // These are not deduplicated, so they wait until no retry is to come.
        announcements.into_iter().for_each(|(account, news)| host.announce(&account, news));
        faults.into_iter().for_each(|fault| host.report(fault));
        web::status(StatusCode::OK)
    }
}
