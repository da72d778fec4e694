//! Captures the `tracing` output of one thread.

use std::{fmt::Debug, sync::Arc};

use parking_lot::Mutex;
use tracing::{
    Dispatch, Event, Metadata, Subscriber,
    field::Field,
    span::{Attributes, Id, Record},
    subscriber::{DefaultGuard, NoSubscriber, set_default},
};

/// Captures until it is dropped.
pub(super) struct Trace {
    fields: Fields,
    _default: DefaultGuard,
    /// While there is only one subscriber, `tracing` lets whichever thread first reaches a call site
    /// decide for all, and another test's thread would switch the site off.
    _second: Dispatch,
}

impl Trace {
    pub(super) fn capture() -> Self {
        let (fields, _second) = (Fields::default(), Dispatch::new(NoSubscriber::new()));
        Self { _default: set_default(fields.clone()), fields, _second }
    }

    /// One for each field of each event and span.
    pub(super) fn lines(&self) -> Vec<String> {
        self.fields.0.lock().clone()
    }
}

#[derive(Clone, Default)]
struct Fields(Arc<Mutex<Vec<String>>>);

impl Fields {
    fn visitor(&self, source: &str) -> impl FnMut(&Field, &dyn Debug) {
        move |field, value| {
            // Formatted before the lock is taken, as a `Debug` may itself log.
            let line = format!("{source}: {field} = {value:?}");
            self.0.lock().push(line);
        }
    }
}

impl Subscriber for Fields {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut self.visitor(event.metadata().name()));
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        span.record(&mut self.visitor(span.metadata().name()));
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, values: &Record<'_>) {
        values.record(&mut self.visitor("a span"));
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
