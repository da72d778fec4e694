//! How soon Meta gets its answer.

use std::{future::pending, time::Duration};

use botmesh_core::prelude::*;
use botmesh_graph::{App, Webhook};
use botmesh_testing::TestBot;
use fake_graph::webhook::{SIGNATURE_HEADER, sign};
use tokio::time::Instant;

use crate::rig::SECRET;

#[tokio::test(start_paused = true)]
async fn a_store_that_hangs_gets_meta_a_503_within_its_five_seconds() {
    let test = TestBot::start(Bot::builder(MemoryStore::default())).await;
    let (host, began) = (test.transport().host().unwrap(), Instant::now());
    let webhook = Webhook::new(App::new(SECRET, "verify-token").unwrap(), "/");
    let post = http::Request::post("/").header(SIGNATURE_HEADER, sign(SECRET, "{}"));
    let post = post.body("{}".into()).unwrap();
    let answer = webhook.serve(&*host, post, |_| Ok(Vec::new()), |_| pending()).await;
    assert_eq!(answer.status(), 503);
    assert!(began.elapsed() < Duration::from_secs(5));
}
