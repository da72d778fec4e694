//! Puts the sidecar and its packages in a cache folder.
//!
//! A folder is named after what is in it and appears by a rename, so one that exists is whole.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    path::{self, Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use botmesh_spi::{ErrorClass, TransportError};
use sha2::{Digest as _, Sha256};
use tokio::{
    process::Command,
    time::{sleep, timeout},
};

use crate::sources::{ENTRY, FILES};

const OLDEST_NODE: u64 = 20;
const PATIENCE: Duration = Duration::from_secs(600);
const UNFINISHED: &str = "baileys-unfinished-";

#[derive(Clone)]
pub(crate) struct Installer {
    pub(crate) node: PathBuf,
    pub(crate) npm: PathBuf,
    pub(crate) cache: Option<PathBuf>,
}

impl Default for Installer {
    fn default() -> Self {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        Self { node: "node".into(), npm: npm.into(), cache: None }
    }
}

fn failure(detail: impl Into<String>) -> TransportError {
    TransportError::new(ErrorClass::Unavailable, detail)
}

impl Installer {
    /// Returns the script to run.
    pub(crate) async fn install(&self) -> Result<PathBuf, TransportError> {
        let install = async {
            self.check_node().await?;
            let cache = self.cache.clone().or_else(users_cache).ok_or_else(|| {
                failure("there is no home folder for the Baileys sidecar: set `cache_dir`")
            })?;
            self.install_in(&cache).await.map_err(|err| {
                failure(format!("cannot install the Baileys sidecar in {}: {err}", cache.display()))
            })
        };
        let outcome = timeout(PATIENCE, install).await;
        outcome.map_err(|_| failure("installing the Baileys sidecar took over ten minutes"))?
    }

    async fn check_node(&self) -> Result<(), TransportError> {
        let (needs, node) = (format!("Baileys needs Node {OLDEST_NODE} or newer"), &self.node);
        let output = command(node).arg("--version").output().await.map_err(|err| {
            failure(format!("{needs}, and `{}` cannot be run: {err}", node.display()))
        })?;
        let printed = String::from_utf8_lossy(&output.stdout);
        match semver::Version::parse(printed.trim().trim_start_matches('v')) {
            Ok(version) if version.major >= OLDEST_NODE => Ok(()),
            Ok(version) => Err(failure(format!("{needs}, and `{}` is {version}", node.display()))),
            Err(_) => Err(failure(format!("{needs}, and `{}` is not Node", node.display()))),
        }
    }

    async fn install_in(&self, cache: &Path) -> io::Result<PathBuf> {
        let folder = path::absolute(cache)?.join(folder_name());
        let entry = folder.join(ENTRY);
        if entry.exists() {
            return Ok(entry);
        }
        fs::create_dir_all(cache)?;
        let _lock = lock(&cache.join("baileys.lock")).await?;
        if entry.exists() {
            return Ok(entry);
        }
        tracing::info!(folder = %folder.display(), "installing the Baileys sidecar");
        remove_leftovers(cache, &folder)?;
        // A name of its own, as the npm of a process that was killed may still be writing.
        let unfinished = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(cache)?;
        fs::create_dir(unfinished.path().join("src"))?;
        for (path, content) in FILES {
            fs::write(unfinished.path().join(path), content)?;
        }
        self.fetch_packages(unfinished.path()).await?;
        fs::rename(unfinished.path(), &folder)?;
        Ok(entry)
    }

    async fn fetch_packages(&self, folder: &Path) -> io::Result<()> {
        let mut npm = command(&self.npm);
        npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
        // Some packages ask for Node 22, and work on 20.
        npm.arg("--engine-strict=false").current_dir(folder);
        let output = npm.output().await.map_err(|err| {
            io::Error::other(format!(
                "npm is needed, and `{}` cannot be run: {err}",
                self.npm.display()
            ))
        })?;
        if output.status.success() {
            return Ok(());
        }
        // The rest can have a registry's URL with its password.
        let complaint = String::from_utf8_lossy(&output.stderr);
        let code = complaint.lines().find_map(|line| {
            line.strip_prefix("npm error code ").or(line.strip_prefix("npm ERR! code "))
        });
        let cause = code.map_or_else(|| output.status.to_string(), str::to_owned);
        Err(io::Error::other(format!("`npm ci` failed ({cause}); npm's own log says more")))
    }
}

fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).kill_on_drop(true);
    command
}

fn users_cache() -> Option<PathBuf> {
    let named = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = named("XDG_CACHE_HOME").or_else(|| named("LOCALAPPDATA"));
    Some(cache.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("botmesh"))
}

/// Some packages are built for one kind of machine, and a home folder can be shared.
fn folder_name() -> String {
    let mut hash = Sha256::new();
    for text in FILES.iter().flat_map(|(path, content)| [path, content]) {
        hash.update(text);
        hash.update([0]);
    }
    let hash = hex::encode(&hash.finalize()[..10]);
    format!("baileys-{}-{}-{hash}", env::consts::OS, env::consts::ARCH)
}

/// The system releases it if its holder is killed.
async fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(100)).await,
            Err(TryLockError::Error(err)) => return Err(err),
        }
    }
}

/// Installs that were killed, and what a cleaner of caches has left of the wanted one.
fn remove_leftovers(cache: &Path, wanted: &Path) -> io::Result<()> {
    let _ = fs::remove_dir_all(wanted);
    for entry in fs::read_dir(cache)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}
