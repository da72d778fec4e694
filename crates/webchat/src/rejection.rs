//! Why a request is refused, in words that the page can show.

use botmesh_spi::{
    HostError,
    web::{self, Response},
};
use http::{HeaderValue, StatusCode, header};

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("the request is malformed: {0}")]
    Malformed(&'static str),
    #[error("the visitor token is missing or not valid")]
    Unauthorized,
    #[error("requests from other origins are not accepted")]
    CrossOrigin,
    #[error("there is nothing here")]
    NotFound,
    #[error("this path takes only {0}")]
    Method(&'static str),
    #[error("the chat has no row that new: read its history again")]
    CursorAhead,
    #[error("a message can be up to {} characters long", limits::TEXT_CHARS)]
    TextTooLong,
    #[error("an image can be up to {} MiB", limits::VISITOR_IMAGE_BYTES >> 20)]
    ImageTooLarge,
    #[error("only PNG, JPEG, GIF and WebP images can be sent")]
    NotAnImage,
    #[error("no more messages can be taken for now")]
    TooMuchText,
    #[error("no more images can be taken for now")]
    TooManyImages,
    #[error("this chat is open in too many windows")]
    TooManyStreams,
    #[error("too many visitors are connected")]
    TooManyVisitors,
    #[error("the system has no source of randomness")]
    Randomness(#[from] getrandom::Error),
    #[error(transparent)]
    Host(#[from] HostError),
}

impl Rejection {
    fn status(&self) -> StatusCode {
        match self {
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::CrossOrigin => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::Method(_) => StatusCode::METHOD_NOT_ALLOWED,
            Self::CursorAhead => StatusCode::CONFLICT,
            // The page would retry an image after a 429, and hold up the text behind it.
            Self::TextTooLong | Self::ImageTooLarge | Self::TooManyImages => {
                StatusCode::PAYLOAD_TOO_LARGE
            }
            Self::NotAnImage => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::TooManyStreams | Self::TooMuchText => StatusCode::TOO_MANY_REQUESTS,
            Self::TooManyVisitors | Self::Randomness(_) | Self::Host(_) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
        }
    }

    pub(crate) fn into_response(self) -> Response {
        let body = serde_json::json!({ "error": self.to_string() }).to_string();
        let mut response = web::respond(self.status(), "application/json", body);
        let (name, value) = match self {
            Self::Unauthorized => (header::WWW_AUTHENTICATE, "Bearer"),
            Self::Method(allowed) => (header::ALLOW, allowed),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
