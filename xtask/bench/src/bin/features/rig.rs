//! The bot that is measured, and its stores.

use std::{ops::Range, sync::Arc};

use botmesh_core::prelude::*;
use botmesh_store_redis::RedisStore;
use botmesh_store_sql::{PostgresStore, SqliteStore};
use test_servers::Server;

use crate::{meter::rate, platform::Platform};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    Memory,
    Sqlite,
    Postgres,
    Redis,
}

/// Stops a store's server and deletes its data when it is dropped.
pub(crate) type Keeper = Box<dyn Send>;

impl Backend {
    pub(crate) fn name(self) -> &'static str {
        ["Memory", "SQLite", "PostgreSQL", "Redis"][self as usize]
    }

    pub(crate) async fn open(self) -> Outcome<(Arc<dyn Store>, Keeper)> {
        Ok(match self {
            Self::Memory => (Arc::new(MemoryStore::new()), Box::new(())),
            Self::Sqlite => {
                let folder = tempfile::tempdir()?;
                (Arc::new(SqliteStore::open(folder.path().join("bot.db")).await?), Box::new(folder))
            }
            Self::Postgres => {
                let server = postgres();
                (Arc::new(PostgresStore::connect(&server.url()).await?), Box::new(server))
            }
            Self::Redis => {
                let durable = ["--appendonly", "yes", "--appendfsync", "always"];
                let server = Server::redis_in(&std::env::temp_dir(), &durable);
                (Arc::new(RedisStore::connect(&server.url()).await?), Box::new(server))
            }
        })
    }
}

pub(crate) fn postgres() -> Server {
    Server::postgres_in(&std::env::temp_dir(), &["--fsync=on", "--synchronous_commit=on"])
}

/// A bot that answers at once: it has a signup flow, and echoes anything else.
pub(crate) fn usual(store: impl Store) -> Builder {
    let signup =
        flow("signup").ask("name", "Name?").ask("age", Question::integer("Age?")).say("Saved.");
    Bot::builder(store)
        .config(Config::new().quiet_window("0s").group_mode(GroupMode::All))
        .flow(signup)
        .on_message(async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?))
}

pub(crate) async fn start(builder: Builder) -> Outcome<(Bot, Platform)> {
    let platform = Platform::new();
    let bot = builder
        .transport(platform.clone())
        // A failed turn sends an apology, which must not pass for its reply.
        .on_error(async |_, failure| -> Outcome {
            eprintln!("a turn failed: {failure}");
            std::process::exit(1)
        })
        .build()?;
    bot.start().await?;
    Ok((bot, platform))
}

/// Takes these users through the signup, and returns the messages a second.
pub(crate) async fn sign_up(platform: &Platform, users: Range<u64>) -> Outcome<f64> {
    rate(3 * (users.end - users.start), platform.say(users, &["signup", "Ada", "41"])).await
}
