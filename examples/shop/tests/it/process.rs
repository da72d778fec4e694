//! The real shop process, on its default store, against a fake Bot API.

use std::{path::Path, process::Stdio, time::Duration};

use fake_telegram::{FakeTelegram, TOKEN, Update};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::timeout,
};

use crate::support::{LAMP_DONE, LAMP_OFFER};

/// Returns the process and its base URL.
pub(crate) async fn launch(folder: &Path, variables: &[(&str, &str)]) -> (Child, String) {
    let mut shop = Command::new(env!("CARGO_BIN_EXE_shop"))
        .current_dir(folder)
        // The developer's own tokens and proxies must not reach it. Windows needs its root.
        .env_clear()
        .envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
        .envs([("LISTEN", "127.0.0.1:0"), ("QUIET_MS", "500"), ("RATE_LIMIT", "off")])
        .envs(variables.iter().copied())
        .env("RUST_LOG", "error")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(shop.stdout.as_mut().unwrap()).lines();
    let line = timeout(Duration::from_secs(30), lines.next_line()).await.unwrap().unwrap().unwrap();
    assert!(line.contains(" http://127.0.0.1:") && line.ends_with("/chat"), "{line}");
    let url = line.rsplit(' ').next().unwrap().trim_end_matches("/chat").to_owned();
    (shop, url)
}

async fn start(folder: &Path, telegram: &FakeTelegram) -> Child {
    launch(folder, &[("TELEGRAM_TOKEN", TOKEN), ("TELEGRAM_API_URL", telegram.url())]).await.0
}

/// The next reply, past a repeat of the one that was in flight when the shop was killed.
async fn next_after(telegram: &FakeTelegram, last: &str) -> String {
    let mut reply = telegram.next_sent().await;
    if reply.text() == last {
        reply = telegram.next_sent().await;
    }
    reply.text().to_owned()
}

#[tokio::test]
async fn an_offer_and_then_its_cancellation_survive_kills() {
    let (folder, telegram) = (tempfile::tempdir().unwrap(), FakeTelegram::start().await);
    for fragment in ["hi i need to cancel", "order 48812", "actually only the lamp"] {
        telegram.queue(&Update::text(7, fragment));
    }
    let mut shop = start(folder.path(), &telegram).await;
    let offer = telegram.next_sent().await;
    assert_eq!(offer.text(), LAMP_OFFER);
    let [("Yes, cancel", yes), ("No, keep", _)] = offer.buttons()[..] else {
        panic!("unexpected buttons in {offer:?}");
    };

    shop.kill().await.unwrap();
    shop = start(folder.path(), &telegram).await;
    telegram.queue(&Update::tap(7, yes));
    assert_eq!(next_after(&telegram, LAMP_OFFER).await, LAMP_DONE);

    shop.kill().await.unwrap();
    let _shop = start(folder.path(), &telegram).await;
    telegram.queue(&Update::text(7, "where is my order?"));
    let status = next_after(&telegram, LAMP_DONE).await;
    assert!(status.starts_with("Order 48812:\n• lamp, 24.00 GBP: cancelled\n"), "{status}");
    assert!(folder.path().join("shop.db").exists());
}
