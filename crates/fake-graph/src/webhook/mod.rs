//! Webhook bodies as Meta writes and signs them. Builders return plain JSON, for a test to amend.
//!
//! ```
//! use fake_graph::webhook::{sign, to_meta_json, whatsapp::*};
//!
//! let user = "12025550101";
//! let change = change("1001", [contact(user, "Zoë"), text("wamid.1", user, "/ping")]);
//! let body = to_meta_json(&envelope([entry("2001", [change])]));
//! let signature = sign("app secret", &body);
//! # assert!(body.contains(r"\/ping") && body.contains(r"Zo\u00eb"));
//! ```

pub mod messaging;
pub mod whatsapp;

use std::time::{Duration, SystemTime};

use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;

/// The header that carries [`sign`]'s value.
pub const SIGNATURE_HEADER: &str = "x-hub-signature-256";

/// The signature of a body: `sha256=` and the HMAC in hex.
pub fn sign(secret: &str, body: impl AsRef<[u8]>) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
    mac.update(body.as_ref());
    format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
}

/// Serialises as Meta does: non-ASCII as `\uXXXX`, and `/` as `\/`.
pub fn to_meta_json(value: &Value) -> String {
    let mut json = String::new();
    // Both can occur only inside strings, so there is no need to track where those begin.
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'/') => json.push_str("\\/"),
            Ok(byte) if byte.is_ascii() => json.push(byte.into()),
            _ => json.push_str(&format!("\\u{unit:04x}")),
        }
    }
    json
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().expect("a clock after 1970")
}
