//! Which path leads where.

use std::{cmp::Reverse, sync::Arc};

use botmesh_spi::{Transport, web::Route};

use crate::BuildError;

#[derive(Clone, Copy)]
pub(super) enum Target {
    Health,
    Ready,
    Metrics,
    /// By its place among the bot's.
    Transport(usize),
}

struct Endpoint {
    path: String,
    /// Whether it also takes the paths below it.
    is_tree: bool,
    target: Target,
}

/// Longest path first.
pub(crate) struct Endpoints(Vec<Endpoint>);

impl Endpoints {
    pub(crate) fn new(
        transports: &[Arc<dyn Transport>],
        serve_metrics: bool,
    ) -> Result<Self, BuildError> {
        let own = [("/healthz", Target::Health), ("/readyz", Target::Ready)].into_iter();
        let own = own.chain(serve_metrics.then_some(("/metrics", Target::Metrics)));
        let mut all: Vec<_> = own
            .map(|(path, target)| Endpoint { path: path.into(), is_tree: false, target })
            .collect();
        for (index, transport) in transports.iter().enumerate() {
            for route in transport.routes() {
                let (given, path, is_tree) = match &route {
                    Route::Exact(path) => (path, path.as_str(), false),
                    Route::Tree(path) => (path, path.trim_end_matches('/'), true),
                    _ => continue,
                };
                // Those signs would mean something to axum.
                let problem = if !given.starts_with('/') || given.contains(['{', '}', '*', ':']) {
                    "is not a path that starts with `/` and has none of `{}*:`"
                } else if all
                    .iter()
                    .any(|it| it.path.trim_end_matches('/') == path.trim_end_matches('/'))
                {
                    "is served already: give each transport a path of its own"
                } else {
                    all.push(Endpoint {
                        path: path.into(),
                        is_tree,
                        target: Target::Transport(index),
                    });
                    continue;
                };
                return Err(BuildError::option(transport.name(), format!("{given:?} {problem}")));
            }
        }
        all.sort_by_key(|endpoint| Reverse(endpoint.path.len()));
        Ok(Self(all))
    }

    pub(crate) fn has_transports(&self) -> bool {
        self.0.iter().any(|endpoint| matches!(endpoint.target, Target::Transport(_)))
    }

    pub(super) fn find(&self, path: &str) -> Option<Target> {
        self.0.iter().find_map(|endpoint| {
            let rest = path.strip_prefix(&endpoint.path)?;
            (rest.is_empty() || endpoint.is_tree && rest.starts_with('/'))
                .then_some(endpoint.target)
        })
    }

    /// The same paths, in axum's notation.
    pub(super) fn patterns(&self) -> impl Iterator<Item = String> {
        let patterns = self.0.iter().flat_map(|Endpoint { path, is_tree, .. }| {
            let endings = if *is_tree { &["", "/", "/{*below}"][..] } else { &[""] };
            endings.iter().map(move |ending| format!("{path}{ending}"))
        });
        patterns.filter(|pattern| !pattern.is_empty())
    }
}
