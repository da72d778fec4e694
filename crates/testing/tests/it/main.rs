//! The kit's own checks: that they pass on what is right, and fail on what is wrong.

use botmesh_core::prelude::*;
use botmesh_spi::{
    BoxFuture, Id,
    store::{Batch, Due, DueQuery, Key, Record, Scan, StoreError, Written},
};
use botmesh_testing::{TestBot, store};

mod memory_store {
    botmesh_testing::store_conformance!((botmesh_core::MemoryStore::new(), ()));
}

mod memory_coordinator {
    botmesh_testing::coordinator_conformance!((botmesh_testing::MemoryCoordinator::new(), ()));
}

struct IgnoresConditions(MemoryStore);

impl Store for IgnoresConditions {
    fn is_durable(&self) -> bool {
        false
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        self.0.get(keys)
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        self.0.scan(scan)
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        self.0.due(query)
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        self.0.chats(after, limit)
    }

    fn write(&self, mut batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        batch.conditions.clear();
        self.0.write(batch)
    }
}

#[tokio::test]
#[should_panic(expected = "winners")]
async fn the_suite_fails_a_store_that_ignores_conditions() {
    store::lets_one_of_many_racers_win(IgnoresConditions(MemoryStore::new())).await;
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
