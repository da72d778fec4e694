//! Keeps Instagram accounts that go through Pages from sharing a token.

use botmesh_spi::{Id, config::ConfigError};

use crate::address;

/// Each account with a digest of its token. Calls go to `/me`, so the token alone picks the Page.
#[derive(Clone, Default)]
pub(crate) struct PageTokens(Vec<(Id, Id)>);

impl PageTokens {
    /// Notes an account's token, unless another account has it.
    pub(crate) fn claim(&mut self, account: &str, token: &str) -> Result<(), ConfigError> {
        // A token may be pasted with spaces or a `Bearer` before it.
        let digest = address::digest(&token.split_whitespace().last().into());
        let account = account.trim();
        self.0.retain(|(known, _)| known != account);
        if self.0.iter().any(|(_, known)| *known == digest) {
            return Err(ConfigError::Invalid {
                setting: "the Page access token",
                expected: "a different one for each Instagram account, from its own linked Page: \
                    a shared token would send as the wrong Page",
            });
        }
        self.0.push((account.into(), digest));
        Ok(())
    }
}
