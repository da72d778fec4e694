//! OpenAI's audio API, which many other servers copy.

use std::{fmt, time::Duration};

use botmesh_core::Outcome;
use botmesh_spi::config::{self, ConfigError};
use bytes::{Bytes, BytesMut};
use reqwest::{
    Client, RequestBuilder, StatusCode, Url,
    header::CONTENT_TYPE,
    multipart::{Form, Part},
    redirect::Policy,
};
use secrecy::{ExposeSecret as _, SecretString};
use serde::Deserialize;
use serde_json::json;

use crate::{Speaker, Transcriber, audio::Format};

const OPENAI: &str = "https://api.openai.com/v1";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_TRANSCRIPT_BYTES: usize = 256 << 10;
const MAX_SPEECH_BYTES: usize = 16 << 20;

/// A client for `/audio/transcriptions` and `/audio/speech`, at OpenAI or a server that follows it.
///
/// A request is tried once more if it cannot connect, or is answered with 429 or 5xx. The plugins
/// set the time limits.
#[derive(Clone)]
#[must_use]
pub struct OpenAiAudio {
    http: Client,
    base: Url,
    key: Option<SecretString>,
    transcription_model: String,
    language: Option<String>,
    prompt: Option<String>,
    speech_model: String,
    voice: String,
}

/// No answer's body is ever quoted: it can repeat the key, or what was said.
#[derive(Debug, thiserror::Error)]
enum CallError {
    #[error("cannot connect to the audio server")]
    Unreachable,
    #[error("the request to the audio server failed: {0}")]
    Broken(reqwest::Error),
    #[error("the audio server answered {0}")]
    Status(StatusCode),
    #[error("the audio server's answer is too large")]
    TooLarge,
    #[error("the audio server's answer is not {0}")]
    Unreadable(&'static str),
}

impl From<reqwest::Error> for CallError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() { Self::Unreachable } else { Self::Broken(error.without_url()) }
    }
}

impl CallError {
    /// Whether another try may succeed. One that broke midway may have been done and charged for.
    fn is_passing(&self) -> bool {
        match self {
            Self::Status(it) => *it == StatusCode::TOO_MANY_REQUESTS || it.is_server_error(),
            other => matches!(other, Self::Unreachable),
        }
    }
}

impl OpenAiAudio {
    /// OpenAI itself.
    pub fn new(key: impl Into<String>) -> Self {
        Self::at(OPENAI).expect("a valid constant").key(key)
    }

    /// Another server, by the URL that `/audio/..` goes after, such as `http://127.0.0.1:8000/v1`.
    pub fn at(base_url: &str) -> Result<Self, ConfigError> {
        let base = Url::parse(base_url.trim()).ok();
        let expected = "like `http://127.0.0.1:8000/v1`";
        let http = Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        Ok(Self {
            base: base
                .filter(|it| matches!(it.scheme(), "http" | "https"))
                .ok_or(ConfigError::Invalid { setting: "the audio server's URL", expected })?,
            http: http.build().expect("a client with built-in roots has nothing to load"),
            key: None,
            transcription_model: "whisper-1".into(),
            language: None,
            prompt: None,
            speech_model: "tts-1".into(),
            voice: "alloy".into(),
        })
    }

    /// From `OPENAI_API_KEY`, `OPENAI_BASE_URL` or both. An empty one counts as unset.
    pub fn from_env() -> Result<Self, ConfigError> {
        const URL: &str = "OPENAI_BASE_URL";
        const KEY: &str = "OPENAI_API_KEY";
        let Some(url) = config::variable(URL)? else {
            let hint = "set it, or OPENAI_BASE_URL for a server that needs no key";
            return Ok(Self::new(config::required(KEY, hint)?));
        };
        let server = Self::at(&url).map_err(|error| error.of(URL))?;
        Ok(Self { key: config::variable(KEY)?.map(Into::into), ..server })
    }

