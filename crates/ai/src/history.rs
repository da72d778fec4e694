//! Turns a chat's transcript into what a model is shown.

use botmesh_core::{Author, Content, Entry, Message as Received, Part, Said, Sender, Status, Turn};
use serde_json::json;

use crate::{
    Ai,
    links::JOINER,
    model::{Message, Reply, Request},
    quoting::{LEGEND, defuse, has_tag, label, piece, tag},
};

/// The most rows of the transcript that are read.
pub(crate) const MAX_ROWS: usize = 100;

enum Line {
    Theirs(String),
    Ours(String),
}

impl Ai {
    /// A request with these instructions, the history that fits the budget, and the turn.
    pub(crate) async fn request<S>(&self, turn: &Turn<S>, instructions: &str) -> Request {
        let rows = if self.history_budget > 0 { turn.history(MAX_ROWS).await } else { Vec::new() };
        let mut left = self.history_budget;
        let mut lines: Vec<_> = (rows.iter().rev())
            .take_while(|row| turn.is_group() || !is_reset(row))
            .filter(|row| self.overhears || !turn.is_group() || row.status != Status::Ignored)
            .filter_map(|row| line(turn, row))
            .take_while(|(Line::Theirs(text) | Line::Ours(text))| {
                left.checked_sub(text.len()).map(|rest| left = rest).is_some()
            })
            .collect();
        lines.reverse();
        // The turn's text, not its messages', as a hook may have rewritten it.
        let said = describe(piece(turn.text()), turn.messages());
        let said = if said.trim().is_empty() { attached(json!("empty message")) } else { said };
        lines.push(Line::Theirs(attribute(turn, turn.sender(), turn.is_edit(), said)));

        let is_tagged = |line: &Line| matches!(line, Line::Theirs(text) if has_tag(text));
        let legend = if lines.iter().any(is_tagged) { LEGEND } else { "" };
        Request {
            system: format!("{instructions}\n\n{legend}").trim().to_owned(),
            messages: alternating(lines),
            max_tokens: self.max_tokens,
            ..Request::default()
        }
    }
}

/// Whether it is the command `reset`, with whatever prefix the bot has.
fn is_reset(row: &Entry) -> bool {
    let text = row.text().trim();
    // Other punctuation before a whole sentence is more likely a quote or a bullet.
    let ends = |c: char| c == '@' || c.is_whitespace() && text.starts_with('/');
    let text = text.split(ends).next().unwrap_or_default();
    let name = text.trim_start_matches(|c: char| c.is_ascii_punctuation());
    matches!(row.said, Said::User(_)) && name != text && name.eq_ignore_ascii_case("reset")
}

fn line<S>(turn: &Turn<S>, row: &Entry) -> Option<Line> {
    let unless_blank = |text: String| Some(text).filter(|text| !text.trim().is_empty());
    let words = |message: &Received| {
        let text = message.words().collect::<Vec<_>>().join("\n");
        unless_blank(describe(defuse(&text), [message].into_iter()))
    };
    Some(match &row.said {
        Said::User(it) => {
            Line::Theirs(attribute(turn, &it.sender, it.is_edit, words(&it.message)?))
        }
        Said::Agent(it) => Line::Theirs(tag("agent", None, &words(&it.message)?)),
        Said::Bot(sent) => {
            let text = match &sent.content {
                Content::Poll(poll) => &poll.question,
                _ => row.text(),
            };
            // The model would copy the joiners into its tools' arguments.
            let text = unless_blank(defuse(&text.replace(JOINER, "")))?;
            match &sent.author {
                Author::Agent(name) => Line::Theirs(tag("agent", Some(name), &text)),
                _ => Line::Ours(text),
            }
        }
        _ => return None,
    })
}

/// A defused text, with what its messages quote and carry.
fn describe<'a>(text: String, messages: impl Iterator<Item = &'a Received>) -> String {
    let (mut quotes, mut parts) = (Vec::new(), Vec::new());
    for message in messages {
        let quote = message.quote.as_ref().filter(|quote| !quote.text.is_empty());
        quotes.extend(quote.map(|quote| tag("quoted", None, &label(&quote.text))));
        parts.extend(message.parts.iter().filter_map(|part| match part {
            Part::Tap(_) if !text.is_empty() => None,
            Part::Tap(tap) => Some(attached(json!({ "tap": tap.id }))),
            // A file's id is the platform's, and can be a URL that gives access to it.
            Part::Attachment(file) => Some(attached(json!(file.kind))),
            other => Some(attached(json!(other))),
        }));
    }
    let text = Some(text).filter(|text| !text.is_empty());
    quotes.into_iter().chain(text).chain(parts).collect::<Vec<_>>().join("\n")
}

fn attached(what: serde_json::Value) -> String {
    tag("attached", None, &label(&what.as_str().map_or_else(|| what.to_string(), str::to_owned)))
}

fn attribute<S>(turn: &Turn<S>, sender: &Sender, is_edit: bool, words: String) -> String {
    let words = if is_edit { tag("edited", None, &words) } else { words };
    if !turn.is_group() {
        return words;
    }
    let role = if sender.id == turn.sender().id { "user" } else { "member" };
    tag(role, sender.name.as_deref().or(sender.username.as_deref()), &words)
}

/// Many chat templates insist that the user begins, and that the two sides take turns.
fn alternating(lines: Vec<Line>) -> Vec<Message> {
    let mut messages = Vec::new();
    if let Some(Line::Ours(_)) = lines.first() {
        messages.push(Message::User("(The chat so far.)".to_owned()));
    }
    for line in lines {
        match (line, messages.last_mut()) {
            (Line::Theirs(more), Some(Message::User(text)))
            | (Line::Ours(more), Some(Message::Assistant(Reply { text, .. }))) => {
                text.extend(["\n", &more]);
            }
            (Line::Theirs(text), _) => messages.push(Message::User(text)),
            (Line::Ours(text), _) => {
                messages.push(Message::Assistant(Reply { text, ..Reply::default() }));
            }
        }
    }
    messages
}
