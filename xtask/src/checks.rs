//! The tests and the linters.

use crate::{
    bench::{GRAMMY_PEER, RUST_PEERS},
    programs::{cargo_deny, command, require, root, run},
    surface,
};

/// The folders that have JavaScript with tests.
const NODE_PACKAGES: [&str; 3] =
    ["crates/webchat", "crates/admin", "crates/baileys-bridge/sidecar"];

pub(crate) fn test() -> anyhow::Result<()> {
    // First, so that a missing program is named before the long wait.
    require("chromium", "chromium")?;
    require_database_servers()?;
    NODE_PACKAGES.into_iter().try_for_each(install_node_package)?;
    run(&mut command("cargo test --workspace --locked"))?;
    NODE_PACKAGES.into_iter().try_for_each(|package| npm(package, "test"))
}

pub(crate) fn lint() -> anyhow::Result<()> {
    run(&mut command("cargo fmt --all --check"))?;
    run(&mut command("cargo fmt --check --manifest-path xtask/fuzz/Cargo.toml"))?;
    run(command("cargo fmt --all --check --manifest-path").arg(RUST_PEERS))?;
    run(&mut command(
        "cargo clippy --workspace --all-targets --all-features --locked -- -D warnings",
    ))?;
    let mut doc = command("cargo doc --workspace --no-deps --all-features --locked");
    run(doc.env("RUSTDOCFLAGS", "-D warnings"))?;
    surface::check()?;
    run(cargo_deny()?.args(["--all-features", "check", "bans", "licenses", "sources"]))?;
    NODE_PACKAGES.into_iter().chain([GRAMMY_PEER]).try_for_each(|package| {
        install_node_package(package)?;
        npm(package, "run check")
    })
}

pub(crate) fn simulate(options: &[String]) -> anyhow::Result<()> {
    let mut simulation = command("cargo run --locked --profile simulation --package simulation --");
    run(simulation.args(options))
}

fn npm(package: &str, arguments: &str) -> anyhow::Result<()> {
    run(command(&format!("npm {arguments}")).current_dir(root().join(package)))
}

pub(crate) fn install_node_package(package: &str) -> anyhow::Result<()> {
    require("node", "nodejs")?;
    require("npm", "npm")?;
    npm(package, "ci --no-audit --no-fund --ignore-scripts")
}

pub(crate) fn require_database_servers() -> anyhow::Result<()> {
    require(&test_servers::postgres_program("initdb").to_string_lossy(), "postgresql")?;
    require("redis-server", "redis-server")
}
