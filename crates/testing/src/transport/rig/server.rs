//! The transport's routes, without a socket.

use std::{fmt, sync::Arc};

use botmesh_spi::{
    Host, Transport,
    web::{Request, Route},
};
use bytes::Bytes;
use http::Response;
use http_body_util::BodyExt as _;

use super::within;

/// The running transport's routes, for a transport that is its own platform.
pub struct Server {
    transport: Arc<dyn Transport>,
    host: Arc<dyn Host>,
}

impl Server {
    pub(super) fn new(transport: Arc<dyn Transport>, host: Arc<dyn Host>) -> Self {
        Self { transport, host }
    }

    /// Passes a request to [`Transport::serve`], and reads the whole answer. It panics if the path
    /// is not among the transport's routes.
    pub async fn serve(&self, request: Request) -> Response<Bytes> {
        let (path, routes) = (request.uri().path(), self.transport.routes());
        assert!(
            routes.iter().any(|route| covers(route, path)),
            "a bot would answer 404 to {path}: expected it among `Transport::routes`, got {routes:?}"
        );
        within("`serve` to answer", async {
            let (head, body) = self.transport.serve(&self.host, request).await.into_parts();
            let Ok(body) = body.collect().await;
            Response::from_parts(head, body.to_bytes())
        })
        .await
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("routes", &self.transport.routes()).finish_non_exhaustive()
    }
}

fn covers(route: &Route, path: &str) -> bool {
    match route {
        Route::Exact(exact) => path == exact,
        Route::Tree(root) => (path.strip_prefix(root.trim_end_matches('/')))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
        _ => false,
    }
}
