//! The calls that a start makes.

use std::time::Duration;

use botmesh_spi::{Account, Command, ErrorClass, Id};
use secrecy::ExposeSecret;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::json;
use teloxide_core::{
    payloads::{GetMe, SetMyCommands},
    types::BotCommand,
};
use tokio::time::sleep;

use crate::{
    Webhook,
    api::{Api, Failure, Request},
    decode::UPDATE_KINDS,
};

const TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_millis(500), Duration::from_secs(1)];

/// Asks whose token this is.
pub(crate) async fn identify(api: &Api) -> Result<Account, Failure> {
    #[derive(Deserialize)]
    struct Me {
        id: i64,
        username: Option<String>,
    }
    let me: Me = insist(api, Request::new("getMe", &GetMe::new())).await?;
    let mut account = Account::new(Id::of(me.id));
    account.handle = me.username;
    Ok(account)
}

/// Does nothing for a webhook that has no public URL.
pub(crate) async fn register_webhook(api: &Api, webhook: &Webhook) -> Result<(), Failure> {
    let Some(url) = webhook.url_to_register() else { return Ok(()) };
    let params = json!({
        "url": url.as_str(),
        "secret_token": webhook.secret.expose_secret(),
        "allowed_updates": UPDATE_KINDS,
    });
    insist::<IgnoredAny>(api, Request::new("setWebhook", &params)).await.map(drop)
}

/// Fills Telegram's command menu. With nothing to list, a menu made in BotFather is left alone.
pub(crate) async fn register_commands(api: &Api, commands: &[Command]) -> Result<(), Failure> {
    let menu = menu(commands);
    if menu.commands.is_empty() { Ok(()) } else { set_menu(api, &menu).await }
}

pub(crate) fn menu(commands: &[Command]) -> SetMyCommands {
    SetMyCommands::new(commands.iter().filter_map(menu_entry).take(100))
}

pub(crate) async fn set_menu(api: &Api, menu: &SetMyCommands) -> Result<(), Failure> {
    api.call::<IgnoredAny>(Request::new("setMyCommands", menu).timeout(TIMEOUT)).await.map(drop)
}

/// One entry that Telegram refuses would cost the whole menu.
fn menu_entry(Command { name, description, .. }: &Command) -> Option<BotCommand> {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
    if !(1..=32).contains(&name.len()) || !name.bytes().all(allowed) {
        tracing::warn!(command = name, "Telegram's menu cannot list this command");
        return None;
    }
    let description = Some(description.trim()).filter(|text| !text.is_empty()).unwrap_or(name);
    Some(BotCommand::new(name, description.chars().take(256).collect::<String>()))
}

/// Rides out a brief fault in a call that is safe to repeat.
async fn insist<T: DeserializeOwned>(api: &Api, request: Request<'_>) -> Result<T, Failure> {
    let request = request.timeout(TIMEOUT);
    for pause in RETRY_PAUSES {
        let answer = api.fetch(request.clone()).await;
        match answer.as_ref().err().map(Failure::class) {
            Some(ErrorClass::Retry) => sleep(pause).await,
            Some(ErrorClass::SlowDown(told)) if told <= TIMEOUT => sleep(told).await,
            _ => return answer,
        }
    }
    api.fetch(request).await
}
