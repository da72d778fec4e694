//! HTTP for transports, in the types of the `http` crate.

use std::{convert::Infallible, pin::Pin};

use bytes::Bytes;
use http::StatusCode;
use http_body_util::{Empty, Full};

/// A request whose body has been read. The engine has already refused one that was too large
/// (413) or too slow (408).
pub type Request = http::Request<Bytes>;

/// A response, whose body may be a stream.
pub type Response = http::Response<Body>;

/// The body of a [`Response`].
pub type Body = Pin<Box<dyn http_body::Body<Data = Bytes, Error = Infallible> + Send>>;

/// A path that a transport serves, for every method. It starts with `/`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// This path alone.
    Exact(String),
    /// This path and all below it.
    Tree(String),
}

/// A response with no body.
pub fn status(status: StatusCode) -> Response {
    with_body(status, Box::pin(Empty::new()))
}

/// A response with a whole body.
pub fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = with_body(status, Box::pin(Full::new(body.into())));
    let content_type = http::HeaderValue::from_static(content_type);
    response.headers_mut().insert(http::header::CONTENT_TYPE, content_type);
    response
}

fn with_body(status: StatusCode, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
}
