//! Where something happens.

use serde_json::{Value, json};

use crate::{
    BOT_ID,
    events::objects::{member, user},
    ids::now,
};

/// A direct channel, a guild's text channel or a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chat {
    /// The id that messages are sent to.
    pub channel: u64,
    /// `None` for a direct channel.
    pub guild: Option<u64>,
    /// The channel that a thread is in.
    pub parent: Option<u64>,
}

impl Chat {
    /// A direct channel. Its recipient is the first user to act in it.
    pub const fn direct(channel: u64) -> Self {
        Self { channel, guild: None, parent: None }
    }

    /// A guild's text channel.
    pub const fn guild(guild: u64, channel: u64) -> Self {
        Self { channel, guild: Some(guild), parent: None }
    }

    /// A public thread in the channel `parent`.
    pub const fn thread(guild: u64, parent: u64, thread: u64) -> Self {
        Self { channel: thread, guild: Some(guild), parent: Some(parent) }
    }

    pub(crate) fn channel_type(self) -> u8 {
        match (self.guild, self.parent) {
            (None, _) => 1,
            (_, None) => 0,
            _ => 11,
        }
    }

    pub(crate) fn to_json(self, recipient: Option<u64>) -> Value {
        let mut channel = json!({
            "id": self.channel.to_string(), "type": self.channel_type(), "flags": 0,
            "last_message_id": null,
        });
        let Some(guild) = self.guild else {
            channel["recipients"] = recipient.into_iter().map(user).collect();
            return channel;
        };
        channel["guild_id"] = guild.to_string().into();
        channel["name"] = format!("channel-{}", self.channel).into();
        channel["parent_id"] = self.parent.map(|id| id.to_string()).into();
        channel["rate_limit_per_user"] = 0.into();
        if self.parent.is_some() {
            channel["owner_id"] = BOT_ID.to_string().into();
            channel["thread_metadata"] = json!({
                "archived": false, "locked": false, "auto_archive_duration": 1440,
                "archive_timestamp": now(), "create_timestamp": now(),
            });
        } else {
            channel["position"] = 0.into();
            channel["permission_overwrites"] = json!([]);
        }
        channel
    }

    /// Adds the fields that say where an event happened, and the actor's membership.
    pub(crate) fn locate(self, mut data: Value, actor: Option<u64>) -> Value {
        data["channel_id"] = self.channel.to_string().into();
        if let Some(guild) = self.guild {
            data["guild_id"] = guild.to_string().into();
            if let Some(actor) = actor {
                data["member"] = member(actor);
            }
        }
        data
    }
}
