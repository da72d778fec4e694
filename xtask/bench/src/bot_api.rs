//! Just enough of Telegram's Bot API and Meta's Graph API to take replies, at the least cost to the machine.

use std::{net::SocketAddr, sync::Arc};

use anyhow::Context as _;
use bytes::Bytes;
use http_body_util::{BodyExt as _, Full};
use hyper::{Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use tokio::{
    net::TcpListener,
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    task::JoinSet,
};

pub(crate) const CHATS: usize = 256;
pub(crate) const FIRST_CHAT: usize = 5_100_000_000;

const ME: &str = r#""id":7000000001,"is_bot":true,"first_name":"Bench","username":"bench_bot""#;

pub(crate) struct BotApi {
    pub(crate) address: SocketAddr,
    /// The texts sent to each chat.
    pub(crate) replies: Vec<UnboundedReceiver<String>>,
    _server: JoinSet<()>,
}

impl BotApi {
    pub(crate) async fn start() -> anyhow::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let (chats, replies): (Vec<_>, _) = (0..CHATS).map(|_| unbounded_channel()).unzip();
        let chats: Arc<[_]> = chats.into();
        let mut server = JoinSet::new();
        server.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let _ = stream.set_nodelay(true);
                let chats = chats.clone();
                let service = service_fn(move |request| answer(request, chats.clone()));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Ok(Self { address, replies, _server: server })
    }
}

#[derive(Deserialize)]
struct SendMessage {
    chat_id: usize,
    text: String,
}

/// The `chat` or `from` of a realistic message, without its braces.
pub(crate) fn person(id: usize) -> String {
    format!(
        r#""id":{id},"first_name":"Customer","last_name":"Number {id}","username":"customer_{id}""#
    )
}

async fn answer(
    request: Request<Incoming>,
    chats: Arc<[UnboundedSender<String>]>,
) -> anyhow::Result<Response<Full<Bytes>>> {
    let method = request.uri().path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let body = request.into_body().collect().await?.to_bytes();
    if method == "messages" {
        return take_graph_message(&body, &chats);
    }
    let result = match method.as_str() {
        "sendmessage" => {
            let SendMessage { chat_id, text } = serde_json::from_slice(&body)?;
            let (chat, quoted) = (person(chat_id), serde_json::to_string(&text)?);
            chats.get(chat_id.wrapping_sub(FIRST_CHAT)).context("an unknown chat")?.send(text)?;
            format!(
                r#"{{"message_id":4242,"from":{{{ME}}},"chat":{{{chat},"type":"private"}},"date":1767225600,"text":{quoted}}}"#
            )
        }
        "getme" => format!(
            r#"{{{ME},"can_join_groups":true,"can_read_all_group_messages":false,"supports_inline_queries":false,"has_main_web_app":false}}"#
        ),
        _ => "true".to_owned(),
    };
    let body = format!(r#"{{"ok":true,"result":{result}}}"#);
    Ok(Response::builder().header("content-type", "application/json").body(body.into())?)
}

fn take_graph_message(
    body: &[u8],
    chats: &[UnboundedSender<String>],
) -> anyhow::Result<Response<Full<Bytes>>> {
    let send: serde_json::Value = serde_json::from_slice(body)?;
    let either = |whatsapp, messenger| send.pointer(whatsapp).or(send.pointer(messenger))?.as_str();
    // A typing signal has no text.
    let Some(text) = either("/text/body", "/message/text") else {
        return Ok(Response::new("{}".into()));
    };
    let to: usize = either("/to", "/recipient/id").context("no recipient")?.parse()?;
    chats.get(to.wrapping_sub(FIRST_CHAT)).context("an unknown chat")?.send(text.to_owned())?;
    let answer = match send.get("to") {
        Some(_) => format!(
            r#"{{"contacts":[{{"input":"{to}","wa_id":"{to}","user_id":"US.{to}{to}"}}],"messages":[{{"id":"wamid.{to:056}"}}]}}"#
        ),
        None => format!(r#"{{"recipient_id":"{to}","message_id":"m_{to:086}"}}"#),
    };
    Ok(Response::new(answer.into()))
}
