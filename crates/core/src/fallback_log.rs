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

/// Does nothing if the program has a subscriber, or a logger, to which `tracing` forwards only while
/// there is no subscriber.
pub(crate) fn install() {
    let has_logger = log::max_level() != log::LevelFilter::Off;
    if !has_logger && tracing::dispatcher::get_default(|current| current.is::<NoSubscriber>()) {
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

/// It is here for a process of its own, as loggers and subscribers are global.
#[test]
fn a_programs_logger_goes_on_getting_events() {
    struct Lines(parking_lot::Mutex<Vec<String>>);

    impl log::Log for Lines {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            self.0.lock().push(record.args().to_string());
        }

        fn flush(&self) {}
    }

    static LINES: Lines = Lines(parking_lot::Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    install();
    tracing::info!("heard");
    assert_eq!(*LINES.0.lock(), ["heard"]);
}
