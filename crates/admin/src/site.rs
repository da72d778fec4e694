//! The page and its assets.

use botmesh_core::web::{self, Request, Response};
use http::{HeaderValue, Method, StatusCode, header};

use crate::Problem;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const JS: &str = "text/javascript; charset=utf-8";

macro_rules! assets {
    ($($mime:ident $name:literal,)*) => {
        [$((concat!("/", $name), $mime, include_str!(concat!("../assets/", $name)))),*]
    };
}

const ASSETS: &[(&str, &str, &str)] = &assets![
    HTML "index.html",
    CSS "chat.css",
    CSS "page.css",
    CSS "reports.css",
    JS "api.js",
    JS "chat.js",
    JS "chats.js",
    JS "dom.js",
    JS "letters.js",
    JS "live.js",
    JS "main.js",
    JS "merged.js",
    JS "replies.js",
    JS "rhythm.js",
    JS "turns.js",
];

/// Trusted Types make any attempt to parse a string as markup throw.
pub(crate) const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src blob: data:; media-src blob:; base-uri 'none'; form-action 'none'; \
    require-trusted-types-for 'script'; frame-ancestors 'none'";

pub(crate) fn serve(base: &str, path: &str, request: &Request) -> Result<Response, Problem> {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return Err(Problem::not_found(format_args!("{} {path}", request.method())));
    }
    if path.is_empty() {
        // Every link is relative, so the page works under a prefix that it knows nothing of.
        let folder = format!("./{}/", base.rsplit('/').next().unwrap_or_default());
        let mut response = web::status(StatusCode::TEMPORARY_REDIRECT);
        response
            .headers_mut()
            .insert(header::LOCATION, HeaderValue::try_from(folder).map_err(Problem::invalid)?);
        return Ok(response);
    }
    let name = if path == "/" { "/index.html" } else { path };
    let asset = ASSETS.iter().find(|(it, ..)| *it == name);
    let (_, mime, text) = asset.ok_or_else(|| Problem::not_found("such page"))?;
    Ok(web::respond(StatusCode::OK, mime, *text))
}
