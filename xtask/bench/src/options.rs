//! The command line.

use std::path::PathBuf;

use clap::{Parser, value_parser};

use crate::{bot::Bot, store::Store, workload::Workload};

/// Runs bots side by side under the same load, and reports their rates
#[derive(Parser)]
pub(crate) struct Options {
    /// What to measure. Without a store in its name, a workload is in memory
    #[arg(long, value_delimiter = ',')]
    #[arg(default_value = "echo,flow,flow-sqlite,flow-postgres,flow-redis")]
    pub(crate) workloads: Vec<Workload>,
    /// Which bots to run, each in the workloads that it has. Ratios are against teloxide
    #[arg(long, value_delimiter = ',', default_value = "teloxide,refbot,grammy,floor")]
    pub(crate) bots: Vec<Bot>,
    /// How many times to run each bot in each workload
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..=50))]
    pub(crate) rounds: u32,
    /// How long to measure each run
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u64).range(1..=600))]
    pub(crate) seconds: u64,
    /// Seconds of load before that. The default lets refbot's memory store begin to evict
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u64).range(..=600))]
    pub(crate) warm_up: u64,
    /// Redis's `appendfsync`, for every bot
    #[arg(long, default_value = "always", value_parser = ["always", "everysec"])]
    pub(crate) redis_fsync: String,
    /// teloxide's connections to PostgreSQL or Redis [default: 64 and 256]
    #[arg(long, value_parser = value_parser!(u32).range(1..=256))]
    teloxide_pool: Option<u32>,
    /// A folder on a disk for the stores' data, which every user can reach
    #[arg(long, default_value = "/var/tmp")]
    pub(crate) data: PathBuf,
    /// Also draw refbot against teloxide in this SVG file
    #[arg(long)]
    pub(crate) chart: Option<PathBuf>,
}

impl Options {
    pub(crate) fn teloxide_pool(&self, store: Store) -> u32 {
        // On Redis it gains up to a connection a chat. On PostgreSQL it gains nothing from more.
        self.teloxide_pool.unwrap_or(if store == Store::Redis { 256 } else { 64 })
    }
}
