//! What an application can set, and the checks on it.

use http::Uri;
use secrecy::{ExposeSecret, SecretString};

const MIN_SECRET_BYTES: usize = 32;

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) title: String,
    pub(crate) greeting: String,
    pub(crate) accent: String,
    pub(crate) path: String,
    pub(crate) account: String,
    pub(crate) origins: Vec<String>,
    pub(crate) bytes_per_hour: usize,
    pub(crate) secret: Option<SecretString>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            title: "Chat".into(),
            greeting: "Hello! How can we help?".into(),
            accent: "#4f46e5".into(),
            path: "/chat".into(),
            account: "web".into(),
            origins: Vec::new(),
            bytes_per_hour: 64 << 20,
            secret: None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadSetting {
    #[error("the web chat's {0} is empty")]
    Empty(&'static str),
    #[error("the web chat's accent must be a colour like \"#4f46e5\", but is {0:?}")]
    Accent(String),
    #[error("the web chat's path must look like \"/chat\" or \"/help/chat\", but is {0:?}")]
    Path(String),
    #[error("a web chat origin must look like \"https://shop.example\", but is {0:?}")]
    Origin(String),
    #[error("the web chat's secret must be at least {MIN_SECRET_BYTES} bytes long")]
    ShortSecret,
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        if self.title.trim().is_empty() {
            return Err(BadSetting::Empty("title"));
        }
        if self.account.is_empty() {
            return Err(BadSetting::Empty("account"));
        }
        if !self.has_valid_path() {
            return Err(BadSetting::Path(self.path.clone()));
        }
        if let Some(origin) = self.origins.iter().find(|origin| !is_origin(origin)) {
            return Err(BadSetting::Origin(origin.clone()));
        }
        if self.secret.as_ref().is_some_and(|key| key.expose_secret().len() < MIN_SECRET_BYTES) {
            return Err(BadSetting::ShortSecret);
        }
        self.accent().map(drop)
    }

    pub(crate) fn has_valid_path(&self) -> bool {
        let is_segment = |segment: &str| !segment.is_empty() && is_made_of(segment, b"-_");
        self.path.strip_prefix('/').is_some_and(|path| path.split('/').all(is_segment))
    }

    /// The accent's red, green and blue.
    pub(crate) fn accent(&self) -> Result<[u8; 3], BadSetting> {
        let digits = self.accent.strip_prefix('#').unwrap_or_default();
        let digits = match digits.len() {
            3 => digits.chars().flat_map(|digit| [digit, digit]).collect(),
            _ => digits.to_owned(),
        };
        hex::FromHex::from_hex(digits).map_err(|_| BadSetting::Accent(self.accent.clone()))
    }
}

/// Stricter than `Uri`, because an origin is copied into the content security policy.
fn is_origin(origin: &str) -> bool {
    let authority = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://"));
    let has_valid_port = |uri: Uri| uri.port_u16().is_some() || uri.host() == authority;
    authority.is_some_and(|authority| is_made_of(authority, b"-.:"))
        && origin.parse().is_ok_and(has_valid_port)
}

/// Whether `text` holds only ASCII letters, digits and the given punctuation.
pub(crate) fn is_made_of(text: &str, punctuation: &[u8]) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_a_scheme_a_host_and_a_port() {
        for good in ["https://shop.example", "http://localhost:3000", "http://127.0.0.1"] {
            assert!(is_origin(good), "{good}");
        }
        let bad = ["*", "shop.example", "https://", "https://a/b", "https://a;b", "https://a:b"];
        for bad in bad {
            assert!(!is_origin(bad), "{bad}");
        }
    }

    #[test]
    fn an_accent_has_three_or_six_digits() {
        let accent = |text: &str| Settings { accent: text.into(), ..Settings::default() }.accent();
        assert_eq!(accent("#0aF").unwrap(), [0x00, 0xaa, 0xff]);
        assert_eq!(accent("#102030").unwrap(), [0x10, 0x20, 0x30]);
        for bad in ["", "102030", "#1020", "#é1", "red"] {
            assert!(accent(bad).is_err(), "{bad}");
        }
    }
}
