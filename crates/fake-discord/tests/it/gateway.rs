use std::time::Duration;

use fake_discord::{Chat, FakeDiscord, TOKEN, events, guild_on_shard};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_websockets::{ClientBuilder, CloseCode, MaybeTlsStream, Message, WebSocketStream};

use crate::{CHAT, start};

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

const MESSAGES_WITHOUT_CONTENT: u64 = 1 << 9 | 1 << 12;

async fn open(discord: &FakeDiscord, op: u8, data: Value) -> Socket {
    let builder = ClientBuilder::new().uri(&discord.gateway_url()).unwrap();
    let (mut socket, _) = builder.connect().await.unwrap();
    assert_eq!(next(&mut socket).await["op"], 10);
    socket.send(Message::text(json!({"op": op, "d": data}).to_string())).await.unwrap();
    socket
}

/// A frame, or a close code.
async fn next(socket: &mut Socket) -> Value {
    let message = timeout(Duration::from_secs(20), socket.next()).await.unwrap().unwrap().unwrap();
    match message.as_close() {
        Some((code, _)) => u16::from(code).into(),
        None => serde_json::from_slice(message.as_payload()).unwrap(),
    }
}

#[tokio::test]
async fn a_resume_replays_the_gap_until_a_normal_close() {
    let discord = start().await;
    let identify = json!({"token": TOKEN, "intents": MESSAGES_WITHOUT_CONTENT});
    let ready = next(&mut open(&discord, 2, identify).await).await;
    discord.drop_sockets();
    discord.dispatch(&events::message(CHAT, 20, "missed"));

    let resume = json!({"token": TOKEN, "session_id": ready["d"]["session_id"], "seq": 1});
    let mut socket = open(&discord, 6, resume.clone()).await;
    assert_eq!(next(&mut socket).await["d"]["content"], "missed");
    assert_eq!(next(&mut socket).await["t"], "RESUMED");
    assert_eq!((discord.identifies(), discord.resumes()), (1, 1));

    socket.send(Message::close(Some(CloseCode::NORMAL_CLOSURE), "")).await.unwrap();
    discord.wait_for_disconnect().await;
    assert_eq!(next(&mut open(&discord, 6, resume).await).await["op"], 9);
    discord.assert_no_violations();
}

#[tokio::test]
async fn a_session_sees_what_its_shard_and_intents_allow() {
    let discord = start().await;
    let identify = json!({"token": TOKEN, "intents": MESSAGES_WITHOUT_CONTENT, "shard": [1, 2]});
    let mut socket = open(&discord, 2, identify).await;
    assert_eq!(next(&mut socket).await["t"], "READY");
    let chat = Chat::guild(guild_on_shard(1), 11);
    let message = events::message(chat, 20, "hidden");
    for event in [&events::message(CHAT, 20, "direct"), &events::typing(chat, 20), &message] {
        discord.dispatch(event);
    }
    let seen = &next(&mut socket).await["d"];
    assert_eq!((&seen["id"], &seen["content"]), (&message.data["id"], &json!("")));
}

#[tokio::test]
async fn a_bad_identify_is_closed() {
    let discord = start().await;
    discord.refuse_privileged_intents(true);
    for (identify, code) in [
        (json!({"token": "wrong", "intents": 0}), 4004),
        (json!({"token": TOKEN, "intents": 0, "shard": [1, 1]}), 4010),
        (json!({"token": TOKEN}), 4013),
        (json!({"token": TOKEN, "intents": 1 << 15}), 4014),
    ] {
        assert_eq!(next(&mut open(&discord, 2, identify).await).await, code);
    }
}
