//! The transcript as a visitor sees it. Nothing reaches a browser that is not named here.

use botmesh_spi::{
    Author, Button, ButtonAction, Content, Entry, ListRow, Message, Outbound, Said, Source, Status,
    Timestamp,
};
use serde::Serialize;

use crate::{
    limits,
    rich_text::{self, Node},
};

/// One page of history.
#[derive(Serialize)]
pub(crate) struct Page<'a> {
    messages: Vec<Shown<'a>>,
    /// Where a stream should start from.
    newest: u64,
    /// Where the page before this one ends, if there is one.
    older: Option<u64>,
}

impl<'a> Page<'a> {
    /// The rows to ask for: one more than is shown tells whether there are older ones.
    pub(crate) const ROWS: usize = limits::PAGE_ROWS + 1;

    pub(crate) fn of(rows: &'a [Entry]) -> Self {
        let (older, rows) = rows.split_at(rows.len().saturating_sub(limits::PAGE_ROWS));
        Self {
            messages: rows.iter().filter_map(Shown::of).collect(),
            newest: rows.last().map_or(0, |row| row.seq),
            older: older.last().map(|row| row.seq + 1),
        }
    }
}

/// One message.
#[derive(Serialize)]
pub(crate) struct Shown<'a> {
    seq: u64,
    at: Timestamp,
    from: Side,
    #[serde(flatten)]
    body: Body<'a>,
}

impl<'a> Shown<'a> {
    /// `None` for a row that was never delivered, or was taken back.
    pub(crate) fn of(entry: &'a Entry) -> Option<Self> {
        let (from, body) = match &entry.said {
            Said::User(inbound) if entry.status != Status::Deleted => {
                (Side::Visitor, Body::inbound(&inbound.message))
            }
            Said::Bot(outbound) if entry.status.was_sent() => {
                (Side::Bot, Body::outbound(outbound)?)
            }
            _ => return None,
        };
        Some(Self { seq: entry.seq, at: entry.at, from, body })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Side {
    Visitor,
    Bot,
}

#[derive(Default, Serialize)]
struct Body<'a> {
    id: &'a str,
    text: Vec<Node<'a>>,
    /// The person who wrote through the bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<Picture<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buttons: Vec<Choice<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<Menu<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tap: Option<Tapped<'a>>,
}

impl<'a> Body<'a> {
    fn inbound(message: &'a Message) -> Self {
        Self {
            id: &message.id,
            text: rich_text::plain(&message.text),
            image: message.attachments().next().map(|file| Picture::File(&file.id)),
            tap: message.tap().map(|tap| Tapped { button: &tap.id, on: tap.on.as_deref() }),
            ..Self::default()
        }
    }

    fn outbound(outbound: &'a Outbound) -> Option<Self> {
        let text = rich_text::styled(outbound.content.text()?);
        let mut body = Self { id: &outbound.id, text, ..Self::default() };
        if let Author::Agent(name) = &outbound.author {
            body.agent = Some(name);
        }
        match &outbound.content {
            Content::Text(_) => {}
            Content::Media(media) => body.image = Picture::of(&media.source),
            Content::Buttons(menu) => {
                body.buttons = menu.buttons.iter().filter_map(Choice::button).collect();
            }
            Content::List(list) => {
                let rows = list.rows.iter().map(Choice::row).collect();
                body.list = Some(Menu { label: &list.label, rows });
            }
            _ => return None,
        }
        Some(body)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Picture<'a> {
    File(&'a str),
    Url(&'a str),
}

impl<'a> Picture<'a> {
    fn of(source: &'a Source) -> Option<Self> {
        match source {
            Source::Id(id) => Some(Self::File(id)),
            Source::Url(url) => Some(Self::Url(url)),
            _ => None,
        }
    }
}

#[derive(Serialize)]
struct Menu<'a> {
    label: &'a str,
    rows: Vec<Choice<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Choice<'a> {
    Tap {
        label: &'a str,
        id: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        description: &'a str,
    },
    Link {
        label: &'a str,
        url: &'a str,
    },
}

impl<'a> Choice<'a> {
    fn button(Button { label, action, .. }: &'a Button) -> Option<Self> {
        match action {
            ButtonAction::Tap(id) => Some(Self::Tap { label, id, description: "" }),
            ButtonAction::Link(url) if rich_text::is_safe_link(url) => {
                Some(Self::Link { label, url })
            }
            _ => None,
        }
    }

    fn row(ListRow { id, label, description, .. }: &'a ListRow) -> Self {
        Self::Tap { label, id, description }
    }
}

#[derive(Serialize)]
struct Tapped<'a> {
    button: &'a str,
    on: Option<&'a str>,
}
