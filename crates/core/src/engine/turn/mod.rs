//! Running a chat's turns. The [`lane`] decides when; the pipeline takes one [`Attempt`] through
//! the hooks and handlers.

mod attempt;
mod effects;
mod guard;
mod lane;
mod menu;
mod pipeline;
mod seal;
mod sends;

pub(crate) use attempt::Attempt;
pub(crate) use effects::Space;
pub(super) use lane::lane;
