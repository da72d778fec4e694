//! Attachments, and their signed URLs.

use std::collections::HashMap;

use bytes::Bytes;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Call, Upload, ids::next_id};

const DAY_SECONDS: i64 = 86_400;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

#[derive(Debug, Default)]
pub(crate) struct Files {
    pub(crate) base: String,
    /// Only URLs that carry the current one work.
    pub(crate) signature: u64,
    stored: HashMap<u64, Upload>,
}

impl Files {
    /// Stores a file, and returns its attachment object.
    pub(crate) fn publish(&mut self, name: &str, mime: &str, bytes: Bytes, expired: bool) -> Value {
        let id = next_id();
        let escaped = utf8_percent_encode(name, ESCAPED);
        let url = self.sign(&format!("{}/attachments/1/{id}/{escaped}", self.base), expired);
        let mut attachment = json!({
            "id": id.to_string(), "filename": name, "size": bytes.len(), "url": url,
            "proxy_url": url,
        });
        if !mime.is_empty() {
            attachment["content_type"] = mime.into();
        }
        let file =
            Upload { field: String::new(), file_name: name.into(), mime: mime.into(), bytes };
        self.stored.insert(id, file);
        attachment
    }

    /// Replaces any signature that the URL has.
    pub(crate) fn sign(&self, url: &str, expired: bool) -> String {
        let bare = url.split_once('?').map_or(url, |(bare, _)| bare);
        let issued = Timestamp::now().as_second() - if expired { 2 * DAY_SECONDS } else { 0 };
        format!("{bare}?ex={:x}&is={issued:x}&hm={:064x}&", issued + DAY_SECONDS, self.signature)
    }

    pub(crate) fn fetch(&self, call: &Call) -> Option<&Upload> {
        let hex = |name| u64::from_str_radix(&call.parameter(name)?, 16).ok();
        let is_fresh = hex("ex")? > Timestamp::now().as_second().unsigned_abs();
        let is_signed = hex("hm")? == self.signature;
        self.stored.get(&call.id_at(2)).filter(|_| is_fresh && is_signed)
    }
}
