//! Examples and seeded properties of the parts that do no I/O.

mod adapt;
mod answers;
mod cron;
mod fold;
mod markdown;
mod pace;
mod replay;
mod split;
mod translate;
mod triggers;
mod turns;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(48812),
        failure_persistence: None,
        ..Config::default()
    }
}
