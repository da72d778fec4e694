//! The Discord transport, against a fake of Discord on loopback.

mod conformance;
mod decoding;
mod failures;
mod gateway;
mod interactions;
mod markup;
mod rig;
mod sending;
mod threads;
mod tolerance;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2015), failure_persistence: None, ..Config::default() }
}
