//! The store, the settings and the transports, as the environment gives them.

use std::{sync::Arc, time::Duration};

use botmesh_core::{env::variable, prelude::*};
use botmesh_discord::Discord;
use botmesh_messenger::{Instagram, Messenger};
use botmesh_meta::WhatsApp;
use botmesh_store_redis::RedisStore;
use botmesh_store_sql::{PostgresStore, SqliteStore};
use botmesh_telegram::Telegram;
use botmesh_webchat::WebChat;

pub(crate) fn switch(name: &'static str) -> Outcome<Option<bool>> {
    let parse = |value: String| match value.to_lowercase().as_str() {
        "1" | "on" => Ok(true),
        "0" | "off" => Ok(false),
        _ => Err(format!("{name}: expected `on`, `off`, `1` or `0`, got {value:?}")),
    };
    Ok(variable(name)?.map(parse).transpose()?)
}

pub(crate) fn number(name: &'static str) -> Outcome<Option<u64>> {
    let parse = |value: String| {
        value.parse().map_err(|_| format!("{name}: expected a whole number, got {value:?}"))
    };
    Ok(variable(name)?.map(parse).transpose()?)
}

pub(crate) fn millis(name: &'static str) -> Outcome<Option<Duration>> {
    Ok(number(name)?.map(Duration::from_millis))
}

pub(crate) async fn store() -> Outcome<Arc<dyn Store>> {
    let store = variable("STORE")?.unwrap_or_default();
    Ok(match store.split_once("://") {
        Some(("sqlite", path)) => Arc::new(SqliteStore::open(path).await?),
        Some(("postgres" | "postgresql", _)) => Arc::new(PostgresStore::connect(&store).await?),
        Some(("redis" | "rediss", _)) => Arc::new(RedisStore::connect(&store).await?),
        None if store == "memory" => Arc::new(MemoryStore::new()),
        // The value is not repeated, as a URL may hold a password.
        _ => {
            return Err(
                "STORE: expected `memory`, `sqlite://PATH`, `postgres://…` or `redis://…`".into()
            );
        }
    })
}

pub(crate) fn config() -> Outcome<Config> {
    let mut config = Config::new()
        .listen(variable("LISTEN")?.unwrap_or_else(|| "127.0.0.1:8080".to_owned()))
        .serve_metrics(true)
        .group_mode(GroupMode::All)
        .pacing(switch("RATE_LIMIT")?.unwrap_or(true));
    if let Some(window) = millis("QUIET_MS")? {
        config = config.quiet_window(window);
    }
    if let Some(cap) = millis("MAX_WAIT_MS")? {
        config = config.max_wait(cap);
    }
    if let Some(lease) = millis("LEASE_MS")? {
        config = config.lease(lease);
    }
    Ok(config)
}

pub(crate) fn transports(mut bot: Builder) -> Outcome<Builder> {
    if variable("TELEGRAM_TOKEN")?.is_some() {
        bot = bot.transport(Telegram::from_env()?);
    }
    if variable("WHATSAPP_TOKEN")?.is_some() {
        bot = bot.transport(WhatsApp::from_env()?);
    }
    if variable("MESSENGER_TOKEN")?.is_some() {
        bot = bot.transport(Messenger::from_env()?);
    }
    if variable("INSTAGRAM_TOKEN")?.is_some() {
        bot = bot.transport(Instagram::from_env()?);
    }
    if variable("DISCORD_TOKEN")?.is_some() {
        bot = bot.transport(Discord::from_env()?);
    }
    if switch("WEBCHAT")?.unwrap_or(false) {
        bot = bot.transport(WebChat::new());
    }
    Ok(bot)
}
