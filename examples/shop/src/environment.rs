//! The settings, the storage and the platforms, as the environment gives them.

use std::{sync::Arc, time::Duration};

use botmesh_baileys_bridge::Baileys;
use botmesh_core::{env::variable, prelude::*};
use botmesh_discord::Discord;
use botmesh_messenger::{Instagram, Messenger};
use botmesh_meta::WhatsApp;
use botmesh_store_sql::SqliteStore;
use botmesh_telegram::Telegram;
use shop::Orders;

fn millis(name: &'static str) -> Outcome<Option<Duration>> {
    let Some(value) = variable(name)? else { return Ok(None) };
    match value.parse() {
        Ok(millis) => Ok(Some(Duration::from_millis(millis))),
        Err(_) => Err(format!("{name}: expected a whole number, got {value:?}").into()),
    }
}

pub(crate) fn config() -> Outcome<Config> {
    let mut config = match variable("RATE_LIMIT")?.map(|value| value.to_lowercase()).as_deref() {
        None | Some("on") => Config::new(),
        Some("off") => Config::new().pacing(false),
        Some(other) => {
            return Err(format!("RATE_LIMIT: expected `on` or `off`, got {other:?}").into());
        }
    };
    if let Some(address) = variable("LISTEN")? {
        config = config.listen(address);
    }
    if let Some(window) = millis("QUIET_MS")? {
        config = config.quiet_window(window);
    }
    if let Some(cap) = millis("MAX_WAIT_MS")? {
        config = config.max_wait(cap);
    }
    Ok(config)
}

/// The bot's store and the shop's orders, which share one file.
pub(crate) async fn storage() -> Outcome<(Arc<dyn Store>, Orders)> {
    let store = variable("STORE")?.unwrap_or_else(|| "sqlite://shop.db".to_owned());
    match store.strip_prefix("sqlite://") {
        Some(path) => Ok((Arc::new(SqliteStore::open(path).await?), Orders::open(path).await?)),
        None if store == "memory" => Ok((Arc::new(MemoryStore::new()), Orders::in_memory().await?)),
        // The value is not repeated, as a URL may hold a password.
        None => Err("STORE: expected `memory` or `sqlite://PATH`".into()),
    }
}

/// Adds each platform that has a token or a login.
pub(crate) fn platforms<S: Send + Sync + 'static>(mut bot: Builder<S>) -> Outcome<Builder<S>> {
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
    if let Some(login) = variable("BAILEYS_LOGIN")? {
        bot = bot.transport(Baileys::new(login));
    }
    Ok(bot)
}
