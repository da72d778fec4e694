//! What the providers share: one JSON request, answered by server-sent events.

use std::{error::Error, fmt, sync::Arc, time::Duration};

use botmesh_core::Failure;
use futures_util::{StreamExt as _, TryFutureExt as _, TryStreamExt as _, stream};
use http_body_util::{BodyExt as _, LengthLimitError, Limited};
use reqwest::{
    Body, Client, Response, Url,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
    redirect::Policy,
};
use secrecy::{ExposeSecret as _, SecretString};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sse_stream::SseStream;

use super::fault;
use crate::{
    ConfigError, ErrorKind, ModelError,
    model::{Answer, Chunk},
};

/// The events around a token take some 300 bytes, so this holds about 50,000 tokens.
const MAX_STREAM: usize = 16 << 20;
const MAX_ERROR_BODY: usize = 64 << 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the end of a body is waited for after its last event, so that the connection is reused.
const LINGER: Duration = Duration::from_millis(50);

/// Reads one response's events.
pub(super) trait Decoder: Default + Send + 'static {
    fn event(&mut self, data: &str, out: &mut Vec<Chunk>) -> Result<Flow, Trouble>;

    /// Whether the answer is whole if the stream ends here.
    fn is_whole(&self) -> bool;

    /// Gives what had to wait for the end.
    fn finish(self, out: &mut Vec<Chunk>);
}

#[derive(PartialEq)]
pub(super) enum Flow {
    More,
    Done,
}

pub(super) enum Trouble {
    /// The server sent an error in place of the rest.
    Reported,
    Found(ModelError),
}

impl From<ModelError> for Trouble {
    fn from(error: ModelError) -> Self {
        Self::Found(error)
    }
}

/// serde's own message can quote the event, so it is no part of the summary.
pub(super) fn parse<T: DeserializeOwned>(data: &str) -> Result<T, ModelError> {
    serde_json::from_str(data).map_err(|error| {
        ModelError::unusable("an event cannot be read").with_detail(error.to_string())
    })
}

#[derive(Clone)]
pub(super) struct Endpoint {
    http: Client,
    url: Url,
    key: Option<Arc<SecretString>>,
    /// The application's own fields for each request.
    pub(super) options: Map<String, Value>,
}

impl Endpoint {
    pub(super) fn new(base: &str, path: &[&str]) -> Result<Self, ConfigError> {
        // A redirect would take the chat, and a key in a header of the provider's own, elsewhere.
        let http = (Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT))
            .user_agent(concat!("botmesh/", env!("CARGO_PKG_VERSION")))
            .build()
            .expect("a client with built-in roots has nothing to load");
        Ok(Self { http, url: join(base, path)?, key: None, options: Map::new() })
    }

    pub(super) fn at(self, base: &str, path: &[&str]) -> Result<Self, ConfigError> {
        Ok(Self { url: join(base, path)?, ..self })
    }

    pub(super) fn with_key(self, key: String) -> Result<Self, ConfigError> {
        let given = SecretString::from(key);
        let key = given.expose_secret().trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let expected = "ASCII with no spaces, and not empty";
            return Err(ConfigError::Invalid { setting: "the model's key", expected });
        }
        Ok(Self { key: Some(Arc::new(key.into())), ..self })
    }

    /// The header with the key, if there is one.
    pub(super) fn credentials(&self, header: HeaderName, prefix: &str) -> HeaderMap {
        let header = |key: &Arc<SecretString>| {
            let mut value = HeaderValue::try_from(format!("{prefix}{}", key.expose_secret()))
                .expect("the key has been checked");
            value.set_sensitive(true);
            (header, value)
        };
        self.key.as_ref().map(header).into_iter().collect()
    }

    /// Nothing is sent until the answer is polled, and dropping it closes the connection.
    pub(super) fn post<D: Decoder>(&self, headers: HeaderMap, mut body: Value) -> Answer {
        merge(&mut body, &self.options);
        let request = (self.http.post(self.url.clone()).headers(headers))
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "text/event-stream")
            .body(body.to_string());
        let key = self.key.clone();
        let answer = async move {
            let response = request.send().await.map_err(|error| broken(error.without_url()))?;
            Ok(decode::<D>(events(response, key.as_deref()).await?, key))
        };
        Box::pin(answer.try_flatten_stream())
    }
}

