//! Project chores, run as `cargo xtask`.

mod replay;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Decode a folder of captured payloads and print the events
    Replay { transport: String, dir: PathBuf },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Replay { transport, dir } => replay::run(&transport, &dir),
    }
}
