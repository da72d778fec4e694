//! The stored forms, and the `Kv` adapter.

mod json;
mod kv_commits;
mod kv_layout;
mod memory;
