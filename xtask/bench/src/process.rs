//! A bot under test, on a core of its own.

use std::{
    net::{SocketAddr, TcpListener},
    path::Path,
    process::{Child, Command},
    time::Duration,
};

use anyhow::{Context as _, bail};
use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::channel::ACCOUNT;

pub(crate) const SECRET: &str = "bench-secret";

pub(crate) struct Running {
    pub(crate) address: SocketAddr,
    child: Child,
    _data: TempDir,
}

impl Running {
    pub(crate) async fn start(
        binary: &Path,
        api: SocketAddr,
        is_durable: bool,
    ) -> anyhow::Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        // Beside the binary, as the system's temporary folder may be in memory, where fsync is
        // free.
        let data = tempfile::tempdir_in(binary.parent().context("the binary has no folder")?)?;
        let sqlite = format!("sqlite://{}", data.path().join("bench.db").display());
        let child = Command::new("taskset")
            .args(["--cpu-list", "1"])
            .arg(binary)
            .env_clear()
            .env("LISTEN", address.to_string())
            .env("STORE", if is_durable { &sqlite } else { "memory" })
            .envs([("QUIET_MS", "0"), ("RATE_LIMIT", "off")])
            .envs([("TELEGRAM_TOKEN", "7000000001:bench"), ("TELEGRAM_WEBHOOK_SECRET", SECRET)])
            .env("TELEGRAM_API_URL", format!("http://{api}"))
            .envs([("META_APP_SECRET", SECRET), ("META_VERIFY_TOKEN", SECRET)])
            .envs([("WHATSAPP_TOKEN", "bench"), ("WHATSAPP_PHONE_NUMBER_ID", ACCOUNT)])
            .envs([("MESSENGER_TOKEN", "bench"), ("MESSENGER_PAGE_ID", ACCOUNT)])
            .env("GRAPH_API_URL", format!("http://{api}"))
            .spawn()
            .context("cannot run taskset")?;
        let running = Self { address, child, _data: data };
        for _ in 0..500 {
            if TcpStream::connect(address).await.is_ok() {
                return Ok(running);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        bail!("{} did not open its port within 10 s", binary.display())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
