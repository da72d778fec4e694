//! Which handler gets a turn.

mod command;
mod handler;
mod table;
mod texts;
mod trigger;

pub use command::Command;
pub(crate) use command::Parsed;
pub(crate) use handler::{Action, Callback, callback};
pub use handler::{Handler, Next, Plan, PlanAct, plan};
pub(crate) use table::{Reading, Registration, Route, Routes, Selector};
pub use texts::IntoTexts;
pub use trigger::{CallTrigger, Scope, Trigger};
