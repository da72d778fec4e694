//! Where the bot's polls are, kept in its store because a vote names no chat.
//!
//! A direct chat's is a note of the chat that is named after its user, so that erasing them deletes it.

use std::time::Duration;

use botmesh_spi::{
    Chat, ChatKind, ErrorClass, Event, EventKind, Host, HostError, Id, Note, PollVote,
    TransportError,
};
use serde::{Deserialize, Serialize};

use crate::{Vote, address::Address};

const LIFETIME: Duration = Duration::from_hours(365 * 24);

#[derive(Serialize, Deserialize)]
pub(crate) struct SentPoll {
    chat: Id,
    kind: ChatKind,
    message: Id,
}

impl SentPoll {
    /// The poll is already in the chat, so a failure here must not fail its send.
    pub(super) async fn save(
        host: &dyn Host,
        account: &str,
        poll: &str,
        address: &Address,
        message: Id,
    ) {
        let sent = Self { chat: Id::of(address), kind: address.kind(), message };
        let (name, json) = (note_name(poll), serde_json::to_vec(&sent).expect("plain strings"));
        let user = address.user();
        let note = match &user {
            Some(user) => Note::of_chat(account, user, &name),
            None => Note::of_account(account, &name),
        };
        if let Err(err) = host.save(note, json.into(), Some(LIFETIME)).await {
            let detail = format!("votes in a Telegram poll will be missed: {err}");
            host.report(TransportError::new(ErrorClass::Retry, detail));
        }
    }

    pub(crate) async fn load(
        host: &dyn Host,
        account: &str,
        vote: &Vote,
    ) -> Result<Option<Self>, HostError> {
        let name = note_name(&vote.poll);
        let mut json = host.load(Note::of_account(account, &name)).await?;
        if let (None, Some(voter)) = (&json, &vote.voter) {
            json = host.load(Note::of_chat(account, &voter.id, &name)).await?;
        }
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub(crate) fn event(self, account: Id, vote: Vote) -> Event {
        let mut choice = PollVote::default();
        choice.target = self.message;
        choice.options = vote.options;
        let chat = Chat::new(self.chat, self.kind);
        let mut event = Event::new(account, chat, vote.voter, EventKind::PollVote(choice));
        event.id = vote.id;
        event
    }
}

fn note_name(poll: &str) -> String {
    format!("poll:{poll}")
}
