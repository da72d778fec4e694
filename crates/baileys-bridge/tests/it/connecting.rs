//! Pairing, and each way in which a connection ends.

use std::time::Duration;

use botmesh_baileys_bridge::Baileys;
use botmesh_spi::Connection;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt as _, AsyncWriteExt as _},
    net::{TcpListener, TcpSocket},
    time::sleep,
};

use crate::{fake::*, rig::*};

#[tokio::test]
async fn a_scanned_qr_code_pairs_and_the_restart_uses_the_new_login() {
    let versioned = |baileys: Baileys| baileys.web_version([2, 3000, 1]);
    let Rig { fake, heard, .. } =
        &Rig::launch(Fake::start_as(false).await, versioned, |it| it).await;
    assert_eq!(
        heard.states.at_least(2).await,
        ["qr-1", "qr-2"].map(|it| Connection::QrCode(it.into()))
    );
    fake.order("pair", json!({}));
    fake.order("close", json!({ "code": 515 }));
    heard.connected(1).await;
    let sockets = fake.saw(2, "socket").await;
    assert_eq!(sockets[0]["identity"], sockets[1]["identity"]);
    assert_eq!(sockets[1]["version"], json!([2, 3000, 1]));
}

#[tokio::test]
async fn a_pairing_code_is_asked_for_once_and_proves_no_login() {
    for bad in ["", "my phone", "020 7946 0000"] {
        assert!(Baileys::new("bot").pair_with_code(bad).is_err(), "{bad}");
    }
    let by_code = |baileys: Baileys| baileys.pair_with_code(" +1 (202) 555-0100").unwrap();
    let Rig { fake, heard, .. } = &Rig::launch(Fake::start_as(false).await, by_code, |it| it).await;
    assert_eq!(heard.states.at_least(1).await, [Connection::PairingCode("ABCD1234".into())]);
    assert_eq!(
        fake.saw(1, "code request").await,
        [json!({ "saw": "code request", "number": "12025550100" })]
    );
    fake.order("close", json!({ "code": 408 }));
    heard.disconnected("nobody paired").await;
    assert_eq!(fake.saw(2, "socket").await[1]["isPaired"], false);
}

#[tokio::test]
async fn passing_faults_reconnect_with_the_same_login() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    for (count, code) in (2..).zip([515, 428, 408, 503, 500]) {
        fake.order("close", json!({ "code": code }));
        heard.disconnected(&code.to_string()).await;
        heard.connected(count).await;
    }
    let sockets = fake.saw(6, "socket").await;
    assert!(sockets.iter().all(|it| it["identity"] == sockets[0]["identity"]));
}

#[tokio::test]
async fn a_logout_clears_the_login_and_its_keys_and_pairs_again() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    fake.say("1", "hello");
    fake.order("close", json!({ "code": 401 }));
    heard.disconnected("logged out").await;
    fake.order("readKey", json!({}));
    let sockets = fake.saw(2, "socket").await;
    assert_ne!(sockets[0]["identity"], sockets[1]["identity"]);
    assert!(fake.saw(1, "key").await[0]["value"].is_null());
}

#[tokio::test]
async fn a_refusal_halts_until_the_bot_restarts_and_keeps_the_login() {
    let Rig { fake, heard, bot, .. } = &Rig::start().await;
    for (count, code) in (1..).zip([440, 403, 411, 405]) {
        fake.order("close", json!({ "code": code }));
        heard.disconnected(&format!("({code}); it stays offline")).await;
        sleep(Duration::from_millis(500)).await;
        assert_eq!(fake.saw(0, "socket").await.len(), count);
        bot.stop().await;
        bot.start().await.unwrap();
        assert_eq!(fake.saw(count + 1, "socket").await[count]["isPaired"], true);
    }
}

async fn dial(port: u16, cause: &str) {
    let (heard, baileys) =
        (Heard::default(), baileys(format!("ws://127.0.0.1:{port}/ws/chat"), None));
    let bot = heard.builder(&Disk::default(), baileys).build().unwrap();
    bot.start().await.unwrap();
    heard.disconnected(cause).await;
    heard.states.at_least(2).await;
    assert!(!format!("{:?}", heard.states.all()).contains("sidecar"), "{:?}", heard.states.all());
    bot.stop().await;
}

/// A server that gives each upgrade request the answer that is made from it.
async fn answering(answer: fn(&str) -> Vec<u8>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut request = [0; 4096];
            let length = stream.read(&mut request).await.unwrap();
            let _ = stream.write_all(&answer(&String::from_utf8_lossy(&request[..length]))).await;
            let _ = stream.read(&mut request).await;
        }
    });
    port
}

#[tokio::test]
async fn the_real_socket_retries_a_refused_port() {
    // Bound, so that it is ours, and not listening.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    dial(socket.local_addr().unwrap().port(), "(408)").await;
}

#[tokio::test]
async fn the_real_socket_retries_an_http_error_on_upgrade() {
    let port = answering(|_| b"HTTP/1.1 503 Busy\r\ncontent-length: 0\r\n\r\n".into()).await;
    dial(port, "did not answer in time").await;
}

#[tokio::test]
async fn the_real_socket_retries_a_close() {
    let accept = |request: &str| {
        let key = request.lines().find_map(|it| it.strip_prefix("Sec-WebSocket-Key: ")).unwrap();
        let script =
            "require('crypto').createHash('sha1').update(process.argv[1]).digest('base64')";
        let salted = format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
        let hash = std::process::Command::new("node").args(["-p", script, &salted]).output();
        let hash = String::from_utf8(hash.unwrap().stdout).unwrap();
        let headers = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept";
        format!("HTTP/1.1 101 OK\r\n{headers}: {}\r\n\r\n", hash.trim()).into()
    };
    dial(answering(accept).await, "(428)").await;
}
