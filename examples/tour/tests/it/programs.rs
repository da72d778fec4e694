//! The programs, as modules.
#![expect(dead_code, reason = "nothing calls their `main`")]

#[path = "../../src/bin/conversation.rs"]
pub(crate) mod conversation;
#[path = "../../src/bin/flow.rs"]
pub(crate) mod flow;
#[path = "../../src/bin/handoff.rs"]
pub(crate) mod handoff;
#[path = "../../src/bin/hooks.rs"]
pub(crate) mod hooks;
#[path = "../../src/bin/jobs.rs"]
pub(crate) mod jobs;
#[path = "../../src/bin/plugin.rs"]
pub(crate) mod plugin;
#[path = "../../src/bin/translations.rs"]
pub(crate) mod translations;
