//! The decoder by itself, and the transports between the real engine and a fake Graph API.

mod calls;
mod conformance;
mod decoding;
mod failures;
mod native;
mod rig;
mod sending;
mod settings;
mod tolerance;
mod webhook;
