//! The transport against a fake Bot API, over loopback sockets.

mod conformance;
mod decoding;
mod failures;
mod files;
mod lifecycle;
mod polling;
mod rig;
mod secrecy;
mod sending;
mod tolerance;
mod webhook;
