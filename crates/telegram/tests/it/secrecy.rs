//! No token, secret or message text reaches a log, an error or `Debug`.

use std::{io, sync::Arc};

use botmesh_telegram::Webhook;
use fake_telegram::{Fault, TOKEN, Update};
use parking_lot::Mutex;

use crate::{
    files::{download, link_to},
    rig::{Rig, SECRET},
};

const PRIVATE: &str = "private-words";

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Log;

impl io::Write for &Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        LOG.lock().write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn nothing_private_is_shown_whatever_goes_wrong() {
    // Global, so this also sees what the HTTP libraries log, and what the other tests cause.
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(Arc::new(Log))
        .init();
    let rig = Rig::webhook().await;
    let mut shown = vec![format!("{:?} {:?}", rig.telegram, Webhook::new(SECRET))];
    shown.push(format!("{:?}", rig.telegram.client()));

    for fault in [
        Fault::Disconnect,
        Fault::Html(502),
        Fault::Error(404, format!("No route for /bot{}", TOKEN.replace(':', "%3A"))),
        Fault::Error(400, format!("Bad Request: URL 'ftp://{PRIVATE}' is invalid")),
    ] {
        rig.fake.fail_next("sendMessage", fault.clone());
        shown.push(format!("{:?}", rig.send("7", PRIVATE).await.unwrap_err()));
        rig.fake.fail_next("getFile", fault);
        shown.push(format!("{:?}", download(&rig, "file", 10).await.unwrap_err()));
    }
    rig.fake.fail_next("getFile", link_to("gone"));
    shown.push(format!("{:?}", download(&rig, "gone", 10).await.unwrap_err()));
    rig.post(Update::text(7, PRIVATE).with("date", PRIVATE)).await;
    rig.post(Update::new("message", PRIVATE.into())).await;
    shown.push(format!("{:?}", rig.record.borrow()));

    let poller = Rig::polling().await;
    poller.fake.fail_next("getUpdates", Fault::Disconnect);
    poller.receive_during(poller.until(|record| !record.reports.is_empty())).await;
    shown.push(format!("{:?}", poller.record.borrow()));

    let log = String::from_utf8_lossy(&LOG.lock()).into_owned();
    assert!(log.contains("skipping an unreadable part"), "the log is being captured");
    let (_, token) = TOKEN.split_once(':').unwrap();
    for line in shown.iter().map(String::as_str).chain(log.lines()) {
        assert!(![token, SECRET, PRIVATE].iter().any(|private| line.contains(private)), "{line}");
    }
}
