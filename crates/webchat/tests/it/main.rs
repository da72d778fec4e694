//! The web chat's HTTP protocol, against a real bot on a real socket.

mod conformance;
mod conversation;
mod guards;
mod images;
mod page;
mod support;
