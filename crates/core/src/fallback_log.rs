//! Where warnings and errors go in a program that has no `tracing` subscriber.

use std::{
    fmt::{self, Write as _},
    io::{self, Write as _},
};

use tracing::{
    Event, Level, Metadata, Subscriber,
    field::Field,
    level_filters::LevelFilter,
    span::{Attributes, Id, Record},
    subscriber::NoSubscriber,
};

/// Does nothing if the program has a subscriber.
pub(crate) fn install() {
    if tracing::dispatcher::get_default(|current| current.is::<NoSubscriber>()) {
        let _ = tracing::subscriber::set_global_default(Stderr);
    }
}

struct Stderr;

impl Subscriber for Stderr {
    fn enabled(&self, it: &Metadata<'_>) -> bool {
        // Another crate's lines may hold a token or what a user wrote.
        it.is_event() && *it.level() <= Level::WARN && it.target().starts_with("botmesh")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::WARN)
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = format!("botmesh {}:", event.metadata().level());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let _ = match field.name() {
                "message" => write!(line, " {value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        // An error's text must not begin a line of its own, or steer the terminal.
        let _ = writeln!(io::stderr(), "{}", line.replace(char::is_control, " "));
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
