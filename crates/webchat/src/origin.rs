//! Keeps other sites' scripts away from the API. The widget is a frame of the chat's own page, so
//! every request that a browser should make comes from the chat's own origin.

use botmesh_spi::web::Request;
use http::uri::Authority;

use crate::rejection::Rejection;

pub(crate) fn check(request: &Request) -> Result<(), Rejection> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or("null"));
    let is_same_origin = match (header("sec-fetch-site"), header("origin")) {
        // The browser's own verdict, which holds whatever a proxy did to the host.
        (Some(site), _) => site == "same-origin",
        // Browsers leave that out over plain HTTP. Schemes are not compared, because TLS may have
        // ended at a proxy. A script cannot set `X-Forwarded-Host` without CORS, and we grant none.
        (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, origin)| {
            let target = request.uri().authority().map(Authority::as_str);
            let hosts = [header("host"), header("x-forwarded-host"), target];
            hosts.into_iter().flatten().any(|host| host.eq_ignore_ascii_case(origin))
        }),
        // Not a browser, or a read that cannot have carried a token across origins.
        (None, None) => true,
    };
    if is_same_origin { Ok(()) } else { Err(Rejection::CrossOrigin) }
}