fn join(base: &str, path: &[&str]) -> Result<Url, ConfigError> {
    let expected = "one that starts with http:// or https://";
    let invalid = ConfigError::Invalid { setting: "the model's URL", expected };
    let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
    let mut url = Url::parse(base.trim()).ok().filter(is_web).ok_or(invalid.clone())?;
    url.path_segments_mut().map_err(|()| invalid)?.pop_if_empty().extend(path);
    Ok(url)
}

/// A JSON merge patch: objects are merged, and `null` removes a field.
fn merge(body: &mut Value, options: &Map<String, Value>) {
    let Value::Object(fields) = body else { return };
    for (name, option) in options {
        match (fields.get_mut(name), option) {
            (Some(field @ Value::Object(_)), Value::Object(inner)) => merge(field, inner),
            (_, Value::Null) => _ = fields.remove(name),
            _ => _ = fields.insert(name.clone(), option.clone()),
        }
    }
}

type Events = stream::BoxStream<'static, Result<Option<String>, ModelError>>;

async fn events(response: Response, key: Option<&SecretString>) -> Result<Events, ModelError> {
    let (status, headers) = (response.status(), response.headers().clone());
    if !status.is_success() {
        let body = Limited::new(Body::from(response), MAX_ERROR_BODY).collect().await;
        let body = body.map(|body| body.to_bytes()).unwrap_or_default();
        return Err(fault::of_response(status, &headers, &body, key));
    }
    let is_events = |kind: &HeaderValue| kind.as_bytes().starts_with(b"text/event-stream");
    if !headers.get(CONTENT_TYPE).is_some_and(is_events) {
        return Err(ModelError::unusable("it is not a stream of events: check the URL"));
    }
    let body = Limited::new(Body::from(response), MAX_STREAM).map_err(|error| match error
        .downcast::<reqwest::Error>(
    ) {
        Ok(error) => broken(error.without_url()),
        Err(error) if error.is::<LengthLimitError>() => ModelError::unusable("it is over 16 MiB"),
        Err(error) => broken(error),
    });
    let unwrap = |error: sse_stream::Error| {
        let ours = error.source().and_then(|cause| cause.downcast_ref::<ModelError>());
        ours.cloned().unwrap_or_else(|| ModelError::unusable("its events are malformed"))
    };
    Ok(SseStream::new(body).map_ok(|event| event.data).map_err(unwrap).boxed())
}

fn decode<D: Decoder>(events: Events, key: Option<Arc<SecretString>>) -> Answer {
    let start = Some((events, D::default(), key));
    let batches = stream::try_unfold(start, async |state| {
        let Some((mut events, mut decoder, key)) = state else { return Ok(None) };
        let mut chunks = vec![Chunk::Working];
        let flow = match events.try_next().await? {
            Some(Some(data)) if !data.trim().is_empty() => {
                decoder.event(&data, &mut chunks).map_err(|trouble| match trouble {
                    Trouble::Reported => fault::of_event(&data, key.as_deref()),
                    Trouble::Found(error) => error,
                })?
            }
            Some(_) => Flow::More,
            None if decoder.is_whole() => Flow::Done,
            None => return Err(ModelError::new(ErrorKind::Unavailable, "its answer broke off")),
        };
        if flow == Flow::More {
            return Ok(Some((chunks, Some((events, decoder, key)))));
        }
        _ = tokio::time::timeout(LINGER, events.next()).await;
        decoder.finish(&mut chunks);
        Ok(Some((chunks, None)))
    });
    Box::pin(batches.map_ok(|chunks| stream::iter(chunks).map(Ok)).try_flatten())
}

fn broken(error: impl Into<Failure>) -> ModelError {
    ModelError::new(ErrorKind::Unavailable, error.into().to_string())
}

/// The rest of a URL can hold a password or a token.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url.origin().ascii_serialization())
    }
}
