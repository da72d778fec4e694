//! The connections that writes go on.
//!
//! Redis reads about 16 kB from each connection and then syncs its file, so with `appendfsync always`
//! one connection gets only a few batches into each sync, however many are waiting.

use std::sync::Arc;

use crate::link::Link;

/// About how many usual batches Redis reads from a connection at once.
const BATCHES_PER_READ: usize = 16;
const MOST_CONNECTIONS: usize = 8;

pub(super) struct Writers([Arc<Link>; MOST_CONNECTIONS]);

impl Writers {
    /// All but the first connect only once the load calls for them.
    pub(super) fn new(first: &Arc<Link>) -> Self {
        Self(std::array::from_fn(|n| match n {
            0 => first.clone(),
            _ => Arc::new(Link::new(first.endpoint.clone())),
        }))
    }

    /// The first that has room, or else the least busy. It counts as busier while this is held.
    pub(super) fn pick(&self) -> Arc<Link> {
        let load = |link: &&Arc<Link>| Arc::strong_count(link).max(BATCHES_PER_READ);
        self.0.iter().min_by_key(load).unwrap_or(&self.0[0]).clone()
    }
}
