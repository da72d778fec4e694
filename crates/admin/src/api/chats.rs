//! The lists of chats.

use botmesh_core::{Bot, ChatKey, ChatSummary};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Limit};
use crate::Problem;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Chats {
    transport: Option<String>,
    after: Option<ChatKey>,
    #[serde(default)]
    limit: Limit,
}

pub(super) async fn all(bot: &Bot, Chats { transport, after, limit }: Chats) -> Answer {
    Ok(list(&bot.chats(transport.as_deref(), after.as_ref(), limit.0).await?, limit))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Handoffs {
    after: Option<ChatKey>,
    #[serde(default)]
    limit: Limit,
}

pub(super) async fn handed_off(bot: &Bot, Handoffs { after, limit }: Handoffs) -> Answer {
    Ok(list(&bot.handed_off_chats(after.as_ref(), limit.0).await?, limit))
}

fn list(chats: &[ChatSummary], limit: Limit) -> Value {
    let next = limit.next(chats, |it| it.chat.clone());
    json!({ "chats": chats.iter().map(describe).collect::<Value>(), "next": next })
}

/// A mistyped key must not begin a chat.
pub(super) async fn existing(bot: &Bot, chat: &ChatKey) -> Result<ChatSummary, Problem> {
    bot.chat(chat).await?.ok_or_else(|| Problem::not_found(format_args!("chat {chat}")))
}

pub(super) fn describe(it: &ChatSummary) -> Value {
    let name = it.sender.as_ref().and_then(|it| it.name.as_deref().or(it.username.as_deref()));
    let handoff = it
        .handoff
        .as_ref()
        .map(|it| json!({ "reason": it.reason, "since": it.since, "until": it.until }));
    json!({
        "chat": it.chat,
        "name": name.or(it.title.as_deref()),
        "user": it.user,
        "created": it.created,
        "handoff": handoff,
        "merged": it.merged,
    })
}
