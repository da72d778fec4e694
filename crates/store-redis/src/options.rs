//! What a URL does not say.

/// How to use a Redis server.
#[derive(Clone, Debug)]
#[must_use]
pub struct RedisOptions {
    pub(crate) prefix: String,
    pub(crate) accepts_loss: bool,
    pub(crate) ca: Option<Vec<u8>>,
}

impl RedisOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self { prefix: "botmesh".to_owned(), accepts_loss: false, ca: None }
    }

    /// What this bot's keys and channel begin with, by default `botmesh`. Bots with different
    /// prefixes see nothing of each other. It is made of ASCII letters, digits, `-`, `_`, `.` and
    /// `:`.
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Whether to use a server that has no append-only file, or that evicts keys. Such a server can
    /// forget messages that were acknowledged, and anything else that the bot has stored.
    pub fn accept_loss(self, accepts_loss: bool) -> Self {
        Self { accepts_loss, ..self }
    }

    /// The certificates to trust, in PEM, in place of the public authorities that are built in. The
    /// URL has to be `rediss://`.
    pub fn ca_pem(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { ca: Some(pem.into()), ..self }
    }
}

impl Default for RedisOptions {
    fn default() -> Self {
        Self::new()
    }
}
