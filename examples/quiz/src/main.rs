//! Runs the quiz on Telegram.

use std::time::Duration;

use botmesh_core::prelude::*;
use botmesh_store_sql::SqliteStore;
use botmesh_telegram::Telegram;

#[tokio::main]
async fn main() -> Outcome {
    let telegram = Telegram::from_env()?;
    let store = SqliteStore::open("quiz.db").await?;
    Ok(quiz::bot(store, Duration::from_secs(20)).transport(telegram).run().await?)
}
