//! Builds the bots and the load generator, and runs them.

use anyhow::Context as _;

use crate::{
    checks::{install_node_package, require_database_servers},
    programs::{command, require, run, target},
};

pub(crate) const RUST_PEERS: &str = "xtask/bench/peers/Cargo.toml";
pub(crate) const GRAMMY_PEER: &str = "xtask/bench/peers/grammy";

pub(crate) fn run_side_by_side(options: &[String]) -> anyhow::Result<()> {
    require("taskset", "util-linux")?;
    require_database_servers()?;
    // teloxide links with OpenSSL.
    require("pkg-config", "pkg-config")?;
    run(&mut command("pkg-config --exists openssl"))
        .context("OpenSSL's headers are needed (on Debian, the package `libssl-dev`)")?;
    install_node_package(GRAMMY_PEER)?;
    // Built apart, so that refbot gets the features that it would get by itself.
    run(&mut command("cargo build --release --locked --package refbot"))?;
    run(&mut command("cargo build --release --locked --package bench --bin bench"))?;
    let mut peers = command("cargo build --release --locked --manifest-path");
    run(peers.arg(RUST_PEERS).arg("--target-dir").arg(target()))?;
    run(std::process::Command::new(target().join("release/bench")).args(options))
}

pub(crate) fn run_features(options: &[String]) -> anyhow::Result<()> {
    run(command("cargo run --release --locked --package bench --bin features --").args(options))
}
