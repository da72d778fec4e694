//! The tests and the linters.

use std::process::Command;

use crate::programs::{cargo_deny, command, require, root, run};

pub(crate) fn test() -> anyhow::Result<()> {
    // First, so that a missing program is named before the long wait.
    require("chromium", "chromium")?;
    require(&test_servers::postgres_program("initdb").to_string_lossy(), "postgresql")?;
    require("redis-server", "redis-server")?;
    install_web_packages()?;
    run(&mut command("cargo test --workspace --locked"))?;
    run(&mut npm("test"))
}

pub(crate) fn lint() -> anyhow::Result<()> {
    run(&mut command("cargo fmt --all --check"))?;
    run(&mut command("cargo fmt --check --manifest-path xtask/bench/teloxide/Cargo.toml"))?;
    run(&mut command(
        "cargo clippy --workspace --all-targets --all-features --locked -- -D warnings",
    ))?;
    let mut doc = command("cargo doc --workspace --no-deps --all-features --locked");
    run(doc.env("RUSTDOCFLAGS", "-D warnings"))?;
    run(cargo_deny()?.args(["--all-features", "check", "bans", "licenses", "sources"]))?;
    install_web_packages()?;
    run(&mut npm("run check"))
}

fn npm(arguments: &str) -> Command {
    let mut npm = command(&format!("npm {arguments}"));
    npm.current_dir(root().join("crates/webchat"));
    npm
}

fn install_web_packages() -> anyhow::Result<()> {
    require("node", "nodejs")?;
    require("npm", "npm")?;
    run(&mut npm("ci --no-audit --no-fund"))
}
