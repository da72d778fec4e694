//! The Lua scripts.
//!
//! A script cannot be rolled back. Each begins with `#!lua`, which makes Redis decide before it runs
//! whether it may write: it is refused whole by a read-only replica, after a disk error, and, unless
//! it has the flag `allow-oom`, when memory is full.

use std::sync::LazyLock;

use redis::Cmd;

macro_rules! script {
    ($file:literal, $flags:literal) => {
        LazyLock::new(|| {
            Script::new(concat!("#!lua flags=", $flags, "\n", include_str!(concat!("lua/", $file))))
        })
    };
}

pub(crate) static WRITE: LazyLock<Script> = script!("write.lua", "no-cluster");
/// For a batch that only deletes, which is how a full server gets room.
pub(crate) static DELETE: LazyLock<Script> = script!("write.lua", "no-cluster,allow-oom");
/// These two are not flagged `no-writes`, so that a primary that has been demoted gives no stale records.
pub(crate) static GET: LazyLock<Script> = script!("get.lua", "no-cluster,allow-oom");
pub(crate) static READ: LazyLock<Script> = script!("read.lua", "no-cluster,allow-oom");
pub(crate) static LAYOUT: LazyLock<Script> = script!("layout.lua", "no-cluster,allow-oom");
pub(crate) static LEASE: LazyLock<Script> = script!("lease.lua", "no-cluster,allow-oom");
pub(crate) static RESERVE: LazyLock<Script> = script!("reserve.lua", "no-cluster,allow-oom");

pub(crate) struct Script {
    source: &'static str,
    hash: String,
}

impl Script {
    fn new(source: &'static str) -> Self {
        Self { source, hash: redis::Script::new(source).get_hash().to_owned() }
    }

    /// The start of a call. This many keys have to follow, and then the arguments.
    pub(crate) fn call(&self, keys: usize) -> Cmd {
        let mut command = Cmd::with_capacity(8 + 6 * keys, 512 * (keys + 1));
        command.arg("EVALSHA").arg(&self.hash).arg(keys);
        command
    }

    pub(crate) fn load(&self) -> Cmd {
        let mut command = redis::cmd("SCRIPT");
        command.arg("LOAD").arg(self.source);
        command
    }
}
