//! Stepping into a chat.

use std::time::Duration;

use botmesh_core::{Bot, ChatKey, Delivery, Draft, Handoff, Start, Triggered, UserKey};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, chats::existing};
use crate::{Admin, Problem};

/// How long a trigger's turn is waited for.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Send {
    chat: ChatKey,
    text: String,
    agent: String,
    idempotency_key: Option<String>,
}

pub(super) async fn send(admin: &Admin, bot: &Bot, send: Send) -> Answer {
    let Send { chat, text, agent, idempotency_key } = send;
    if text.trim().is_empty() || agent.trim().is_empty() {
        return Err(Problem::invalid("`text` and `agent` cannot be empty"));
    }
    existing(bot, &chat).await?;
    bot.extend_handoff(&chat, admin.reply_keeps_chat).await?;
    let draft = Draft::from(text).by_agent(agent.trim());
    let draft = idempotency_key.into_iter().fold(draft, Draft::idempotency_key);
    let delivery = match bot.send(&chat, draft).await? {
        Delivery::Sent(_) => "sent",
        Delivery::Stopped => "stopped",
        Delivery::Duplicate => "duplicate",
        _ => "queued",
    };
    Ok(json!({ "delivery": delivery }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HandOff {
    chat: ChatKey,
    reason: String,
    lasting: Option<String>,
}

pub(super) async fn hand_off(bot: &Bot, HandOff { chat, reason, lasting }: HandOff) -> Answer {
    existing(bot, &chat).await?;
    bot.handoff(&chat, lasting.as_deref().into_iter().fold(Handoff::new(reason), Handoff::lasting))
        .await?;
    Ok(json!({}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Resume {
    chat: ChatKey,
}

pub(super) async fn resume(bot: &Bot, Resume { chat }: Resume) -> Answer {
    existing(bot, &chat).await?;
    Ok(json!({ "resumed": bot.resume(&chat).await? }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Trigger {
    chat: ChatKey,
    flow: String,
    data: Option<Value>,
    user: Option<UserKey>,
    #[serde(default)]
    replace: bool,
    idempotency_key: Option<String>,
}

/// The chat need not be stored: this is how the bot writes first.
pub(super) async fn trigger(bot: &Bot, trigger: Trigger) -> Answer {
    let Trigger { chat, flow, data, user, replace, idempotency_key } = trigger;
    let start = if replace { Start::new(&flow).replacing() } else { Start::new(&flow) };
    let start = data.into_iter().fold(start, Start::data);
    let start = user.iter().fold(start, Start::user);
    let start = idempotency_key.into_iter().fold(start, Start::idempotency_key);
    let ticket = bot.trigger(start, &chat).await?;
    // It is stored, so it will have its turn whatever becomes of this request.
    let outcome = tokio::time::timeout(PATIENCE, ticket.outcome()).await.ok().and_then(Result::ok);
    let outcome = match outcome {
        Some(Triggered::Started) => "started",
        Some(Triggered::Busy) => "busy",
        Some(Triggered::HandedOff) => "handed_off",
        Some(Triggered::Blocked) => "blocked",
        Some(Triggered::Duplicate) => "duplicate",
        Some(Triggered::Failed(error)) => {
            return Ok(json!({ "outcome": "failed", "error": error }));
        }
        _ => "queued",
    };
    Ok(json!({ "outcome": outcome }))
}
