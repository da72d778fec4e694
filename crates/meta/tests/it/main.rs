//! The decoder by itself, and the transport between the real engine and a fake Graph API on loopback.

mod conformance;
mod decoding;
mod decoding_news;
mod failures;
mod files;
mod identity;
mod markup;
mod native;
mod rig;
mod sending;
mod settings;
mod templates;
mod tolerance;
mod webhook;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(48812),
        failure_persistence: None,
        ..Config::default()
    }
}
