//! Project chores, run as `cargo xtask`.

mod bench;
mod checks;
mod outside;
mod programs;
mod replay;
mod surface;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Run every test, installing the browser and the packages that they need
    Test,
    /// Check formatting, lints, types, docs and dependencies
    Lint,
    /// Build and run bots from the packaged crates and from git, outside the checkout
    Outside,
    /// Record the SPI's public items, after a change to them
    SpiSnapshot,
    /// Decode a folder of captured payloads and print the events
    Replay { transport: String, dir: PathBuf },
    /// Measure refbot beside teloxide, grammY and bare HTTP (Linux, two cores)
    Bench {
        /// --workloads A,B, --bots A,B, --rounds N, --seconds N and more: `-- --help` lists them
        #[arg(allow_hyphen_values = true)]
        options: Vec<String>,
    },
    /// Measure the engine alone: its features, latency, memory and growth (Linux)
    BenchFeatures {
        /// A job's name and --size N: `-- --help` lists them
        #[arg(allow_hyphen_values = true)]
        options: Vec<String>,
    },
    /// Run the engine through seeded crashes, stalls and faults, and check its guarantees
    Simulate {
        /// --first N, --runs M, --trace
        #[arg(allow_hyphen_values = true)]
        options: Vec<String>,
    },
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Test => checks::test(),
        Task::Lint => checks::lint(),
        Task::Outside => outside::check(),
        Task::SpiSnapshot => surface::save(),
        Task::Replay { transport, dir } => replay::run(&transport, &dir),
        Task::Bench { options } => bench::run_side_by_side(&options),
        Task::BenchFeatures { options } => bench::run_features(&options),
        Task::Simulate { options } => checks::simulate(&options),
    };
    // Returning the error would bury it under a backtrace of xtask itself.
    result
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
