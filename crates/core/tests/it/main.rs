//! The engine through its public API, on the paused clock unless a test needs sockets.

mod config;
mod context;
mod conversations;
mod crashes;
mod edits;
mod failures;
mod faults;
mod http;
mod identity;
mod intake;
mod lifecycle;
mod mistakes;
mod routing;
mod secrecy;
mod send_failures;
mod sending;
mod support;
mod turns;
