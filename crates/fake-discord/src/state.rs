//! Everything that the fake remembers.

use std::{
    collections::{BTreeMap, HashMap},
    time::Instant,
};

use serde_json::Value;
use tokio::sync::watch;

use crate::{
    BOT_ID, Call, Chat, Event, Sent,
    error::{Outcome, Refusal},
    fault::Scripted,
    files::Files,
    gateway::Gateway,
    ids::id_of,
    rest::{buckets::Buckets, interactions::Interaction},
};

pub(crate) type Shared = watch::Sender<State>;

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) gateway: Gateway,
    pub(crate) files: Files,
    /// Each with its recipient, if it is direct.
    pub(crate) channels: BTreeMap<u64, (Chat, Option<u64>)>,
    /// Everyone's messages that still exist.
    pub(crate) messages: HashMap<u64, Value>,
    /// By token.
    pub(crate) interactions: HashMap<String, Interaction>,
    /// The message that each nonce last made, and when.
    pub(crate) nonces: HashMap<String, (u64, Instant)>,
    /// The bot's own, by message.
    pub(crate) reactions: HashMap<u64, Vec<String>>,
    /// By guild; `None` for the global ones.
    pub(crate) commands: HashMap<Option<u64>, Vec<Value>>,
    pub(crate) buckets: Option<Buckets>,
    pub(crate) faults: Vec<Scripted>,
    pub(crate) calls: Vec<Call>,
    /// The bot's messages as they first appeared, so that a quick edit cannot race a wait.
    pub(crate) first_shown: Vec<Sent>,
    /// The same, as they are now.
    pub(crate) shown: Vec<Sent>,
    /// How many of each channel's messages the test has waited for.
    pub(crate) taken: HashMap<u64, usize>,
    pub(crate) stopped: bool,
}

impl State {
    /// Makes what an event tells of true, and then sends it.
    pub(crate) fn dispatch(&mut self, event: &Event) {
        if let Some(chat) = event.chat {
            self.learn_channel(chat, event.actor.filter(|&actor| actor != BOT_ID));
        }
        match (event.name.as_str(), id_of(&event.data["id"])) {
            ("MESSAGE_CREATE", Some(id)) => {
                self.messages.entry(id).or_insert_with(|| event.data.clone());
            }
            ("MESSAGE_UPDATE", Some(id)) => drop(self.messages.insert(id, event.data.clone())),
            ("MESSAGE_DELETE", Some(id)) => self.forget_message(id),
            ("GUILD_CREATE", Some(id)) => {
                let channels = event.data["channels"].as_array().into_iter().flatten();
                for channel in channels.filter_map(|channel| id_of(&channel["id"])) {
                    self.learn_channel(Chat::guild(id, channel), None);
                }
                self.gateway.guilds.insert(id, event.data.clone());
            }
            ("GUILD_DELETE", Some(id)) => drop(self.gateway.guilds.remove(&id)),
            _ => {}
        }
        let deliveries = self.gateway.broadcast(&event.name, &event.data);
        if event.name == "INTERACTION_CREATE" && event.data["token"].is_string() {
            let known = self.interactions.entry(event.token().into());
            known.or_insert_with(|| Interaction::new(event.data.clone())).deliveries += deliveries;
        }
    }

    pub(crate) fn learn_channel(&mut self, chat: Chat, actor: Option<u64>) {
        let (_, recipient) = self.channels.entry(chat.channel).or_insert((chat, None));
        *recipient = recipient.or(actor).filter(|_| chat.guild.is_none());
    }

    pub(crate) fn chat(&self, channel: u64) -> Outcome<Chat> {
        let known = self.channels.get(&channel).map(|(chat, _)| *chat);
        known.ok_or_else(|| Refusal::blameless(404, 10003))
    }

    pub(crate) fn message(&self, chat: Chat, id: u64) -> Outcome<Value> {
        let is_here = |message: &&Value| id_of(&message["channel_id"]) == Some(chat.channel);
        self.messages
            .get(&id)
            .filter(is_here)
            .cloned()
            .ok_or_else(|| Refusal::blameless(404, 10008))
    }

    pub(crate) fn forget_message(&mut self, id: u64) {
        self.messages.remove(&id);
        if let Some(sent) = self.shown.iter_mut().find(|sent| sent.id == id) {
            sent.deleted = true;
        }
    }
}

pub(crate) fn change<T>(state: &Shared, change: impl FnOnce(&mut State) -> T) -> T {
    let mut outcome = None;
    state.send_modify(|state| outcome = Some(change(state)));
    outcome.expect("the closure has run")
}

pub(crate) async fn stopped(state: Shared) {
    drop(state.subscribe().wait_for(|state| state.stopped).await);
}
