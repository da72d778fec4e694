//! What a test reads back, and waits for.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use crate::{
    Call, Callback, Event, FakeDiscord, Kind, Sent,
    state::{State, change},
};

const PATIENCE: Duration = Duration::from_secs(20);

/// The record.
impl FakeDiscord {
    /// Every call so far, refused ones included, in order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        self.state.borrow().calls.clone()
    }

    /// The calls of one kind so far, refused ones included.
    pub fn calls_of(&self, kind: Kind) -> Vec<Call> {
        self.state.borrow().calls.iter().filter(|call| call.kind == kind).cloned().collect()
    }

    /// Waits until at least `count` calls of a kind have arrived, and returns them all.
    pub async fn wait_for_calls(&self, kind: Kind, count: usize) -> Vec<Call> {
        let arrived = |state: &State| state.calls.iter().filter(|call| call.kind == kind).count();
        self.wait(&format!("{count} calls of kind {kind:?}"), |state| arrived(state) >= count)
            .await;
        self.calls_of(kind)
    }

    /// The bot's messages in a channel as they are now, deleted ones included.
    pub fn messages(&self, channel: u64) -> Vec<Sent> {
        in_channel(&self.state.borrow().shown, channel).cloned().collect()
    }

    /// Waits for the bot's oldest message in a channel that no wait has yet returned, and returns
    /// it as it first appeared.
    pub async fn next_message(&self, channel: u64) -> Sent {
        self.next_messages(channel, 1).await.remove(0)
    }

    /// Like [`next_message`](Self::next_message), for `count` messages.
    pub async fn next_messages(&self, channel: u64, count: usize) -> Vec<Sent> {
        let end = change(&self.state, |state| {
            let taken = state.taken.entry(channel).or_default();
            *taken += count;
            *taken
        });
        let what = format!("message {end} in channel {channel}");
        self.wait(&what, |state| in_channel(&state.first_shown, channel).count() >= end).await;
        let state = self.state.borrow();
        in_channel(&state.first_shown, channel).take(end).skip(end - count).cloned().collect()
    }

    /// The accepted first response to an interaction, if there is one.
    pub fn callback(&self, interaction: &Event) -> Option<Callback> {
        callback(&self.state.borrow(), interaction).cloned()
    }

    /// Waits for [`callback`](Self::callback).
    pub async fn wait_for_callback(&self, interaction: &Event) -> Callback {
        self.wait("a callback", |state| callback(state, interaction).is_some()).await;
        self.callback(interaction).expect("the wait has ended")
    }

    /// The bot's reactions on a message.
    pub fn reactions(&self, message: u64) -> Vec<String> {
        self.state.borrow().reactions.get(&message).cloned().unwrap_or_default()
    }

    /// A guild's commands, or with `None` the global ones.
    pub fn commands(&self, guild: Option<u64>) -> Vec<Value> {
        self.state.borrow().commands.get(&guild).cloned().unwrap_or_default()
    }

    /// What the fake refused on its own, in calls and on the gateway.
    ///
    /// What a correct client meets too is left out, and shows in [`Call::code`] and
    /// [`Call::status`]: faults, a wrong token, 429s, things that are gone or expired, a late
    /// callback, and a second one after a repeated event or a fault.
    pub fn violations(&self) -> Vec<String> {
        let state = self.state.borrow();
        let of_calls = state.calls.iter().filter_map(|call| {
            Some(format!("{} {}: {}", call.method, call.path, call.violation.as_ref()?))
        });
        of_calls.chain(state.gateway.violations.iter().cloned()).collect()
    }

    /// Panics, listing them, if there are [`violations`](Self::violations).
    #[track_caller]
    pub fn assert_no_violations(&self) {
        let violations = self.violations();
        assert!(violations.is_empty(), "Discord would not take these: {violations:#?}");
    }

    pub(crate) async fn wait(&self, what: &str, done: impl FnMut(&State) -> bool) {
        let timed_out = timeout(PATIENCE, self.state.subscribe().wait_for(done)).await.is_err();
        assert!(
            !timed_out,
            "gave up waiting for {what}; the calls were {:#?}, and the violations {:#?}",
            self.calls(),
            self.violations(),
        );
    }
}

fn in_channel(messages: &[Sent], channel: u64) -> impl Iterator<Item = &Sent> {
    messages.iter().filter(move |sent| sent.channel == channel)
}

fn callback<'a>(state: &'a State, interaction: &Event) -> Option<&'a Callback> {
    state.interactions.get(interaction.token())?.callback.as_ref()
}
