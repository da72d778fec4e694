//! As much of LINE as the transport uses.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

use axum::{
    Router,
    body::Body,
    extract::State,
    response::{IntoResponse as _, Response},
    routing::{get, post},
};
use base64::{Engine as _, engine::general_purpose::STANDARD};
use botmesh_spi::web::Request;
use botmesh_testing::transport::{Arrival, Fault, Platform, Server};
use custom_transport::Line;
use hmac::{Hmac, KeyInit as _, Mac as _};
use http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub(crate) const USER: &str = "Ucustomer";
const BOT: &str = "Ubot";
const TOKEN: &str = "the-access-token";
const SECRET: &str = "the-channel-secret";

#[derive(Default)]
struct Service {
    /// To whom, and what.
    pushed: Vec<(String, String)>,
    retry_keys: HashSet<uuid::Uuid>,
    fault: Option<Fault>,
}

pub(crate) struct FakeLine {
    url: String,
    service: Arc<Mutex<Service>>,
    said: u32,
}

impl FakeLine {
    pub(crate) async fn start() -> Self {
        let service = Arc::<Mutex<Service>>::default();
        let router = Router::new()
            .route("/v2/bot/info", get(async || json!({ "userId": BOT }).to_string()))
            .route("/v2/bot/message/push", post(push))
            .with_state(service.clone());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { url, service, said: 0 }
    }

    pub(crate) fn pushed(&self) -> Vec<(String, String)> {
        self.service.lock().pushed.clone()
    }
}

async fn push(service: State<Arc<Mutex<Service>>>, headers: HeaderMap, body: String) -> Response {
    let (mut service, body) = (service.lock(), serde_json::from_str::<Value>(&body).unwrap());
    let (fault, text) = (service.fault.take(), body["messages"][0]["text"].as_str().unwrap());
    let key = headers["x-line-retry-key"].to_str().unwrap().parse().unwrap();
    let status = match fault {
        _ if headers["authorization"] != format!("Bearer {TOKEN}") => StatusCode::UNAUTHORIZED,
        Some(Fault::BadToken) => StatusCode::UNAUTHORIZED,
        Some(Fault::RateLimit) => StatusCode::TOO_MANY_REQUESTS,
        Some(Fault::ServerError) => StatusCode::INTERNAL_SERVER_ERROR,
        _ if !(1..=5000).contains(&text.encode_utf16().count()) => StatusCode::BAD_REQUEST,
        _ if !service.retry_keys.insert(key) => StatusCode::CONFLICT,
        _ => {
            service.pushed.push((body["to"].as_str().unwrap().into(), text.into()));
            StatusCode::OK
        }
    };
    if fault == Some(Fault::LostAnswer) {
        let cut = futures_util::stream::iter([Err::<String, _>(std::io::Error::other("cut off"))]);
        return Body::from_stream(cut).into_response();
    }
    let sent = json!({ "sentMessages": [{ "id": format!("push-{}", service.pushed.len()) }] });
    (status, sent.to_string()).into_response()
}

pub(crate) fn webhook(events: &[Value]) -> Request {
    let body = json!({ "destination": BOT, "events": events }).to_string();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(&body);
    let signature = STANDARD.encode(mac.finalize().into_bytes());
    let post = http::Request::post("/webhooks/line").header("x-line-signature", signature);
    post.body(body.into()).unwrap()
}

impl Platform for FakeLine {
    type Transport = Line;

    fn transport(&self) -> Line {
        Line::new(TOKEN, SECRET).api_url(&self.url)
    }

    fn secrets(&self) -> Vec<String> {
        vec![TOKEN.into(), SECRET.into()]
    }

    async fn say(&mut self, text: &str, _: &Server) -> Arrival {
        self.said += 1;
        Arrival::webhook(webhook(&[json!({
            "type": "message",
            "mode": "active",
            "timestamp": SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis(),
            "source": { "type": "user", "userId": USER },
            "message": { "type": "text", "id": self.said.to_string(), "text": text },
        })]))
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.pushed().into_iter().filter(|(to, _)| to == USER).map(|(_, text)| text).collect()
    }

    /// LINE accepts a push to someone who has blocked the bot.
    async fn arrange(&mut self, fault: Fault) -> bool {
        self.service.lock().fault = Some(fault).filter(|fault| *fault != Fault::Blocked);
        fault != Fault::Blocked
    }
}
