//! The events that go no further, whatever is stored.

use botmesh_spi::{Event, EventKind, Origin, Part};

use super::echo::Sent;
use crate::{engine::Engine, metrics::Dropped};

const MAX_ID_BYTES: usize = 512;

impl Engine {
    /// Whether an event is valid and is no echo. `echoed` gathers the sends that its batch echoes.
    pub(super) fn screen(&self, channel: usize, event: &Event, echoed: &mut Vec<Sent>) -> bool {
        let (channel, accounts) = &self.channels[channel];
        let unknown = || format!("its account {:.64} is not one of the transport's", event.account);
        let account = check(event).map_err(String::from);
        let account = match account.and_then(|()| accounts.get(&event.account).ok_or_else(unknown))
        {
            Ok(account) => account,
            Err(breach) => {
                channel.counters.dropped(Dropped::Invalid);
                self.bot.report(
                    format!("{} gave an invalid event: {breach}", channel.name).into(),
                    None,
                );
                return false;
            }
        };
        let send = self.echoes.as_ref().and_then(|filter| filter.find(account, event, self.now()));
        let send = send.filter(|send| !echoed.contains(send));
        let is_echo = send.is_some();
        echoed.extend(send);
        if is_echo || event.origin == Origin::Bot {
            channel.counters.dropped(Dropped::Echo);
            return false;
        }
        true
    }
}

/// Says how an event breaks the transport contract, if it does.
fn check(event: &Event) -> Result<(), &'static str> {
    let message = match &event.kind {
        EventKind::Message(message) | EventKind::Edit(message) => Some(message),
        _ => None,
    };
    let needs_sender =
        message.is_some() || matches!(event.kind, EventKind::Typing | EventKind::TypingStopped);
    if needs_sender && event.sender.is_none() {
        return Err("it has no sender");
    }
    let senders = event.sender.iter().flat_map(|sender| sender.aliases.iter().chain([&sender.id]));
    let mut identities = event.chat.aliases.iter().chain([&event.chat.id]).chain(senders);
    if identities.any(|id| id.is_empty() || id.len() > MAX_ID_BYTES) {
        return Err("an id of its chat or sender is empty or over 512 bytes");
    }
    if message
        .map(|message| &message.id)
        .into_iter()
        .chain([&event.id])
        .any(|id| id.len() > MAX_ID_BYTES)
    {
        return Err("its id is over 512 bytes");
    }
    let mut parts = message.iter().flat_map(|message| &message.parts);
    if parts.any(|part| matches!(part, Part::Location(place) if !place.is_valid())) {
        return Err("its location is not on the globe");
    }
    Ok(())
}
