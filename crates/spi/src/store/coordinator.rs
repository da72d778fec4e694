//! What replicas of one bot need besides a store.

use std::{sync::Arc, time::Duration};

use super::StoreError;
use crate::{BoxFuture, Rate, Timestamp};

/// Lets several processes be one bot: it says which of them are alive and what time it is, carries
/// their notices to each other, and shares out rates.
///
/// It does not know who works on what. A replica has one lease, under a random number, and the
/// engine writes that number into each chat that the replica takes. Once the lease is over, others
/// may take those chats.
///
/// All times are by one clock, the coordinator's. Any future may be dropped. A call that gets no
/// answer has to fail within a few seconds, and none may block others while its caller is stalled.
pub trait Coordinator: Send + Sync + 'static {
    /// Begins a lease for a number that has never had one. The number is at most `i64::MAX`.
    fn join(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>>;

    /// Makes a lease last this long from now, unless it is over. One that is over never comes back.
    fn renew(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>>;

    /// Ends a lease at once.
    fn leave(&self, replica: u64) -> BoxFuture<'_, Result<(), StoreError>>;

    /// Gives a notice to everyone who is listening, the sender too. It is at most
    /// [`MAX_NOTICE_BYTES`] long and holds no NUL. Notices only make things faster, so one may be lost.
    fn publish<'a>(&'a self, notice: &'a str) -> BoxFuture<'a, Result<(), StoreError>>;

    /// Passes each notice to `hear` until the connection fails, and returns why. The engine then calls
    /// it again.
    fn listen<'a>(&'a self, hear: &'a (dyn Fn(&str) + Send + Sync)) -> BoxFuture<'a, StoreError>;

    /// Takes the next token from the bucket with this name, which may hold any text, and returns how
    /// long to wait before using it.
    ///
    /// A bucket can be kept as the time `full` at which it will be full again, and forgotten once that
    /// has passed. The wait is `max(0, full - now - (burst - 1) * interval)`, after which `full`
    /// becomes `max(full, now) + interval`.
    fn reserve<'a>(
        &'a self,
        bucket: &'a str,
        rate: Rate,
    ) -> BoxFuture<'a, Result<Duration, StoreError>>;
}

/// The longest notice that the engine [publishes](Coordinator::publish).
pub const MAX_NOTICE_BYTES: usize = 7000;

/// Who is alive, once a lease has been begun or renewed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roster {
    /// The coordinator's time.
    pub now: Timestamp,
    /// The numbers whose leases are not over, in any order. It has every one whose
    /// [`join`](Coordinator::join) had returned when this call began.
    pub alive: Vec<u64>,
}

impl Roster {
    /// These are `alive` at `now`.
    pub fn new(now: Timestamp, alive: Vec<u64>) -> Self {
        Self { now, alive }
    }
}

/// Lets an application choose its coordinator at run time.
impl<C: Coordinator + ?Sized> Coordinator for Arc<C> {
    fn join(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        C::join(self, replica, lease)
    }

    fn renew(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        C::renew(self, replica, lease)
    }

    fn leave(&self, replica: u64) -> BoxFuture<'_, Result<(), StoreError>> {
        C::leave(self, replica)
    }

    fn publish<'a>(&'a self, notice: &'a str) -> BoxFuture<'a, Result<(), StoreError>> {
        C::publish(self, notice)
    }

    fn listen<'a>(&'a self, hear: &'a (dyn Fn(&str) + Send + Sync)) -> BoxFuture<'a, StoreError> {
        C::listen(self, hear)
    }

    fn reserve<'a>(
        &'a self,
        bucket: &'a str,
        rate: Rate,
    ) -> BoxFuture<'a, Result<Duration, StoreError>> {
        C::reserve(self, bucket, rate)
    }
}
