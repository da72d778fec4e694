//! The real refbot process, driven over sockets against a fake Bot API.

mod answers;
mod conversations;
mod crash_load;
mod crashes;
mod discord;
mod environment;
mod groups;
mod health;
mod long_replies;
mod meta;
mod odd_text;
mod polling;
mod redelivery;
mod reminders;
#[cfg(target_os = "linux")]
mod replicas;
mod sending;
#[cfg(unix)]
mod shutdown;
mod speculation;
mod support;
mod turns;
mod webhook;
