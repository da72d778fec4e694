//! A chat's transcript, by turn, and the files in it.

use botmesh_core::{
    Author, Bot, ChatKey, Content, Ending, Entry, Outbound, ReplyWindow, Said, Status, TurnRecord,
    web::{self, Response},
};
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Limit, chats, groups};
use crate::Problem;

/// How many of the parts that wait to go out are shown.
const MOST_QUEUED: usize = 50;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Page {
    chat: ChatKey,
    before: Option<u64>,
    #[serde(default)]
    limit: Limit,
}

pub(super) async fn page(bot: &Bot, Page { chat, before, limit }: Page) -> Answer {
    let summary = chats::existing(bot, &chat).await?;
    let chat = &summary.chat;
    // Before the rows, so that a part which goes out meanwhile is in both rather than in neither.
    let mut queued = match before {
        None => bot.queued(chat, MOST_QUEUED).await?,
        Some(_) => Vec::new(),
    };
    let (groups, next) =
        groups::read(|before, rows| bot.transcript(chat, before, rows), before, limit.0).await?;
    for row in groups.values().flatten().filter(|row| row.status.was_sent()) {
        if let Said::Bot(sent) = &row.said {
            queued.retain(|it| it.key != sent.key || it.content.text() != sent.content.text());
        }
    }
    let queued = queued.iter().filter(|it| !matches!(it.content, Content::Edit { .. }));

    let turns = groups::turns(bot, chat, &groups).await?;
    let describe = |(place, rows): (&u64, &Vec<Entry>)| {
        let turn = rows[0].turn.map(|number| describe_turn(number, turns.get(&number)));
        describe_group(*place, turn, rows)
    };
    let window = bot.reply_window(chat).await.ok();
    Ok(json!({
        "chat": chats::describe(&summary),
        "window_closed": window == Some(ReplyWindow::Closed),
        "groups": groups.iter().map(describe).collect::<Value>(),
        "queued": queued.map(|it| describe_queued(it)).collect::<Value>(),
        "next": next,
    }))
}

/// What was said in a chat before it was merged into another.
pub(super) async fn merged_page(bot: &Bot, Page { chat, before, limit }: Page) -> Answer {
    if !chats::existing(bot, &chat).await?.merged.contains(&chat) {
        return Err(Problem::not_found(format_args!("merged chat {chat}")));
    }
    let read = |before, rows| bot.merged_transcript(&chat, before, rows);
    let (groups, next) = groups::read(read, before, limit.0).await?;
    let describe = |(place, rows): (&u64, &Vec<Entry>)| describe_group(*place, None, rows);
    Ok(json!({ "groups": groups.iter().map(describe).collect::<Value>(), "next": next }))
}

fn describe_group(place: u64, turn: Option<Value>, rows: &[Entry]) -> Value {
    json!({ "place": place, "turn": turn, "rows": rows.iter().map(describe_row).collect::<Value>() })
}

/// Not the content itself, which has the bytes of any file.
fn describe_queued(Outbound { author, content, .. }: &Outbound) -> Value {
    let (from, name) = describe_author(author);
    let text = content.text().map_or("", |text| &text.plain);
    json!({ "from": from, "name": name, "kind": content.name(), "text": text })
}

fn describe_author(author: &Author) -> (Value, Value) {
    match author {
        Author::Agent(name) => (json!("agent"), json!(name)),
        _ => (json!("bot"), Value::Null),
    }
}

fn describe_turn(number: u64, turn: Option<&TurnRecord>) -> Value {
    let (ending, detail) = match turn.map(|turn| &turn.ending) {
        None => ("running", None),
        Some(Ending::Consumed(route)) => ("consumed", Some(route)),
        Some(Ending::Failed(error)) => ("failed", Some(error)),
        Some(Ending::Ignored) => ("ignored", None),
        Some(Ending::Stopped) => ("stopped", None),
        Some(Ending::HandedOff) => ("handed_off", None),
        Some(Ending::Busy) => ("busy", None),
        Some(_) => ("unconsumed", None),
    };
    json!({ "number": number, "ending": ending, "detail": detail, "attempts": turn.map(|it| it.attempts) })
}

fn describe_row(row: &Entry) -> Value {
    let (status, error) = match &row.status {
        Status::Failed(error) => (json!("failed"), Some(error.to_string())),
        status => (json!(status), None),
    };
    let mut it = json!({ "seq": row.seq, "at": row.at, "status": status, "error": error, "text": row.text() });
    match &row.said {
        Said::User(inbound) | Said::Agent(inbound) => {
            it["from"] = json!(if matches!(row.said, Said::User(_)) { "user" } else { "agent" });
            it["name"] = json!(inbound.sender.name);
            it["sender"] = json!(inbound.sender.id);
            it["text"] = json!(inbound.message.words().collect::<Vec<_>>().join("\n"));
            it["is_edit"] = json!(inbound.is_edit);
            it["parts"] = json!(inbound.message.parts);
        }
        Said::Bot(outbound) => {
            (it["from"], it["name"]) = describe_author(&outbound.author);
            if !matches!(outbound.content, Content::Text(_)) {
                it["content"] = json!(outbound.content);
            }
        }
        _ => {}
    }
    it
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    chat: ChatKey,
    seq: u64,
    #[serde(default)]
    part: usize,
    #[serde(default)]
    merged: bool,
}

/// Only what a row names is fetched, and never as a type that a browser would run.
pub(super) async fn file(
    bot: &Bot,
    File { chat, seq, part, merged }: File,
) -> Result<Response, Problem> {
    let before = Some(seq.saturating_add(1));
    let mut rows = match merged {
        true => bot.merged_transcript(&chat, before, 1).await?,
        false => bot.transcript(&chat, before, 1).await?,
    };
    let row = rows.pop().filter(|row| row.seq == seq);
    let part = match row.as_ref().map(|row| &row.said) {
        Some(Said::User(it) | Said::Agent(it)) => it.message.parts.get(part),
        _ => None,
    };
    let Some(botmesh_core::Part::Attachment(attachment)) = part else {
        return Err(Problem::not_found(format_args!("such file in row {seq}")));
    };
    Ok(web::respond(
        StatusCode::OK,
        "application/octet-stream",
        bot.download(&chat, attachment).await?,
    ))
}
