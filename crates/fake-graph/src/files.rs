//! Stored media, and the URLs that serve it.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use bytes::Bytes;
use serde_json::Value;

use crate::{Call, GraphError, Upload, error::Checked};

pub(crate) const KB: usize = 1 << 10;
pub(crate) const MB: usize = 1 << 20;

const MEDIA_PATH: &str = "/whatsapp_business/attachments/";
const PUBLIC_PATH: &str = "/cdn/";
const SIGNATURE: &str = "00_fake-signature";

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) mime: String,
    pub(crate) bytes: Bytes,
}

impl File {
    /// The MIME type without parameters such as `codecs`.
    pub(crate) fn essence(&self) -> &str {
        self.mime.split(';').next().unwrap_or_default().trim()
    }
}

impl From<&Upload> for File {
    fn from(upload: &Upload) -> Self {
        Self { mime: upload.mime.clone(), bytes: upload.bytes.clone() }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.mime, self.bytes.len())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Files {
    /// Where media URLs point.
    pub(crate) base: String,
    pub(crate) size_as_string: bool,
    /// How many more media URLs expire when fetched.
    pub(crate) expiries: usize,
    /// By account and id.
    media: HashMap<(String, String), File>,
    /// With their URLs.
    public: Vec<(String, File)>,
    expired_hashes: HashSet<String>,
    media_urls_given: u64,
}

pub(crate) fn is_download(path: &str) -> bool {
    path == MEDIA_PATH || is_public(path)
}

pub(crate) fn is_public(path: &str) -> bool {
    path.starts_with(PUBLIC_PATH)
}

impl Files {
    pub(crate) fn store(&mut self, account: &str, id: &str, file: File) {
        self.media.insert((account.into(), id.into()), file);
    }

    pub(crate) fn get(&self, account: &str, id: &str) -> Option<&File> {
        self.media.get(&(account.into(), id.into()))
    }

    pub(crate) fn remove(&mut self, account: &str, id: &str) -> Option<File> {
        self.media.remove(&(account.into(), id.into()))
    }

    pub(crate) fn fresh_media_url(&mut self, id: &str) -> String {
        self.media_urls_given += 1;
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("mid", id)
            .append_pair("hash", &self.media_urls_given.to_string())
            .finish();
        format!("{}{MEDIA_PATH}?{query}", self.base)
    }

    pub(crate) fn publish(&mut self, base: &str, file: File) -> String {
        let url = format!("{base}{PUBLIC_PATH}{}?oh={SIGNATURE}&oe=7FFFFFFF", self.public.len());
        self.public.push((url.clone(), file));
        url
    }

    /// The file behind a link, if it is one of the fake's own. Other links are never fetched.
    pub(crate) fn linked(&self, link: &str) -> Option<&File> {
        self.public.iter().find(|(url, _)| url == link).map(|(_, file)| file)
    }

    pub(crate) fn download_public(&self, call: &Call) -> Checked<File> {
        if call.body["oh"] != SIGNATURE {
            return Err(GraphError::invalid("Bad URL signature").status(403));
        }
        let index = call.path[PUBLIC_PATH.len()..].parse::<usize>().ok();
        let found = index.and_then(|index| self.public.get(index));
        found.map(|(_, file)| file.clone()).ok_or_else(not_found)
    }

    pub(crate) fn download_media(&mut self, account: &str, query: &Value) -> Checked<File> {
        let hash = query["hash"].as_str().ok_or_else(not_found)?;
        if self.expiries > 0 && self.expired_hashes.insert(hash.into()) {
            self.expiries -= 1;
        }
        if self.expired_hashes.contains(hash) {
            return Err(GraphError::new(100).message("The URL has expired").status(404));
        }
        self.get(account, query["mid"].as_str().unwrap_or_default()).cloned().ok_or_else(not_found)
    }
}

fn not_found() -> GraphError {
    GraphError::invalid("No such file").status(404)
}
