//! Describes a lane's steps for observers. None of this runs unless there is one.

use super::{Attempt, attempt::Claim};
use crate::{
    Activity,
    engine::chat::{Chat, Locked},
};

pub(super) fn waiting(locked: &mut Locked<'_>) -> Vec<Activity> {
    let chat = locked.chat.key.clone();
    let each = locked.signals().news().map(|(until, unread)| {
        let messages = unread.map(|unread| unread.item.message.id.clone()).collect();
        Activity::Waiting { chat: chat.clone(), messages, until }
    });
    each.collect()
}

pub(super) fn began(attempt: &Attempt) -> Option<Activity> {
    let messages = attempt.messages.iter().map(|inbound| inbound.message.id.clone()).collect();
    Some(Activity::Began { chat: attempt.chat.key.clone(), messages })
}

pub(super) fn gave_way(chat: &Chat) -> Option<Activity> {
    Some(Activity::GaveWay { chat: chat.key.clone() })
}

pub(super) fn separated(chat: &Chat) -> Option<Activity> {
    Some(Activity::Separated { chat: chat.key.clone() })
}

pub(super) fn cancelled(chat: &Chat, claim: &Claim) -> Option<Activity> {
    let messages = claim.messages.iter().map(|unread| unread.item.message.id.clone()).collect();
    Some(Activity::Cancelled { chat: chat.key.clone(), messages })
}
