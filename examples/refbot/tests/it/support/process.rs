//! One run of the refbot binary.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    process::{Child, Command, ExitStatus},
};

use tempfile::NamedTempFile;

use super::eventually;

/// A child process, which is killed when dropped.
pub(crate) struct Process {
    child: RefCell<Child>,
    log: NamedTempFile,
}

impl Process {
    pub(super) fn spawn(variables: &BTreeMap<String, String>) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = log.as_file().try_clone().unwrap();
        let child = Command::new(env!("CARGO_BIN_EXE_refbot"))
            // The developer's own tokens and proxies must not reach it. Windows needs its root.
            .env_clear()
            .envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
            .envs(variables)
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap();
        Self { child: child.into(), log }
    }

    /// All that it has written to stdout and stderr.
    pub(crate) fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()).into_owned()
    }

    /// Waits for a whole line of the log that has `text` in it, and returns what follows that.
    pub(crate) async fn logged(&self, text: &str) -> String {
        let rest = eventually(async || {
            Some(self.log().split_once(text)?.1.split_once('\n')?.0.to_owned())
        });
        rest.await.unwrap_or_else(|| panic!("{text:?} was never logged:\n{}", self.log()))
    }

    /// Sends SIGKILL, and waits for the end.
    pub(super) fn kill(&self) {
        let mut child = self.child.borrow_mut();
        child.kill().unwrap();
        child.wait().unwrap();
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        let id = rustix::process::Pid::from_child(&self.child.borrow());
        rustix::process::kill_process(id, signal).unwrap();
    }

    pub(crate) async fn exit(&self) -> ExitStatus {
        let status = eventually(async || self.child.borrow_mut().try_wait().unwrap()).await;
        status.unwrap_or_else(|| panic!("the bot did not exit:\n{}", self.log()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The bot's log:\n{}", self.log());
        }
    }
}
