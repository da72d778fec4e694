//! The real refbot process, driven over sockets against a fake Bot API.

mod answers;
mod crash_load;
mod crashes;
mod environment;
mod groups;
mod health;
mod long_replies;
mod polling;
mod redelivery;
mod sending;
#[cfg(unix)]
mod shutdown;
mod support;
mod turns;
mod webhook;
