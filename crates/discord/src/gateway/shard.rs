//! One connection, as a twilight shard.
//!
//! A shard reconnects by itself, at once and with no thought for the budget. So each is used for one
//! connection and dropped.

use std::time::Duration;

use futures_util::StreamExt as _;
use secrecy::ExposeSecret;
use tokio::time::timeout;
use twilight_gateway::{
    CloseFrame, ConfigBuilder, Message, Shard, ShardId, ShardState, queue::InMemoryQueue,
};

use super::bookmark::Bookmark;
use crate::session::Session;

const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn open(session: &Session, id: ShardId, url: &str, from: Option<&Bookmark>) -> Shard {
    // This queue never waits: a new session has had its permit.
    let queue = InMemoryQueue::new(0, 1, Duration::from_secs(24 * 3600), 1);
    let token = session.api.token().expose_secret().to_owned();
    let mut config =
        ConfigBuilder::new(token, session.intents).queue(queue).proxy_url(url.to_owned());
    if let Some(Bookmark { session, sequence, .. }) = from {
        config = config.session(twilight_gateway::Session::new(*sequence, session.to_string()));
    }
    Shard::with_config(id, config.build())
}

/// Closes so that the session can be resumed, which a normal close would rule out.
pub(super) async fn suspend(mut shard: Shard) {
    if matches!(shard.state(), ShardState::Disconnected { .. } | ShardState::FatallyClosed) {
        return;
    }
    shard.close(CloseFrame::RESUME);
    let closed = async { while let Some(Ok(Message::Text(_))) = shard.next().await {} };
    let _ = timeout(CLOSE_TIMEOUT, closed).await;
}
