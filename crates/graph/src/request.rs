//! One call to the Graph API.

use std::{fmt, time::Duration};

use botmesh_spi::{Failures, Media};
use bytes::Bytes;
use reqwest::{
    Method, RequestBuilder,
    header::CONTENT_TYPE,
    multipart::{Form, Part},
};
use serde_json::Value;

/// Meta may take 75 seconds to fetch a video from its URL before it answers.
const CALL_TIMEOUT: Duration = Duration::from_secs(90);
pub(crate) const TRANSFER_TIMEOUT: Duration = Duration::from_secs(300);

/// A call. Its path is what follows the version, and each segment is escaped.
pub struct Request<'a> {
    pub(crate) method: Method,
    pub(crate) path: &'a [&'a str],
    pub(crate) fields: &'a Value,
    file: Option<(&'static str, Upload)>,
    pub(crate) is_repeatable: bool,
    pub(crate) failures: Failures,
}

impl<'a> Request<'a> {
    /// Posts these fields as JSON.
    pub fn post(path: &'a [&'a str], fields: &'a Value) -> Self {
        Self {
            method: Method::POST,
            path,
            fields,
            file: None,
            is_repeatable: false,
            failures: Failures::default(),
        }
    }

    /// Reads something, with these fields as the query.
    pub fn get(path: &'a [&'a str], fields: &'a Value) -> Self {
        Self { method: Method::GET, ..Self::post(path, fields) }.repeatable()
    }

    /// Deletes something, with these fields as the query.
    pub fn delete(path: &'a [&'a str], fields: &'a Value) -> Self {
        Self { method: Method::DELETE, ..Self::get(path, fields) }
    }

    /// Makes a post a form, with this file as one more field.
    #[must_use]
    pub fn with_file(self, field: &'static str, file: Upload) -> Self {
        Self { file: Some((field, file)), ..self }
    }

    /// Says that it does no harm twice, so an unknown outcome is just a reason to retry.
    #[must_use]
    pub fn repeatable(self) -> Self {
        Self { is_repeatable: true, ..self }
    }

    /// Says how earlier attempts at it have [failed](botmesh_spi::Envelope::failures).
    #[must_use]
    pub fn after(self, failures: Failures) -> Self {
        Self { failures, ..self }
    }

    pub(crate) fn attach_to(&self, call: RequestBuilder) -> reqwest::Result<RequestBuilder> {
        let as_text = |(name, value): (&String, &Value)| {
            (name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let texts = self.fields.as_object().into_iter().flatten().map(as_text);
        let call = call.timeout(CALL_TIMEOUT);
        Ok(match &self.file {
            Some((field, Upload { bytes, name, mime })) => {
                let file = Part::stream_with_length(bytes.clone(), bytes.len() as u64);
                let form = texts.fold(Form::new(), |form, (name, text)| form.text(name, text));
                let form = form.part(*field, file.file_name(name.clone()).mime_str(mime)?);
                call.multipart(form).timeout(TRANSFER_TIMEOUT)
            }
            None if self.method == Method::POST => {
                call.header(CONTENT_TYPE, "application/json").body(self.fields.to_string())
            }
            None => call.query(&texts.collect::<Vec<_>>()),
        })
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Request({} {})", self.method, self.path.join("/"))
    }
}

/// A file on its way to Meta, which wants to be told its type.
#[derive(Clone)]
pub struct Upload {
    bytes: Bytes,
    name: String,
    mime: String,
}

impl Upload {
    /// The bytes of this media. Its type is the one declared, or else what its name or its bytes show.
    pub fn new(media: &Media, bytes: Bytes) -> Self {
        let by_name = || mime_guess::from_path(media.file_name.as_ref()?).first_raw();
        let by_bytes = infer::get(&bytes);
        let mime = media.mime.as_deref().or_else(by_name).or(by_bytes.map(|it| it.mime_type()));
        // Those two know some types under other names than Meta does.
        let mime = match mime.unwrap_or("application/octet-stream") {
            "audio/m4a" | "audio/x-m4a" => "audio/mp4",
            "audio/opus" => "audio/ogg",
            "audio/x-wav" => "audio/wav",
            mime => mime,
        };
        let unnamed = || format!("file.{}", by_bytes.map_or("bin", |it| it.extension()));
        Self { name: media.file_name.clone().unwrap_or_else(unnamed), mime: mime.to_owned(), bytes }
    }

    /// Its media type.
    pub fn mime(&self) -> &str {
        &self.mime
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Upload({} bytes of {})", self.bytes.len(), self.mime)
    }
}
