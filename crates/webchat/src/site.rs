//! The page and its assets: the same for every visitor, and prepared once at start.

use std::collections::HashMap;

use botmesh_spi::web::{self, Request, Response};
use bytes::Bytes;
use html_escape::encode_quoted_attribute as escape;
use http::{HeaderValue, Method, StatusCode, header};
use sha2::{Digest, Sha256};

use crate::{
    limits,
    rejection::Rejection,
    settings::{BadSetting, Settings},
};

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const JS: &str = "text/javascript; charset=utf-8";

macro_rules! assets {
    ($($mime:ident $name:literal,)*) => {
        [$((concat!("/", $name), $mime, include_str!(concat!("../assets/", $name)))),*]
    };
}

const ASSETS: &[(&str, &str, &str)] = &assets![
    CSS "messages.css",
    CSS "page.css",
    JS "api.js",
    JS "composer.js",
    JS "dom.js",
    JS "feed.js",
    JS "frame.js",
    JS "log.js",
    JS "main.js",
    JS "message.js",
    JS "outbox.js",
    JS "photo.js",
    JS "storage.js",
    JS "widget.js",
];

/// Trusted Types make any attempt to parse a string as markup throw.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src blob: data: https:; base-uri 'none'; form-action 'none'; \
    require-trusted-types-for 'script'; frame-ancestors 'self'";

pub(crate) struct Site {
    files: HashMap<&'static str, File>,
    policy: HeaderValue,
}

impl Site {
    pub(crate) fn new(settings: &Settings) -> Result<Self, BadSetting> {
        // Every link is relative, so the chat works under a prefix that it knows nothing of.
        let folder = settings.path.rsplit('/').next().unwrap_or_default();
        let mut files = HashMap::from([
            ("", File::new(HTML, page(settings, &format!("./{folder}/")))),
            ("/", File::new(HTML, page(settings, "./"))),
            ("/theme.css", File::new(CSS, theme(settings.accent()?))),
        ]);
        files.extend(ASSETS.iter().map(|&(path, mime, text)| (path, File::new(mime, text))));

        let policy = format!("{POLICY} {}", settings.origins.join(" "));
        let policy = policy.trim_end().parse().expect("checked origins are ASCII");
        Ok(Self { files, policy })
    }

    pub(crate) fn serve(&self, path: &str, request: &Request) -> Result<Response, Rejection> {
        let file = self.files.get(path).ok_or(Rejection::NotFound)?;
        if !matches!(*request.method(), Method::GET | Method::HEAD) {
            return Err(Rejection::Method("GET, HEAD"));
        }
        let mut response = if request.headers().get(header::IF_NONE_MATCH) == Some(&file.etag) {
            web::status(StatusCode::NOT_MODIFIED)
        } else {
            web::respond(StatusCode::OK, file.mime, file.body.clone())
        };
        response.headers_mut().extend([
            (header::ETAG, file.etag.clone()),
            (header::CACHE_CONTROL, HeaderValue::from_static("no-cache")),
            (header::CONTENT_SECURITY_POLICY, self.policy.clone()),
            (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
        ]);
        Ok(response)
    }
}

struct File {
    mime: &'static str,
    body: Bytes,
    etag: HeaderValue,
}

impl File {
    fn new(mime: &'static str, body: impl Into<Bytes>) -> Self {
        let body = body.into();
        // Weak from the start, since a proxy that compresses would make it so.
        let etag = format!("W/\"{}\"", hex::encode(&Sha256::digest(&body)[..12]));
        Self { mime, body, etag: etag.parse().expect("hex is ASCII") }
    }
}

fn page(settings: &Settings, base: &str) -> String {
    format!(
        include_str!("../assets/page.html"),
        base = base,
        title = escape(&settings.title),
        greeting = escape(&settings.greeting),
        text_chars = limits::TEXT_CHARS,
        image_bytes = limits::VISITOR_IMAGE_BYTES,
    )
}

fn theme(accent: [u8; 3]) -> String {
    // Above this luminance, white text falls short of a contrast of 4.5 to 1.
    let on_accent = if luminance(accent) > 0.183 { "#000" } else { "#fff" };
    format!(":root {{ --accent: #{}; --on-accent: {on_accent}; }}\n", hex::encode(accent))
}

/// Relative luminance, as WCAG defines it.
fn luminance(colour: [u8; 3]) -> f32 {
    let [red, green, blue] = colour.map(|channel| match f32::from(channel) / 255.0 {
        low @ ..=0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}
