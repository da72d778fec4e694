//! The shop, from its rules for reading text up to the real process.

mod confirmation;
mod conversation;
mod extraction;
mod orders;
mod process;
mod support;
