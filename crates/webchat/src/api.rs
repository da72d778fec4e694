//! The endpoints that the page calls.

use std::sync::Arc;

use botmesh_spi::{
    Blob, EventKind, Host, Note, Refusal, TransportError,
    web::{self, Request, Response},
};
use http::{HeaderName, HeaderValue, StatusCode, header};
use serde::{Deserialize, Serialize};

use crate::{
    allowance::{Allowance, Exhausted},
    images::Album,
    inbound, origin,
    rejection::Rejection,
    site::Site,
    stream::{self, Audience},
    view::Page,
    visitor::{Tokens, Visitor},
};

type Answer = Result<Response, Rejection>;

/// A web chat that has started.
pub(crate) struct Api {
    pub(crate) site: Site,
    pub(crate) tokens: Tokens,
    pub(crate) audience: Arc<Audience>,
    pub(crate) texts: Allowance,
    pub(crate) images: Allowance,
}

impl Api {
    /// Answers a request for `path`, which is relative to the chat's own.
    pub(crate) async fn serve(
        &self,
        host: &Arc<dyn Host>,
        path: &str,
        request: &Request,
    ) -> Answer {
        let Some(endpoint) = path.strip_prefix("/api/") else {
            return self.site.serve(path, request);
        };
        origin::check(request)?;
        let call = || -> Result<_, Rejection> {
            Ok(Call { host, request, visitor: self.tokens.authenticate(request.headers())? })
        };
        match (request.method().as_str(), &endpoint.split('/').collect::<Vec<_>>()[..]) {
            ("POST", ["visitors"]) => {
                Ok(json(&serde_json::json!({ "token": self.tokens.issue()? })))
            }
            ("GET", ["history"]) => call()?.history().await,
            ("GET", ["events"]) => call()?.follow(&self.audience).await,
            ("POST", ["events"]) => call()?.post(&self.texts).await,
            ("POST", ["images"]) => call()?.upload(&self.images).await,
            ("GET", ["images", id]) => call()?.image(id).await,
            (_, ["visitors" | "images"]) => Err(Rejection::Method("POST")),
            (_, ["history"] | ["images", _]) => Err(Rejection::Method("GET")),
            (_, ["events"]) => Err(Rejection::Method("GET, POST")),
            _ => Err(Rejection::NotFound),
        }
    }
}

/// A request from a known visitor. No endpoint takes a chat's id: it is always the visitor's own.
struct Call<'a> {
    host: &'a Arc<dyn Host>,
    request: &'a Request,
    visitor: Visitor,
}

#[derive(Deserialize)]
struct Query {
    before: Option<u64>,
    #[serde(default)]
    after: u64,
    #[serde(default)]
    id: String,
}

impl Call<'_> {
    async fn history(self) -> Answer {
        let Visitor { account, id } = &self.visitor;
        let rows = self.host.history(account, id, self.query()?.before, Page::ROWS).await?;
        Ok(json(&Page::of(&rows)))
    }

    async fn follow(self, audience: &Arc<Audience>) -> Answer {
        let Visitor { account, id } = &self.visitor;
        let after = self.query()?.after;
        let seat = audience.join(id)?;
        let newest = self.host.history(account, id, None, 1).await?.last().map_or(0, |row| row.seq);
        if after > newest {
            // The chat was erased, or lived in memory. Waiting would skip its new rows.
            return Err(Rejection::CursorAhead);
        }
        let mut response =
            Response::new(stream::open(Arc::clone(self.host), self.visitor, seat, after));
        response.headers_mut().extend([
            (header::CONTENT_TYPE, HeaderValue::from_static("text/event-stream")),
            // These two keep proxies from holding events back to compress or buffer them.
            (header::CACHE_CONTROL, HeaderValue::from_static("no-store, no-transform")),
            (HeaderName::from_static("x-accel-buffering"), HeaderValue::from_static("no")),
        ]);
        Ok(response)
    }

    async fn post(self, allowance: &Allowance) -> Answer {
        let kind = inbound::decode(self.request.body())?;
        if !matches!(kind, EventKind::Message(_)) {
            return self.admit(kind, Vec::new()).await;
        }
        self.within(allowance, Rejection::TooMuchText, self.admit(kind, Vec::new())).await
    }

    async fn upload(self, allowance: &Allowance) -> Answer {
        let message = inbound::message(&self.query()?.id, String::new())?;
        let image = inbound::image(self.request.body().clone())?;
        let file = image.id();
        let note = (Note::name_of_file(&file), Blob(image.bytes.clone()));
        let kind = EventKind::Message(message.with(inbound::attachment(file, &image)));
        self.within(allowance, Rejection::TooManyImages, self.admit(kind, vec![note])).await
    }

    /// Stores the request's body, if the allowance has room for it.
    async fn within(
        &self,
        allowance: &Allowance,
        otherwise: Rejection,
        store: impl Future<Output = Answer>,
    ) -> Answer {
        let (visitor, bytes) = (&self.visitor.id, self.request.body().len());
        if let Err(exhausted) = allowance.spend(visitor, bytes) {
            if exhausted == (Exhausted::Whole { is_news: true }) {
                let detail =
                    format!("visitors have used up `bytes_per_hour`, and are told: {otherwise}");
                self.host.report(TransportError::permanent(Refusal::Quota, detail));
            }
            return Err(otherwise);
        }
        store.await.inspect_err(|_| allowance.refund(visitor, bytes))
    }

    async fn image(self, id: &str) -> Answer {
        let image = self.album().load(id).await?.ok_or(Rejection::NotFound)?;
        let mut response = web::respond(StatusCode::OK, image.mime, image.bytes);
        response.headers_mut().extend([
            (header::CACHE_CONTROL, HeaderValue::from_static("private, max-age=86400")),
            (header::VARY, HeaderValue::from_static("authorization")),
        ]);
        Ok(response)
    }

    async fn admit(&self, kind: EventKind, notes: Vec<(String, Blob)>) -> Answer {
        let mut event = inbound::event(&self.visitor, self.request.headers(), kind);
        event.notes = notes;
        self.host.admit(vec![event]).await?;
        Ok(web::status(StatusCode::NO_CONTENT))
    }

    fn album(&self) -> Album<'_> {
        Album { host: &**self.host, account: &self.visitor.account, chat: &self.visitor.id }
    }

    fn query(&self) -> Result<Query, Rejection> {
        serde_urlencoded::from_str(self.request.uri().query().unwrap_or_default())
            .map_err(|_| Rejection::Malformed("`before` and `after` are sequence numbers"))
    }
}

/// Gives every response the strictest headers that it did not set for itself.
pub(crate) fn finish(answer: Answer) -> Response {
    let mut response = answer.unwrap_or_else(Rejection::into_response);
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn json(body: &impl Serialize) -> Response {
    let body = serde_json::to_vec(body).expect("views have only string keys");
    web::respond(StatusCode::OK, "application/json", body)
}
