//! The staff's side of a handoff, a line of text at a time. `main` connects it to the terminal.

use botmesh_core::{Author, Ending, Entry, HandedOff, Message, Said, prelude::*};

use crate::person;

const USAGE: &str = "Type /list to see who is waiting, /open 1 to take the first, \
                     then your replies, and /done to give the chat back.";

/// One member of staff's view of the chats that wait for a person.
#[derive(Debug)]
pub struct Desk {
    bot: Bot,
    /// As last shown, so that a number keeps its meaning while customers come and go.
    listed: Vec<ChatKey>,
    open: Option<ChatKey>,
}

impl Desk {
    /// A desk with no chat open.
    pub fn new(bot: Bot) -> Self {
        Self { bot, listed: Vec::new(), open: None }
    }

    /// What the staff should be told of an event, if anything.
    pub fn news(event: &Event) -> Option<String> {
        match event {
            Event::HandedOff(handoff) => Some(format!("{} wants a person. {USAGE}", handoff.chat)),
            Event::Resumed { chat, .. } => Some(format!("{chat} is back with the bot.")),
            Event::Turn { turn, messages, .. } if turn.ending == Ending::HandedOff => {
                let lines = messages.iter().map(|it| format!("{}: {}", turn.chat, shown(it)));
                Some(lines.collect::<Vec<_>>().join("\n"))
            }
            _ => None,
        }
    }

    /// Carries out a command, or sends any other line to the open chat. Returns what to show.
    pub async fn enter(&mut self, line: &str) -> Outcome<String> {
        let waiting = person::waiting(&self.bot).await?;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["/list"] => return Ok(self.list(&waiting)),
            ["/open", number] => return self.open(number).await,
            ["/done"] => {}
            [first, ..] if !first.starts_with('/') => {}
            _ => return Ok(USAGE.to_owned()),
        }
        let Some(chat) = &self.open else { return Ok(USAGE.to_owned()) };
        let Some(handoff) = waiting.iter().find(|handoff| handoff.chat == *chat) else {
            return Ok("That chat is back with the bot, so nothing was sent.".to_owned());
        };
        if line.trim() == "/done" {
            self.bot.resume(chat).await?;
            self.bot.send(chat, t("person-gone")).await?;
            self.open = None;
            return Ok("Closed.".to_owned());
        }
        // Each reply starts the expiry afresh.
        self.bot.handoff(chat, person::handoff(&handoff.reason)).await?;
        self.bot.send(chat, Draft::from(line.trim()).by_agent("Lamp shop")).await?;
        Ok("Sent.".to_owned())
    }

    fn list(&mut self, waiting: &[HandedOff]) -> String {
        self.listed = waiting.iter().map(|handoff| handoff.chat.clone()).collect();
        if waiting.is_empty() {
            return "Nobody is waiting.".to_owned();
        }
        let line = |(number, it): (u32, &HandedOff)| {
            format!("{number}. {}: {}", it.chat, printable(&it.reason))
        };
        (1..).zip(waiting).map(line).collect::<Vec<_>>().join("\n")
    }

    async fn open(&mut self, number: &str) -> Outcome<String> {
        if self.listed.is_empty() {
            self.list(&person::waiting(&self.bot).await?);
        }
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        self.open = index.and_then(|index| self.listed.get(index)).cloned();
        let Some(chat) = &self.open else { return Ok("No chat has that number.".to_owned()) };
        let transcript = self.bot.transcript(chat, None, 20).await?;
        Ok(transcript.iter().map(row).collect::<Vec<_>>().join("\n"))
    }
}

fn row(entry: &Entry) -> String {
    match &entry.said {
        Said::User(inbound) => format!("customer: {}", shown(&inbound.message)),
        Said::Bot(sent) if sent.author == Author::Bot => {
            format!("bot: {}", printable(entry.text()))
        }
        _ => format!("staff: {}", printable(entry.text())),
    }
}

fn shown(message: &Message) -> String {
    match message.text.as_str() {
        "" => format!("({:?})", message.kind()),
        text => printable(text),
    }
}

/// A customer's control characters must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
