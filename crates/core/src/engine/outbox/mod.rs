//! Sending. Every send is stored in its chat's outbox first, and the [`courier`] delivers from
//! there.

mod courier;
mod elsewhere;
mod gate;
mod late_fallback;
mod obstacle;
mod pacing;
mod queue;
mod settle;
mod waiters;

pub(super) use courier::courier;
pub(super) use gate::Gate;
pub(super) use queue::Outgoing;
pub(crate) use queue::queue_outside_turn;
pub(super) use settle::without_file;
pub(crate) use waiters::Ticket;
pub(super) use waiters::Waiters;
