//! Running other programs, and getting those that are missing.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context as _, ensure};

const CARGO_DENY_VERSION: &str = "0.19.0";

/// The workspace's folder.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

pub(crate) fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A program and its arguments, split at spaces, to be run in the workspace's folder.
pub(crate) fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root());
    // These describe xtask. Build scripts that watch them would rebuild on every change of caller.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

pub(crate) fn run(command: &mut Command) -> anyhow::Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// Runs it quietly, and returns what it printed.
pub(crate) fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn works(line: &str) -> bool {
    let status = command(line).stdout(Stdio::null()).stderr(Stdio::null()).status();
    status.is_ok_and(|status| status.success())
}

/// Makes sure that a program is there: installs its Debian package if we can, and else names it.
pub(crate) fn require(program: &str, package: &str) -> anyhow::Result<()> {
    if works(&format!("{program} --version")) {
        return Ok(());
    }
    let is_root = command("id -u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    ensure!(
        is_root && works("apt-get --version"),
        "`{program}` is needed and is not on the PATH: install it (on Debian, the package `{package}`)"
    );
    run(&mut command("apt-get update -qq"))?;
    run(command("apt-get install -qq --no-install-recommends")
        .arg(package)
        .env("DEBIAN_FRONTEND", "noninteractive"))
}

/// The cargo-deny on the PATH, or else one installed under `target`.
pub(crate) fn cargo_deny() -> anyhow::Result<Command> {
    if works("cargo-deny --version") {
        return Ok(command("cargo-deny"));
    }
    let prefix = target().join("cargo-deny");
    let binary = prefix.join("bin/cargo-deny");
    if !binary.exists() {
        // A ready-made build saves minutes of compiling.
        let mut install = match works("micromamba --version") {
            true => command(&format!(
                "micromamba create -qy -c conda-forge cargo-deny={CARGO_DENY_VERSION} -p"
            )),
            false => command(&format!(
                "cargo install --debug --locked cargo-deny@{CARGO_DENY_VERSION} --root"
            )),
        };
        run(install.arg(&prefix))?;
    }
    let mut deny = Command::new(binary);
    deny.current_dir(root());
    Ok(deny)
}
