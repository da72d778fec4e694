//! The engine through its public API, on the paused clock unless a test needs sockets.

mod config;
mod context;
mod crashes;
mod edits;
mod failures;
mod faults;
mod handoff;
mod http;
mod identity;
mod idle;
mod intake;
mod job_failures;
mod jobs;
mod lifecycle;
mod plugins;
mod profiles;
mod routing;
mod secrecy;
mod send_failures;
mod sending;
mod slash_commands;
mod speculation;
mod support;
mod turns;
