//! The redb store, on real files.

use std::{path::Path, time::Duration};

use botmesh_core::prelude::*;
use botmesh_testing::TestBot;

mod conformance {
    botmesh_testing::store_conformance!({
        let folder = tempfile::tempdir().unwrap();
        (custom_store::open(folder.path().join("bot.redb")).await.unwrap(), folder)
    });
}

async fn start(path: &Path) -> TestBot {
    let signup = flow("signup")
        .ask("name", "Your name?")
        .ask("city", "Your city?")
        .say_with(|it| format!("Welcome, {} of {}!", it.text("name"), it.text("city")));
    let store = custom_store::open(path).await.unwrap();
    let config = Config::new().quiet_window(Duration::ZERO);
    TestBot::start(Bot::builder(store).config(config).flow(signup)).await
}

#[test]
fn a_flow_is_finished_after_the_database_is_reopened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.redb");
    // A runtime for each run, as a process would have. Dropping it waits for redb's last call.
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();

    runtime().block_on(async {
        let test = start(&path).await;
        let user = test.user("ada");
        user.say("signup").await;
        user.expect("Your name?").await;
        user.say("Ada").await;
        user.expect("Your city?").await;
        custom_store::open(&path).await.expect_err("the file is in use");
        test.bot().stop().await;
    });
    runtime().block_on(async {
        let test = start(&path).await;
        let user = test.user("ada");
        // An id of its own, as the test bot counts from one again.
        user.send(botmesh_spi::Message::new("later", "London")).await;
        user.expect("Welcome, Ada of London!").await;
        test.bot().stop().await;
    });
}
