//! What the end of a connection means.

use botmesh_spi::{ErrorClass, Refusal, TransportError};
use twilight_gateway::ShardId;

pub(super) enum Ending {
    /// The session can be resumed.
    Dropped(String),
    /// The session is gone, for this reason.
    Expired(&'static str),
    /// Connecting again would end the same way.
    Fatal(TransportError),
    /// The buffer is full.
    Overflow,
    /// The bot is stopping.
    Closing,
}

impl Ending {
    pub(super) fn of_code(code: Option<u16>) -> Self {
        let Some(code) = code else { return Self::Dropped("it closed with no code".into()) };
        let cause = match code {
            4007 => return Self::Expired("Discord does not know the sequence number"),
            4009 => return Self::Expired("it timed out"),
            4004 => "the token is wrong: reset it on the Bot page of the developer portal",
            4010 => "the shard is invalid: restart the bot",
            4011 => "the bot is in too many servers for its shards: restart it to get more",
            4012 => "this version of the gateway is gone: upgrade botmesh",
            4013 => "the intents are invalid: upgrade botmesh",
            4014 => {
                "the message content intent is not granted: switch it on on the Bot page of the developer portal, or use `message_content(false)`, and restart the bot"
            }
            _ => return Self::Dropped(format!("it closed with code {code}")),
        };
        let detail = format!("Discord's gateway shut the bot out with code {code}, as {cause}");
        Self::Fatal(TransportError::new(ErrorClass::Unavailable, detail))
    }
}

pub(super) fn session_lost(shard: ShardId, why: &str) -> TransportError {
    let detail = format!(
        "the Discord session of shard {} cannot be resumed ({why}): events since it was last connected are lost",
        shard.number()
    );
    TransportError::permanent(Refusal::Invalid, detail)
}
