//! What a bot counts, by transport.

use prometheus::{IntCounter, IntCounterVec, Opts, Registry, TextEncoder};

/// Why an event was not routed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dropped {
    Blocked,
    Duplicate,
    Echo,
    Invalid,
    Overflow,
}

/// The `reason` label of each [`Dropped`], in order.
const REASONS: [&str; 5] = ["blocked", "duplicate", "echo", "invalid", "overflow"];

macro_rules! counters {
    ($($name:ident: $help:literal,)*) => {
        pub(crate) struct Metrics {
            registry: Registry,
            dropped: IntCounterVec,
            $($name: IntCounterVec,)*
        }

        /// One transport's counters, with their labels already looked up.
        pub(crate) struct Counters {
            dropped: [IntCounter; REASONS.len()],
            $(pub(crate) $name: IntCounter,)*
        }

        impl Metrics {
            pub(crate) fn new() -> Self {
                let registry = Registry::new();
                let help = "Events that were not routed";
                Self {
                    dropped: register(&registry, "dropped", help, &["transport", "reason"]),
                    $($name: register(&registry, stringify!($name), $help, &["transport"]),)*
                    registry,
                }
            }

            pub(crate) fn of(&self, transport: &str) -> Counters {
                Counters {
                    dropped: REASONS.map(|why| self.dropped.with_label_values(&[transport, why])),
                    $($name: self.$name.with_label_values(&[transport]),)*
                }
            }
        }
    };
}

counters! {
    messages: "Messages from users that were stored",
    turns: "Turns that finished",
    multi_message_turns: "Finished turns that had several messages",
    give_ways: "Attempts that gave way to newer input",
    sends: "Parts of sends that a platform accepted",
    dead_letters: "Turns and sends that were given up on",
    presence_skipped: "Typing signals and read marks that were not delivered",
}

fn register(registry: &Registry, name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    let counter = IntCounterVec::new(Opts::new(format!("botmesh_{name}_total"), help), labels)
        .expect("the names above are valid");
    registry.register(Box::new(counter.clone())).expect("the names above are distinct");
    counter
}

impl Metrics {
    pub(crate) fn render(&self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).expect("counters encode")
    }
}

impl Counters {
    pub(crate) fn dropped(&self, reason: Dropped) {
        self.dropped[reason as usize].inc();
    }
}
