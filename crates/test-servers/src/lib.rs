//! Real PostgreSQL and Redis servers on loopback, one for each test, in a folder that goes with it.

#[cfg(unix)]
mod server;

use std::path::PathBuf;

#[cfg(unix)]
pub use server::{Server, free_port};

/// The path of one of PostgreSQL's server programs. Debian keeps them off the `PATH`. To test
/// with another version, set `POSTGRES_BIN` to its folder of programs.
pub fn postgres_program(name: &str) -> PathBuf {
    if let Some(folder) = std::env::var_os("POSTGRES_BIN") {
        return PathBuf::from(folder).join(name);
    }
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let paths = versions.map(|version| version.path().join("bin").join(name));
    paths.filter(|path| path.exists()).max().unwrap_or_else(|| name.into())
}