    /// The bearer token.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into().into()), ..self }
    }

    /// The model that transcribes (`whisper-1`).
    pub fn transcription_model(self, model: impl Into<String>) -> Self {
        Self { transcription_model: model.into(), ..self }
    }

    /// The language that every note is in, as two letters such as `es` (the model works it out).
    pub fn language(self, language: impl Into<String>) -> Self {
        Self { language: Some(language.into()), ..self }
    }

    /// Text that shows the model how to spell your names and terms (none).
    pub fn prompt(self, prompt: impl Into<String>) -> Self {
        Self { prompt: Some(prompt.into()), ..self }
    }

    /// The model that speaks (`tts-1`).
    pub fn speech_model(self, model: impl Into<String>) -> Self {
        Self { speech_model: model.into(), ..self }
    }

    /// The voice that it speaks in (`alloy`).
    pub fn voice(self, voice: impl Into<String>) -> Self {
        Self { voice: voice.into(), ..self }
    }

    fn post(&self, endpoint: &str) -> RequestBuilder {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/audio/{endpoint}", self.base.path().trim_end_matches('/')));
        match &self.key {
            Some(key) => self.http.post(url).bearer_auth(key.expose_secret().trim()),
            None => self.http.post(url),
        }
    }

    fn transcription_form(&self, recording: Bytes) -> Form {
        // OpenAI tells the format by the file's name.
        let (name, mime) = Format::of(&recording).labels();
        let size = recording.len() as u64;
        let file = Part::stream_with_length(recording, size).file_name(name).mime_str(mime);
        let mut form = Form::new()
            .text("model", self.transcription_model.clone())
            .text("response_format", "json");
        for (field, value) in [("language", &self.language), ("prompt", &self.prompt)] {
            if let Some(value) = value {
                form = form.text(field, value.clone());
            }
        }
        form.part("file", file.expect("the media types are constants"))
    }
}

async fn call(request: impl Fn() -> RequestBuilder, max_bytes: usize) -> Result<Bytes, CallError> {
    match call_once(request(), max_bytes).await {
        Err(error) if error.is_passing() => tokio::time::sleep(RETRY_DELAY).await,
        result => return result,
    }
    call_once(request(), max_bytes).await
}

async fn call_once(request: RequestBuilder, max_bytes: usize) -> Result<Bytes, CallError> {
    let mut response = request.send().await?;
    if !response.status().is_success() {
        return Err(CallError::Status(response.status()));
    }
    let mut body = BytesMut::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > max_bytes {
            return Err(CallError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.freeze())
}

impl Transcriber for OpenAiAudio {
    async fn transcribe(&self, recording: Bytes) -> Outcome<String> {
        #[derive(Deserialize)]
        struct Transcription {
            text: String,
        }

        let request =
            || self.post("transcriptions").multipart(self.transcription_form(recording.clone()));
        let body = call(request, MAX_TRANSCRIPT_BYTES).await?;
        let Transcription { text } =
            serde_json::from_slice(&body).map_err(|_| CallError::Unreadable("a transcription"))?;
        Ok(text)
    }
}

impl Speaker for OpenAiAudio {
    async fn speak(&self, text: &str) -> Outcome<Bytes> {
        let Self { speech_model: model, voice, .. } = self;
        let body =
            json!({ "model": model, "voice": voice, "input": text, "response_format": "opus" });
        let request =
            || self.post("speech").header(CONTENT_TYPE, "application/json").body(body.to_string());
        let recording = call(request, MAX_SPEECH_BYTES).await?;
        match Format::of(&recording) {
            Format::Ogg => Ok(recording),
            _ => Err(CallError::Unreadable("an Ogg file").into()),
        }
    }
}

/// Of the URL only the host is shown, as the rest may hold a password.
impl fmt::Debug for OpenAiAudio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenAiAudio").field("host", &self.base.host_str()).finish_non_exhaustive()
    }
}
