//! Requests that the webhook must refuse, or accept without answering.

use std::time::{Duration, Instant};

use fake_telegram::Update;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use crate::support::{PATIENCE, Rig};

const LIMIT: usize = 4 << 20;

/// Posts exactly these bytes, keeps the connection open, and returns the status.
async fn post_raw(rig: &Rig, headers: &[&str], body: &str) -> u16 {
    let headers = headers.join("\r\n");
    let request =
        format!("POST /webhooks/telegram HTTP/1.1\r\nhost: bot\r\n{headers}\r\n\r\n{body}");
    let mut stream = TcpStream::connect(&rig.address).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut line = String::new();
    timeout(PATIENCE, BufReader::new(stream).read_line(&mut line)).await.unwrap().unwrap();
    line.split(' ').nth(1).expect("a status line").parse().unwrap()
}

fn secret(rig: &Rig) -> String {
    format!("x-telegram-bot-api-secret-token: {}", rig.secret())
}

fn length(bytes: usize) -> String {
    format!("content-length: {bytes}")
}

/// A real update, padded with spaces.
fn update_of(bytes: usize) -> String {
    let update = Update::text(7, "large").to_string();
    " ".repeat(bytes - update.len()) + &update
}

#[tokio::test]
async fn a_wrong_or_missing_secret_is_401_and_leaves_no_trace() {
    let rig = Rig::start(&[]).await;
    let update = Update::text(7, "hello");
    for wrong in ["", "wrong", &rig.secret()[1..], &format!("{}0", rig.secret())] {
        assert_eq!(rig.telegram.post(&rig.webhook(), wrong, &update).await.unwrap(), 401);
    }
    let body = update.to_string();
    assert_eq!(post_raw(&rig, &[&length(body.len())], &body).await, 401);
    rig.expect_only(7, &[]).await;

    rig.deliver(&update).await;
    rig.expect_only(7, &["echo: hello"]).await;
}

#[tokio::test]
async fn a_body_of_exactly_the_limit_is_read() {
    let rig = Rig::start(&[]).await;
    assert_eq!(post_raw(&rig, &[&secret(&rig), &length(LIMIT)], &update_of(LIMIT)).await, 200);
    rig.expect_only(7, &["echo: large"]).await;
}

#[tokio::test]
async fn a_body_declared_over_the_limit_is_413_before_it_is_sent() {
    let rig = Rig::start(&[]).await;
    assert_eq!(post_raw(&rig, &[&secret(&rig), &length(LIMIT + 1)], "").await, 413);
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_chunked_body_is_413_once_it_passes_the_limit() {
    let rig = Rig::start(&[]).await;
    let body = update_of(LIMIT + 1);
    let (most, last) = body.split_at(LIMIT);
    // Nothing follows the byte too many, as unread bytes would reset the connection.
    let chunks = format!("{LIMIT:x}\r\n{most}\r\n1\r\n{last}");
    assert_eq!(post_raw(&rig, &[&secret(&rig), "transfer-encoding: chunked"], &chunks).await, 413);
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_body_that_stalls_is_408_and_delays_nobody() {
    let rig = Rig::start(&[]).await;
    let (began, headers) = (Instant::now(), [secret(&rig), length(100)]);
    let headers = headers.each_ref().map(String::as_str);
    let (status, ()) = tokio::join!(post_raw(&rig, &headers, "{"), rig.expect_only(7, &[]));
    assert_eq!(status, 408);
    assert!(began.elapsed() >= Duration::from_secs(10));
    assert!(rig.telegram.sent()[0].at - began < Duration::from_secs(10));
}

#[tokio::test]
async fn an_unreadable_body_is_200_and_reported_without_its_text() {
    let rig = Rig::start(&[]).await;
    for body in ["", "private words", "[]", r#"{"update_id":1,"message":"private words"}"#] {
        assert_eq!(post_raw(&rig, &[&secret(&rig), &length(body.len())], body).await, 200);
    }
    rig.expect_only(7, &[]).await;
    rig.process().logged("ERROR").await;
    assert!(!rig.process().log().contains("private words"));
}
