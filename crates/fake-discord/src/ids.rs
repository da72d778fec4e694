//! Who the bot is, and new ids and timestamps.

use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use serde_json::Value;

/// The only token that the fake accepts.
pub const TOKEN: &str = "fake-discord.bot.token";
/// The bot's user id.
pub const BOT_ID: u64 = 900_000_000_000_000_001;
/// The application's id. It differs from the bot's, as an old application's does.
pub const APPLICATION_ID: u64 = 900_000_000_000_000_002;
/// The role that Discord manages for the bot, in every guild.
pub const BOT_ROLE_ID: u64 = 900_000_000_000_000_003;

const DISCORD_EPOCH_MS: i64 = 1_420_070_400_000;

/// The id of a guild on this shard, for any number of shards above it.
pub const fn guild_on_shard(shard: u64) -> u64 {
    (shard << 22) + 1
}

/// A snowflake of this moment, greater than all before it.
pub(crate) fn next_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    let now = (Timestamp::now().as_millisecond() - DISCORD_EPOCH_MS).unsigned_abs() << 22;
    LAST.fetch_max(now, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// Reads an id, which Discord takes as a string or a number.
pub(crate) fn id_of(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

pub(crate) fn now() -> String {
    format_time(Timestamp::now())
}

/// Discord writes an offset rather than `Z`, and some clients insist on it.
pub(crate) fn format_time(time: Timestamp) -> String {
    format!("{time:.6}").replace('Z', "+00:00")
}
