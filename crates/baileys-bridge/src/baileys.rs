//! The transport's handle and its settings.

use std::{
    fmt,
    io::{IsTerminal as _, stderr},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use botmesh_spi::{Id, IntoDuration, Rates, TransportError, config::ConfigError};
use serde_json::json;

use crate::{
    address,
    bridge::{Lifetime, Slot, TestSeam},
    install::Installer,
    limits,
};

/// One WhatsApp account, as a linked device. Clones share its connection.
#[derive(Clone)]
pub struct Baileys {
    pub(crate) account: Id,
    pub(crate) installer: Installer,
    pub(crate) pairing_number: Option<String>,
    pub(crate) pairs_in_terminal: bool,
    pub(crate) web_version: Option<[u32; 3]>,
    pub(crate) appears_online: bool,
    pub(crate) max_age: Duration,
    pub(crate) rates: Rates,
    pub(crate) allows_private_urls: bool,
    pub(crate) test: Option<TestSeam>,
    pub(crate) slot: Arc<Slot>,
    pub(crate) lifetime: Arc<Lifetime>,
}

impl Baileys {
    /// The login with this name, which is also the account's id. A new name pairs anew.
    pub fn new(name: impl Into<Id>) -> Self {
        Self {
            account: name.into(),
            installer: Installer::default(),
            pairing_number: None,
            pairs_in_terminal: stderr().is_terminal(),
            web_version: None,
            appears_online: false,
            max_age: Duration::from_secs(24 * 3600),
            rates: limits::gentle_rates(),
            allows_private_urls: false,
            test: None,
            slot: Arc::default(),
            lifetime: Arc::default(),
        }
    }

    /// Pairs by a code to type into the phone that has this number, in place of a QR code.
    pub fn pair_with_code(self, number: &str) -> Result<Self, ConfigError> {
        let digits = address::international_digits(number).ok_or(ConfigError::Invalid {
            setting: "pair_with_code",
            expected: "a phone number with its country code",
        })?;
        Ok(Self { pairing_number: Some(digits), ..self })
    }

    /// Whether to print the QR code or the pairing code to standard error. By default it is printed if
    /// that is a terminal, and so stays out of log files. Listeners get it either way.
    #[must_use]
    pub fn pair_in_terminal(self, pairs_in_terminal: bool) -> Self {
        Self { pairs_in_terminal, ..self }
    }

    /// The version of WhatsApp Web to claim, once WhatsApp refuses the one that Baileys has.
    #[must_use]
    pub fn web_version(self, version: [u32; 3]) -> Self {
        Self { web_version: Some(version), ..self }
    }

    /// Shows the account as online, which silences the phone's notifications. Seeing others type is
    /// reported to need it. It is off by default.
    #[must_use]
    pub fn appear_online(self, appears_online: bool) -> Self {
        Self { appears_online, ..self }
    }

    /// Drops messages that waited longer than this while the bot was offline. The default is a day.
    ///
    /// ```
    /// # use botmesh_baileys_bridge::Baileys;
    /// assert!(Baileys::new("shop").max_age("2h").is_ok());
    /// assert!(Baileys::new("shop").max_age("2").is_err());
    /// ```
    pub fn max_age(self, max_age: impl IntoDuration) -> Result<Self, ConfigError> {
        let invalid =
            ConfigError::Invalid { setting: "max_age", expected: "a duration such as `2h`" };
        Ok(Self { max_age: max_age.into_duration().map_err(|_| invalid)?, ..self })
    }

    /// Replaces the default pace of sends. WhatsApp publishes no rates, and bans for spam.
    #[must_use]
    pub fn rates(self, rates: Rates) -> Self {
        Self { rates, ..self }
    }

    /// Lets a file's URL name this machine or its private network. Leave it off if a URL can come
    /// from a user.
    #[must_use]
    pub fn allow_private_urls(self, allows_private_urls: bool) -> Self {
        Self { allows_private_urls, ..self }
    }

    /// Where to install the sidecar, in place of `botmesh` in the user's cache folder.
    #[must_use]
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.installer.cache = Some(folder.into());
        self
    }

    /// The Node program, in place of the one on the `PATH`.
    #[must_use]
    pub fn node(mut self, program: impl Into<PathBuf>) -> Self {
        self.installer.node = program.into();
        self
    }

    /// The npm program, in place of the one on the `PATH`.
    #[must_use]
    pub fn npm(mut self, program: impl Into<PathBuf>) -> Self {
        self.installer.npm = program.into();
        self
    }

    /// Installs the sidecar now, as when building an image, so that a start needs no npm.
    pub async fn install(&self) -> Result<(), TransportError> {
        self.installer.install().await.map(drop)
    }

    /// Declines the [call](botmesh_spi::Call) with this id. Calls cannot be answered.
    pub async fn reject_call(&self, id: &str) -> Result<(), TransportError> {
        self.slot.link()?.call("reject_call", json!({ "id": id }), limits::CALL_TIMEOUT).await
    }

    /// Dials this loopback URL in place of WhatsApp, with short waits, and makes sockets with the
    /// `socketFactory` of `module` if there is one.
    #[doc(hidden)]
    #[must_use]
    pub fn for_tests(self, url: String, module: Option<PathBuf>) -> Self {
        Self { test: Some(TestSeam { url, module }), ..self }
    }
}

impl fmt::Debug for Baileys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baileys").field("account", &self.account).finish_non_exhaustive()
    }
}
