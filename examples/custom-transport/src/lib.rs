//! A transport for LINE's Messaging API, written against `botmesh-spi` alone.

use std::{sync::Arc, time::Duration};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use botmesh_spi::{
    Account, BoxFuture, Capabilities, Chat, ChatKind, Command, Content, Envelope, ErrorClass,
    Event, EventKind, Host, Message, Part, Rate, Refusal, Sender, Sent, Timestamp, Transport,
    TransportError, lenient,
    web::{self, Request, Response, Route},
};
use hmac::{Hmac, KeyInit as _, Mac as _};
use reqwest::{Client, RequestBuilder, StatusCode};
use secrecy::{ExposeSecret as _, SecretString};
use serde_json::{Value, json};
use sha2::Sha256;
use uuid::Uuid;

type Answer<'a, T> = BoxFuture<'a, Result<T, TransportError>>;

/// One LINE Official Account. Its webhook is `/webhooks/line`.
#[derive(Debug)]
pub struct Line {
    http: Client,
    api: String,
    token: SecretString,
    secret: SecretString,
}

impl Line {
    /// From the channel's access token and its secret.
    pub fn new(token: &str, secret: &str) -> Self {
        let (token, secret) = (token.trim().into(), secret.trim().into());
        Self { http: Client::new(), api: "https://api.line.me".into(), token, secret }
    }

    /// Calls another server, such as a fake.
    #[must_use]
    pub fn api_url(self, url: &str) -> Self {
        Self { api: url.trim_end_matches('/').into(), ..self }
    }

    /// Makes one attempt, and says what the engine should do if it fails.
    async fn call(&self, request: RequestBuilder) -> Result<Value, TransportError> {
        // Each send has a retry key, so one whose answer was lost is safe to repeat.
        let lost = |error| TransportError::new(ErrorClass::Retry, format!("LINE: {error}"));
        let request = request.bearer_auth(self.token.expose_secret());
        let response = request.timeout(Duration::from_secs(30)).send().await.map_err(lost)?;
        let status = response.status();
        let body = response.bytes().await.map_err(lost)?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let said = text(&body["message"]);
        let class = match status.as_u16() {
            // A conflict means that an earlier attempt was accepted.
            200 | 409 => return Ok(body),
            401 => ErrorClass::Unavailable,
            429 if said.contains("monthly limit") => ErrorClass::Permanent(Refusal::Quota),
            429 => ErrorClass::SlowDownAccount(Duration::from_secs(1)),
            400..500 => ErrorClass::Permanent(Refusal::Invalid),
            _ => ErrorClass::Retry,
        };
        Err(TransportError::new(class, format!("LINE answered {status}: {said}")))
    }

    fn is_authentic(&self, request: &Request) -> Option<()> {
        // Anyone could sign with an empty secret.
        let secret = Some(self.secret.expose_secret()).filter(|secret| !secret.is_empty())?;
        let signature = STANDARD.decode(request.headers().get("x-line-signature")?).ok()?;
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok()?;
        mac.chain_update(request.body()).verify_slice(&signature).ok()
    }

    async fn take_in(&self, host: &dyn Host, request: &Request) -> StatusCode {
        if self.is_authentic(request).is_none() {
            return StatusCode::UNAUTHORIZED;
        }
        let body: Value = match lenient::read(&lenient::text(request.body())) {
            Ok(body) => body,
            Err(why) => {
                // Sending it again would not make it readable.
                host.report(TransportError::permanent(Refusal::Invalid, why.to_string()));
                return StatusCode::OK;
            }
        };
        let events = body["events"].as_array().into_iter().flatten();
        let events = events.filter_map(|event| decode(text(&body["destination"]), event));
        match host.admit(events.collect()).await {
            Ok(()) => StatusCode::OK,
            Err(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl Transport for Line {
    fn name(&self) -> &str {
        "line"
    }

    /// The engine splits longer texts, and turns buttons into numbered menus.
    fn capabilities(&self) -> Capabilities {
        let mut can = Capabilities::default();
        can.text = 5000;
        can.rates.account = Some(Rate::new(Duration::from_millis(1), 100));
        can
    }

    fn start<'a>(&'a self, _: &'a Arc<dyn Host>, _: &'a [Command]) -> Answer<'a, Vec<Account>> {
        Box::pin(async {
            let bot = self.call(self.http.get(format!("{}/v2/bot/info", self.api))).await?;
            Ok(vec![Account::new(text(&bot["userId"]))])
        })
    }

    fn routes(&self) -> Vec<Route> {
        vec![Route::Exact("/webhooks/line".into())]
    }

    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        Box::pin(async move { web::status(self.take_in(&**host, &request).await) })
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        kind_of(chat)
    }

    fn send<'a>(&'a self, _: &'a Arc<dyn Host>, envelope: Envelope<'a>) -> Answer<'a, Sent> {
        Box::pin(async move {
            let Content::Text(words) = envelope.content else {
                return Err(TransportError::permanent(Refusal::Unsupported, "only text is sent"));
            };
            let messages = [json!({ "type": "text", "text": words.plain })];
            let push = (self.http.post(format!("{}/v2/bot/message/push", self.api)))
                .header("x-line-retry-key", Uuid::from_u128(envelope.idempotency_key).to_string())
                .json(&json!({ "to": envelope.chat, "messages": messages }));
            Ok(Sent::new(text(&self.call(push).await?["sentMessages"][0]["id"])))
        })
    }
}

/// A message as an event. LINE's other events are ignored.
fn decode(account: &str, event: &Value) -> Option<Event> {
    let (source, wire) = (&event["source"], &event["message"]);
    let chat = ["groupId", "roomId", "userId"].iter().find_map(|id| source[id].as_str())?;
    let mut message = Message::new(wire["id"].as_str()?, text(&wire["text"]));
    message.sent_at = event["timestamp"].as_i64().map(Timestamp::from_millis);
    let mut mentioned = wire["mention"]["mentionees"].as_array().into_iter().flatten();
    message.mentions_bot = mentioned.any(|it| it["isSelf"] == true);
    if wire["type"] != "text" {
        message.parts.push(Part::Unknown(text(&wire["type"]).into()));
    }
    // In a group, LINE does not always say who wrote.
    let sender = Sender::new(source["userId"].as_str().unwrap_or(chat));
    let chat = Chat::new(chat, kind_of(chat));
    let mut decoded = Event::new(account.into(), chat, Some(sender), EventKind::Message(message));
    decoded.standby = event["mode"] == "standby";
    Some(decoded)
}

/// A user's id begins with `U`, and a group's or a room's with `C` or `R`.
fn kind_of(chat: &str) -> ChatKind {
    if chat.starts_with('U') { ChatKind::Direct } else { ChatKind::Group }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
