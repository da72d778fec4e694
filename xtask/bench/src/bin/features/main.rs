//! Measures the engine in one process, with no network: `cargo xtask bench-features`.

mod cores;
mod idle;
mod latency;
mod meter;
mod operations;
mod platform;
mod rig;
mod rows;
mod soak;
mod triggers;
mod waiting;
mod windows;

use std::process::{Command, Stdio};

use botmesh_core::Outcome;
use clap::{Parser, builder::PossibleValuesParser};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A name, the full size, what the size counts, and the measurement.
type Job = (&'static str, u64, &'static str, fn(u64) -> Outcome);

const JOBS: [Job; 9] = [
    ("operations", 100_000, "chats in the store", |size| alone(operations::run(size))),
    ("cores", 200_000, "turns a round", cores::run),
    ("latency", 2000, "messages, each to an idle bot", |size| alone(latency::run(size))),
    ("windows", 20_000, "open windows", |size| alone(windows::run(size))),
    ("triggers", 10_000, "triggers", |size| alone(triggers::run(size))),
    ("idle", 20, "seconds with nothing to do", |size| alone(idle::run(size))),
    ("waiting", 1_000_000, "waiting conversations on SQLite", waiting::run),
    ("rows", 10_000_000, "transcript rows on PostgreSQL", |size| alone(rows::run(size))),
    ("soak", 600, "seconds of full load on SQLite", |size| alone(soak::run(size))),
];

/// Databases go in the temporary folder, so TMPDIR should be on a disk.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-features")]
struct Options {
    /// What to measure [default: everything]
    #[arg(value_parser = PossibleValuesParser::new(JOBS.map(|(name, ..)| name)))]
    job: Option<String>,
    /// How many chats, windows, rows or seconds, in place of the job's full size
    #[arg(long, requires = "job", value_parser = clap::value_parser!(u64).range(1..))]
    size: Option<u64>,
    /// The process that `waiting` starts on a database
    #[arg(long, hide = true)]
    reopen: Option<std::path::PathBuf>,
}

fn main() -> Outcome {
    let Options { job, size, reopen } = Options::parse();
    if let Some((file, first_user)) = reopen.zip(size) {
        return alone(waiting::reopen(&file, first_user));
    }
    for (name, full_size, unit, run) in JOBS {
        if job.is_none() {
            // A process for each, so that none inherits another's memory.
            output_of(again()?.arg(name).stdout(Stdio::inherit()))?;
        } else if job.as_deref() == Some(name) {
            let size = size.unwrap_or(full_size);
            println!("\n### {name}: {size} {unit}");
            run(size)?;
        }
    }
    Ok(())
}

/// Runs on one thread, as a bot with one core does.
fn alone<T>(work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

fn again() -> Outcome<Command> {
    Ok(Command::new(std::env::current_exe()?))
}

fn output_of(command: &mut Command) -> Outcome<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(format!("{command:?} failed ({})", output.status).into()),
    }
}
