//! The sidecar's files, carried in the program.

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../sidecar/", $path)))),*]
    };
}

pub(crate) const ENTRY: &str = "src/main.js";

/// Each path and its content.
pub(crate) const FILES: &[(&str, &str)] = embed![
    "package.json",
    "package-lock.json",
    "src/bridge.js",
    "src/content.js",
    "src/disconnects.js",
    "src/events.js",
    "src/failure.js",
    "src/files.js",
    "src/groups.js",
    "src/history.js",
    "src/listen.js",
    "src/login.js",
    "src/main.js",
    "src/messages.js",
    "src/network.js",
    "src/notes.js",
    "src/people.js",
    "src/pipe.js",
    "src/polls.js",
    "src/preview.js",
    "src/recent.js",
    "src/send.js",
    "src/session.js",
    "src/signals.js",
    "src/silence.js",
];
