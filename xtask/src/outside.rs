//! Uses the crates as a stranger would: from their packages and from git, in a folder of their own.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context as _, ensure};
use fake_telegram::{FakeTelegram, TOKEN, Update};
use serde_json::Value;

use crate::programs::{command, output, root, run, target};

/// A crate that is there for one choice, and the choices that may bring it in.
const HEAVY: [(&str, &[&str]); 6] = [
    ("libsqlite3-sys", &["botmesh-store-sql/sqlite"]),
    ("sqlx-postgres", &["botmesh-store-sql/postgres"]),
    ("redis", &["botmesh-store-redis"]),
    ("redb", &["botmesh-dev"]),
    ("teloxide-core", &["botmesh-telegram"]),
    ("twilight-gateway", &["botmesh-discord"]),
];

/// The crates that others are built on.
const SHARED: [&str; 5] =
    ["botmesh-spi", "botmesh-internal", "botmesh-core", "botmesh-graph", "botmesh-whatsapp-text"];

const FIRST_BOT: [&str; 3] = ["botmesh-core", "botmesh-telegram", "botmesh-store-sql/sqlite"];

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn check() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let crates = published()?;
    let patches = unpack(&crates, folder.path())?;
    let packaged = Project::new(folder.path(), format!(r#"version = "{VERSION}""#), patches)?;
    packaged.run_first_bot()?;
    for (name, features) in &crates {
        let with_each = features.iter().map(|feature| format!("{name}/{feature}"));
        for choice in [name.clone()].into_iter().chain(with_each) {
            packaged.choose(&[&choice], "fn main() {}")?;
            run(&mut packaged.cargo("check"))?;
        }
    }
    let url = commit_a_copy(folder.path())?;
    Project::new(folder.path(), format!("git = {url:?}"), String::new())?.run_first_bot()
}

/// Each crate that is published, with its features.
fn published() -> anyhow::Result<Vec<(String, Vec<String>)>> {
    let metadata = output(&mut command("cargo metadata --no-deps --format-version 1"))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let describe = |package: &Value| {
        let features = package["features"].as_object()?.keys().filter(|it| *it != "default");
        Some((package["name"].as_str()?.to_owned(), features.cloned().collect()))
    };
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let crates = packages.filter(|package| package["publish"].is_null()).map(describe);
    crates.collect::<Option<_>>().context("cargo's metadata has an unknown form")
}

/// Unpacks the `.crate` files here, and returns the part of a manifest that leads to them.
fn unpack(crates: &[(String, Vec<String>)], folder: &Path) -> anyhow::Result<String> {
    let mut package = command("cargo package --quiet --no-verify --allow-dirty --exclude-lockfile");
    run(package.args(crates.iter().map(|(name, _)| format!("--package={name}"))))?;
    let mut patches = "[patch.crates-io]\n".to_owned();
    for (name, _) in crates {
        let file = target().join(format!("package/{name}-{VERSION}.crate"));
        output(command("tar -xzf").arg(file).arg("-C").arg(folder))?;
        for notice in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
            let packaged = fs::read(folder.join(format!("{name}-{VERSION}/{notice}"))).ok();
            ensure!(packaged == Some(fs::read(root().join(notice))?), "{name} lacks {notice}");
        }
        patches += &format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
    }
    Ok(patches)
}

/// Commits the files as they are now to a new repository, and returns its URL.
fn commit_a_copy(folder: &Path) -> anyhow::Result<String> {
    let repository = folder.join("botmesh.git");
    output(command("git init --bare").arg(&repository))?;
    for step in ["add --all", "-c user.name=xtask -c user.email= commit --no-verify -m copy"] {
        let mut git = command(&format!("git {step}"));
        output(git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", root()))?;
    }
    Ok(format!("file://{}", repository.display()))
}

struct Project {
    folder: PathBuf,
    /// Where each botmesh crate comes from, as keys of a dependency.
    source: String,
    patches: String,
}

impl Project {
    fn new(parent: &Path, source: String, patches: String) -> anyhow::Result<Self> {
        let folder = parent.join("first-bot");
        fs::create_dir_all(folder.join("src"))?;
        Ok(Self { folder, source, patches })
    }

    fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = command(&format!("cargo --quiet {arguments}"));
        cargo.current_dir(&self.folder).env("CARGO_TARGET_DIR", target().join("outside"));
        cargo
    }

    /// Depends on these crates, each a `name` or a `name/feature`, and checks that no others come too.
    fn choose(&self, choices: &[&str], program: &str) -> anyhow::Result<()> {
        eprintln!("An application of {}", choices.join(", "));
        let mut manifest = "[package]\nname = \"first-bot\"\nedition = \"2024\"\n\
                            [profile.dev]\ndebug = false\n[dependencies]\n"
            .to_owned();
        for choice in choices {
            let mut parts = choice.split('/');
            let (name, features) = (parts.next().unwrap_or_default(), Vec::from_iter(parts));
            let keys =
                format!("{}, default-features = false, features = {features:?}", self.source);
            manifest += &format!("{name} = {{ {keys} }}\n");
        }
        if program.contains("tokio::main") {
            manifest +=
                "tokio = { version = \"1\", features = [\"macros\", \"rt-multi-thread\"] }\n";
        }
        fs::write(self.folder.join("Cargo.toml"), manifest + &self.patches)?;
        fs::write(self.folder.join("src/main.rs"), program)?;
        // So that a dependency's new release cannot fail the check.
        fs::copy(root().join("Cargo.lock"), self.folder.join("Cargo.lock"))?;

        let is_chosen = |wanted: &str| {
            choices.iter().any(|it| *it == wanted || it.split('/').next() == Some(wanted))
        };
        let tree = output(&mut self.cargo("tree --edges normal,build --prefix none"))?;
        for name in tree.lines().filter_map(|line| line.split(' ').next()) {
            let is_wanted = match HEAVY.iter().find(|(heavy, _)| *heavy == name) {
                Some((_, reasons)) => reasons.iter().any(|reason| is_chosen(reason)),
                None => !name.starts_with("botmesh-") || SHARED.contains(&name) || is_chosen(name),
            };
            ensure!(is_wanted, "an application of {choices:?} would also compile {name}");
        }
        Ok(())
    }

    /// Builds the README's first program, and greets it.
    fn run_first_bot(&self) -> anyhow::Result<()> {
        let readme = fs::read_to_string(root().join("README.md"))?;
        let block = readme.split("```rust").nth(1).and_then(|rest| rest.split("```").next());
        let (_, program) = block.and_then(|it| it.split_once('\n')).context("no first program")?;
        self.choose(&FIRST_BOT, program)?;
        run(&mut self.cargo("build"))?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(greet())
    }
}

async fn greet() -> anyhow::Result<()> {
    let (telegram, data) = (FakeTelegram::start().await, tempfile::tempdir()?);
    telegram.queue(&Update::text(7, "hi"));
    let mut bot = tokio::process::Command::new(target().join("outside/debug/first-bot"));
    bot.env_clear().envs([("TELEGRAM_TOKEN", TOKEN), ("TELEGRAM_API_URL", telegram.url())]);
    let mut bot = bot.current_dir(&data).kill_on_drop(true).spawn()?;
    let answered = tokio::time::timeout(Duration::from_secs(30), telegram.wait_for_sent(1)).await;
    bot.kill().await?;
    let said = telegram.texts(7);
    ensure!(answered.is_ok() && said == ["Hello!"], "the first bot answered {said:?}");
    Ok(())
}
