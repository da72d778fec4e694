//! What can go wrong with a model.

use std::{fmt, time::Duration};

use botmesh_core::Failure;

/// Why a model gave no usable answer.
///
/// A provider's own message can quote the request, so it is only in [`detail`](Self::detail), and
/// not in what this prints.
#[derive(Clone, thiserror::Error)]
#[error("{kind}: {summary}")]
pub struct ModelError {
    kind: ErrorKind,
    summary: String,
    detail: Option<String>,
    retry_after: Option<Duration>,
}

/// The sort of a [`ModelError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// It is busy, broken, silent or out of reach. Only this kind is retried.
    #[error("the model is unavailable")]
    Unavailable,
    /// The key, the account or the request is at fault.
    #[error("the model's server rejected the request")]
    Rejected,
    /// It would not answer this.
    #[error("the model refused to answer")]
    Refused,
    /// What it sent is empty, too large or not what was asked for.
    #[error("the model's answer is unusable")]
    Unusable,
    /// The turn's [time](crate::Ai::timeout) ran out.
    #[error("the model took too long")]
    TimedOut,
    /// The user has had their [allowance](crate::Ai::allowance), so it was not asked.
    #[error("the user's allowance is used up")]
    UsedUp,
}

impl ModelError {
    /// An error whose summary is safe to log: it holds no key, and nothing that anyone wrote.
    pub fn new(kind: ErrorKind, summary: impl Into<String>) -> Self {
        Self { kind, summary: summary.into(), detail: None, retry_after: None }
    }

    /// Adds what is not safe to log.
    #[must_use]
    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// Adds how long the server asked to be left alone.
    #[must_use]
    pub fn with_retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    /// Its sort.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The provider's own message, or what was wrong with the answer. It may quote the user.
    pub fn detail(&self) -> Option<&str> {
        self.detail.as_deref()
    }

    /// How long the server asked to be left alone, or until the user's allowance is renewed.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    pub(crate) fn unusable(summary: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unusable, summary)
    }

    pub(crate) fn into_failure(self) -> Failure {
        Failure::from(self).without_retry()
    }
}

impl fmt::Debug for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ModelError").field("kind", &self.kind).field("summary", &self.summary))
            .finish_non_exhaustive()
    }
}
