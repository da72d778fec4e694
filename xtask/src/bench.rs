//! Builds the bots and the load generator, and runs them.

use crate::programs::{command, require, run, target};

pub(crate) fn run_side_by_side(options: &[String]) -> anyhow::Result<()> {
    require("taskset", "util-linux")?;
    // Built apart, so that refbot gets the features that it would get by itself.
    run(&mut command("cargo build --release --locked --package refbot"))?;
    run(&mut command("cargo build --release --locked --package bench --bin bench"))?;
    let mut peer =
        command("cargo build --release --locked --manifest-path xtask/bench/teloxide/Cargo.toml");
    run(peer.arg("--target-dir").arg(target()))?;

    let binaries =
        ["bench", "refbot", "teloxide-peer"].map(|name| target().join("release").join(name));
    run(command("taskset --cpu-list 0").args(binaries).args(options))
}

pub(crate) fn run_features() -> anyhow::Result<()> {
    run(&mut command("cargo run --release --locked --package bench --bin features"))
}
