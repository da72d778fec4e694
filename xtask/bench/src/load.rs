//! The customers. Each posts an update, waits for exactly the right reply, and posts the next.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context as _, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt as _, Full};
use hyper::{
    Request,
    client::conn::http1::{SendRequest, handshake},
};
use hyper_util::rt::TokioIo;
use tokio::{
    net::TcpStream,
    sync::{Mutex, mpsc::UnboundedReceiver},
    task::JoinSet,
    time::timeout,
};

use crate::{bot_api::BotApi, channel::Channel};

const CONNECTIONS: usize = 64;

/// Long enough for the memory store to fill its tail and begin to evict.
const WARM_UP: Duration = Duration::from_secs(5);

/// How long after the end a reply counts as missing.
const PATIENCE: Duration = Duration::from_secs(10);

/// The most messages from one chat in a run.
const MAX_MESSAGES: usize = 1_000_000;

type Connection = Arc<Mutex<SendRequest<Full<Bytes>>>>;

/// Returns the replies per second. A wrong or missing one is an error.
pub(crate) async fn echo(
    channel: Channel,
    bot: SocketAddr,
    mut api: BotApi,
    time: Duration,
) -> anyhow::Result<f64> {
    let mut connections = Vec::<Connection>::new();
    for _ in 0..CONNECTIONS {
        let stream = TcpStream::connect(bot).await?;
        stream.set_nodelay(true)?;
        let (sender, driver) = handshake(TokioIo::new(stream)).await?;
        tokio::spawn(driver);
        connections.push(Arc::new(Mutex::new(sender)));
    }
    let start = Instant::now() + WARM_UP;
    let mut chats = JoinSet::new();
    for (index, replies) in api.replies.drain(..).enumerate() {
        chats.spawn(chat(
            channel,
            index,
            connections[index % CONNECTIONS].clone(),
            replies,
            start,
            start + time,
        ));
    }
    let counts =
        timeout(WARM_UP + time + PATIENCE, chats.join_all()).await.context("a reply is missing")?;
    Ok(counts.into_iter().sum::<anyhow::Result<usize>>()? as f64 / time.as_secs_f64())
}

async fn chat(
    channel: Channel,
    index: usize,
    connection: Connection,
    mut replies: UnboundedReceiver<String>,
    start: Instant,
    end: Instant,
) -> anyhow::Result<usize> {
    let mut counted = 0;
    for id in 1..=MAX_MESSAGES {
        let text = format!("Hello, where is my order number {id}?");
        post(&connection, channel.post(index, id, &text)?).await?;
        let reply = replies.recv().await.context("the Bot API has stopped")?;
        ensure!(reply.strip_prefix("echo: ") == Some(&text), "sent {text:?} and got {reply:?}");
        match Instant::now() {
            now if now >= end => break,
            now => counted += usize::from(now >= start),
        }
    }
    Ok(counted)
}

async fn post(connection: &Connection, request: Request<Full<Bytes>>) -> anyhow::Result<()> {
    let mut connection = connection.lock().await;
    connection.ready().await?;
    let response = connection.send_request(request).await?;
    ensure!(response.status().is_success(), "the webhook answered {}", response.status());
    response.into_body().collect().await?;
    Ok(())
}
