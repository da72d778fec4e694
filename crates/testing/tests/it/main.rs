//! The kit's own checks: that they pass on what is right, and fail on what is wrong.

mod broken_stores;
mod broken_transports;

use botmesh_core::prelude::*;
use botmesh_testing::TestBot;

mod memory_store {
    botmesh_testing::store_conformance!((botmesh_core::MemoryStore::new(), ()));
}

mod memory_kv {
    use botmesh_spi::store::{KvStore, MemoryKv};

    botmesh_testing::store_conformance!((KvStore::open(MemoryKv::new()).await.unwrap(), ()));
}

mod memory_coordinator {
    botmesh_testing::coordinator_conformance!((botmesh_testing::MemoryCoordinator::new(), ()));
}

async fn echo() -> TestBot {
    let echo = async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?);
    TestBot::start(Bot::builder(MemoryStore::new()).on_message(echo)).await
}

#[tokio::test(start_paused = true)]
#[should_panic(
    expected = "expected \"bye\", got \"hi\"\n    0.000s  a: \"hi\"\n    2.000s  bot: \"hi\""
)]
async fn a_wrong_reply_prints_the_chat() {
    let user = echo().await.user("a");
    user.say("hi").await;
    user.expect("bye").await;
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "expected silence, got \"hi\"")]
async fn a_reply_breaks_silence() {
    let user = echo().await.user("a");
    user.say("hi").await;
    user.expect_silence("3s").await;
}
