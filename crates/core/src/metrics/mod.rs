//! What a bot counts and times, by transport.

mod custom;
mod snapshot;

use std::{collections::BTreeMap, sync::Arc};

use botmesh_spi::Id;
pub(crate) use custom::CustomCounters;
use parking_lot::Mutex;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry,
    TextEncoder, core::Collector,
};
use serde::Serialize;
pub use snapshot::{Drops, Endings, Histogram};

use crate::{ConversationEnding, Event};

/// Why an event was not routed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dropped {
    Blocked,
    Duplicate,
    Echo,
    Handoff,
    Invalid,
    Overflow,
}

/// The `reason` label of each [`Dropped`], in order.
const REASONS: [&str; 6] = ["blocked", "duplicate", "echo", "handoff", "invalid", "overflow"];

const MESSAGES: &[f64] = &[1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 25.0, 100.0];
const SECONDS: &[f64] = &[0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0];
/// Finer around the quiet window, where nearly every wait ends.
const WAITS: &[f64] = &[0.025, 0.25, 0.5, 1.0, 1.5, 2.0, 2.25, 3.0, 5.0, 7.5, 11.0, 30.0, 300.0];

/// Declares each metric once: its name, its help text, and its field in a snapshot.
macro_rules! metrics {
    (
        counters { $($counter:ident: $counter_help:literal,)* }
        gauges { $($gauge:ident: $gauge_help:literal,)* }
        histograms { $($histogram:ident($buckets:ident): $histogram_help:literal,)* }
    ) => {
        pub(crate) struct Metrics {
            registry: Registry,
            transports: Mutex<BTreeMap<Id, Arc<Counters>>>,
            dropped: IntCounterVec,
            conversations_ended: IntCounterVec,
            $($counter: IntCounterVec,)*
            $($gauge: IntGaugeVec,)*
            $($histogram: HistogramVec,)*
        }

        /// One transport's metrics, with their labels already looked up.
        pub(crate) struct Counters {
            dropped: [IntCounter; REASONS.len()],
            conversations_ended: [IntCounter; ConversationEnding::LABELS.len()],
            $(pub(crate) $counter: IntCounter,)*
            $($gauge: IntGauge,)*
            $(pub(crate) $histogram: prometheus::Histogram,)*
        }

        /// The gauges of one transport. They are read off the engine when someone asks, so that
        /// nothing is left over from before a stop.
        #[derive(Default)]
        pub(crate) struct Levels {
            $(pub(crate) $gauge: usize,)*
        }

        /// What this process has measured of one transport since the bot was built. Each field is
        /// also a Prometheus metric: `botmesh_` and its name, with `_total` for a counter.
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        #[non_exhaustive]
        pub struct TransportMetrics {
            $(#[doc = concat!($counter_help, ".")] pub $counter: u64,)*
            /// Events that were not routed.
            pub dropped: Drops,
            /// Flows and conversations that are over.
            pub conversations_ended: Endings,
            $(#[doc = concat!($gauge_help, ".")] pub $gauge: u64,)*
            $(#[doc = concat!($histogram_help, ".")] pub $histogram: Histogram,)*
        }

        impl Metrics {
            pub(crate) fn new() -> Self {
                let registry = Registry::new();
                let counter = |name, help, labels| {
                    let opts = Opts::new(format!("botmesh_{name}_total"), help);
                    register(&registry, IntCounterVec::new(opts, labels))
                };
                let opts = |name, help| Opts::new(format!("botmesh_{name}"), help);
                Self {
                    transports: Mutex::default(),
                    dropped: counter(
                        "dropped",
                        "Events that were not routed",
                        &["transport", "reason"],
                    ),
                    conversations_ended: counter(
                        "conversations_ended",
                        "Flows and conversations that are over",
                        &["transport", "ending"],
                    ),
                    $($counter: counter(stringify!($counter), $counter_help, &["transport"]),)*
                    $($gauge: register(
                        &registry,
                        IntGaugeVec::new(opts(stringify!($gauge), $gauge_help), &["transport"]),
                    ),)*
                    $($histogram: {
                        let opts = HistogramOpts::from(opts(stringify!($histogram), $histogram_help));
                        let opts = opts.buckets($buckets.to_vec());
                        register(&registry, HistogramVec::new(opts, &["transport"]))
                    },)*
                    registry,
                }
            }

            fn look_up(&self, transport: &str) -> Counters {
                Counters {
                    dropped: REASONS.map(|why| self.dropped.with_label_values(&[transport, why])),
                    conversations_ended: ConversationEnding::LABELS
                        .map(|how| self.conversations_ended.with_label_values(&[transport, how])),
                    $($counter: self.$counter.with_label_values(&[transport]),)*
                    $($gauge: self.$gauge.with_label_values(&[transport]),)*
                    $($histogram: self.$histogram.with_label_values(&[transport]),)*
                }
            }
        }

        impl Counters {
            fn set(&self, levels: Levels) {
                $(self.$gauge.set(levels.$gauge as i64);)*
            }

            fn snapshot(&self) -> TransportMetrics {
                TransportMetrics {
                    dropped: Drops::new(self.dropped.each_ref().map(IntCounter::get)),
                    conversations_ended: Endings::new(
                        self.conversations_ended.each_ref().map(IntCounter::get),
                    ),
                    $($counter: self.$counter.get(),)*
                    $($gauge: self.$gauge.get() as u64,)*
                    $($histogram: Histogram::new(&self.$histogram),)*
                }
            }
        }
    };
}

metrics! {
    counters {
        messages: "Messages from users that were stored",
        turns: "Turns of messages that finished",
        multi_message_turns: "Finished turns that had several messages",
        give_ways: "Attempts that gave way to newer input",
        sends: "Parts of sends that a platform accepted, and that are stored as sent",
        send_errors: "Tries at sending a part that failed, whether or not another followed",
        conversations_started: "Flows and conversations that began",
        dead_letters: "Turns, sends and jobs that were given up on",
        presence_skipped: "Typing signals and read marks that were not delivered",
    }
    gauges {
        backlog_messages: "Unread messages in the chats that this process holds",
        backlog_sends: "Parts that wait to be sent in the chats that this process holds",
        accounts_unavailable: "Accounts whose sends wait for a connection or a valid token",
    }
    histograms {
        turn_messages(MESSAGES): "Messages in each finished turn",
        wait_seconds(WAITS): "From the arrival of a turn's first message to its last attempt",
        handler_seconds(SECONDS): "From the start of a turn's last attempt to its end",
        send_seconds(SECONDS): "How long a platform took to answer each try at sending a part",
    }
}

fn register<M: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<M>,
) -> M {
    let metric = metric.expect("the names above are valid");
    registry.register(Box::new(metric.clone())).expect("the names above are distinct");
    metric
}

impl Metrics {
    pub(crate) fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn render(&self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).expect("counters encode")
    }

    pub(crate) fn snapshot(&self) -> BTreeMap<String, TransportMetrics> {
        let transports = self.transports.lock();
        transports.iter().map(|(name, it)| (name.to_string(), it.snapshot())).collect()
    }

    pub(crate) fn of(&self, transport: &str) -> Arc<Counters> {
        let mut transports = self.transports.lock();
        transports.entry(transport.into()).or_insert_with(|| self.look_up(transport).into()).clone()
    }

    pub(crate) fn set_levels(&self, levels_of: impl Fn(&str) -> Levels) {
        self.transports.lock().iter().for_each(|(name, counters)| counters.set(levels_of(name)));
    }
}

impl Counters {
    pub(crate) fn dropped(&self, reason: Dropped) {
        self.dropped[reason as usize].inc();
    }

    /// Counts an event, if it is of a kind that is counted.
    pub(crate) fn count(&self, event: &Event) {
        match event {
            Event::ConversationStarted { .. } => self.conversations_started.inc(),
            Event::ConversationEnded { ending, .. } => {
                self.conversations_ended[*ending as usize].inc()
            }
            _ => {}
        }
    }
}
