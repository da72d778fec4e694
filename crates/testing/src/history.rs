//! What has happened on a platform, and the earlier messages that people can point at.

use std::time::Duration;

use botmesh_spi::{Button, ButtonAction, Content, Event, EventKind, Id, Message, Part, Tap};

#[derive(Clone)]
pub(crate) struct Moment {
    pub(crate) at: Duration,
    pub(crate) what: Happening,
}

#[derive(Clone)]
pub(crate) enum Happening {
    Heard(Box<Event>),
    Sent { chat: Id, id: Id, content: Content },
    Restart,
}

impl Moment {
    pub(crate) fn chat(&self) -> Option<&Id> {
        match &self.what {
            Happening::Heard(event) => Some(&event.chat.id),
            Happening::Sent { chat, .. } => Some(chat),
            Happening::Restart => None,
        }
    }
}

/// The refs of what a user has sent to a chat, newest first.
pub(crate) fn messages<'a>(
    history: &'a [Moment],
    chat: &'a str,
    user: &'a str,
) -> impl Iterator<Item = &'a Id> {
    history.iter().rev().filter_map(move |moment| {
        let Happening::Heard(event) = &moment.what else { return None };
        let EventKind::Message(message) = &event.kind else { return None };
        (event.chat.id == chat && event.sender.as_ref()?.id == user).then_some(&message.id)
    })
}

/// The bot's messages in a chat, newest first.
pub(crate) fn replies<'a>(
    history: &'a [Moment],
    to: &'a str,
) -> impl Iterator<Item = (&'a Id, &'a Content)> {
    use Content::{Delete, Edit, Reaction};

    history.iter().rev().filter_map(move |moment| match &moment.what {
        Happening::Sent { content: Delete { .. } | Edit { .. } | Reaction { .. }, .. } => None,
        Happening::Sent { chat, id, content } if *chat == to => Some((id, content)),
        _ => None,
    })
}

/// A message's buttons, or its list's rows as buttons.
pub(crate) fn buttons(content: &Content) -> Vec<Button> {
    match content {
        Content::Buttons(it) => it.buttons.clone(),
        Content::Card(it) => it.buttons.clone(),
        Content::List(it) => it.rows.iter().map(|it| Button::tap(&it.id, &it.label)).collect(),
        _ => Vec::new(),
    }
}

/// What pressing each button and list row in a chat would send, newest first.
pub(crate) fn taps<'a>(history: &'a [Moment], chat: &'a str) -> impl Iterator<Item = Message> {
    replies(history, chat).flat_map(|(on, content)| {
        buttons(content).into_iter().filter_map(|button| {
            let ButtonAction::Tap(id) = button.action else { return None };
            let mut tap = Tap::new(id);
            tap.on = Some(on.clone());
            Some(Message::new("", button.label).with(Part::Tap(tap)))
        })
    })
}
