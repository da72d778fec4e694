//! Failed calls: what the engine should do about each, in words that are safe to log.

use std::{cmp::Reverse, error::Error, fmt::Write as _, iter, ops::RangeInclusive, time::Duration};

use botmesh_spi::{ErrorClass, Failures, Refusal, TransportError};
use http::StatusCode;
use serde::Deserialize;
use serde_json::Value;

use crate::{Product, wire::Scalar};

const LONGEST_QUOTE: usize = 300;
/// How often an error that is rarely a passing one is retried.
const FEW_TRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const TOO_MANY_REQUESTS: ErrorClass = ErrorClass::SlowDownAccount(Duration::from_secs(4));

/// A row of a product's table of errors.
#[derive(Debug)]
pub struct KnownError {
    codes: RangeInclusive<i64>,
    subcode: Option<i64>,
    class: ErrorClass,
    then: Option<Refusal>,
    advice: &'static str,
}

impl KnownError {
    /// An error with this code and any subcode. The advice names its cause and the usual fix.
    ///
    /// The wait of a slow-down is the first one: each failure makes it four times as long.
    pub const fn code(code: i64, class: ErrorClass, advice: &'static str) -> Self {
        Self::codes(code..=code, class, advice)
    }

    /// The same for a range of codes.
    pub const fn codes(
        codes: RangeInclusive<i64>,
        class: ErrorClass,
        advice: &'static str,
    ) -> Self {
        Self { codes, subcode: None, class, then: None, advice }
    }

    /// The same for a subcode, under any code.
    pub const fn subcode(subcode: i64, class: ErrorClass, advice: &'static str) -> Self {
        Self { subcode: Some(subcode), ..Self::codes(i64::MIN..=i64::MAX, class, advice) }
    }

    /// Gives up after a few tries, as this refusal.
    #[must_use]
    pub const fn then(self, refusal: Refusal) -> Self {
        Self { then: Some(refusal), ..self }
    }

    fn matches(&self, error: &GraphError) -> bool {
        error.code().is_some_and(|code| self.codes.contains(&code))
            && self.subcode.is_none_or(|subcode| error.subcode() == Some(subcode))
    }

    fn class_after(&self, failures: Failures) -> ErrorClass {
        let failures = failures.like(self.class);
        let longer = |first: Duration| {
            first.saturating_mul(4_u32.saturating_pow(failures)).min(LONGEST_WAIT.max(first))
        };
        match (self.class, self.then) {
            (_, Some(refusal)) if failures >= FEW_TRIES => ErrorClass::Permanent(refusal),
            (ErrorClass::SlowDown(first), _) => ErrorClass::SlowDown(longer(first)),
            (ErrorClass::SlowDownAccount(first), _) => ErrorClass::SlowDownAccount(longer(first)),
            (class, _) => class,
        }
    }
}

/// Meta's error object, as it comes in an answer or in a webhook.
#[derive(Deserialize)]
#[expect(missing_debug_implementations, reason = "Meta's words may repeat a token or a text")]
pub struct GraphError {
    code: Scalar,
    error_subcode: Option<Scalar>,
    #[serde(default)]
    is_transient: bool,
    title: Option<String>,
    message: Option<String>,
    error_data: Option<ErrorData>,
    fbtrace_id: Option<String>,
}

#[derive(Deserialize)]
struct ErrorData {
    details: Option<String>,
}

impl GraphError {
    /// Its code.
    pub fn code(&self) -> Option<i64> {
        self.code.integer()
    }

    fn subcode(&self) -> Option<i64> {
        self.error_subcode.as_ref()?.integer()
    }

    /// What it means when a webhook reports it.
    pub fn explain(&self, product: &Product) -> TransportError {
        Failure::graph(product, self, None, Failures::default()).into()
    }

    /// Takes out the token, and whatever Meta quotes from the request.
    pub(crate) fn without(mut self, token: &str, request: &Value) -> Self {
        let mut texts = Vec::new();
        collect_texts(request, &mut texts);
        // One text may be part of another.
        texts.sort_by_key(|text| Reverse(text.len()));
        let details = self.error_data.as_mut().and_then(|data| data.details.as_mut());
        for words in self.title.iter_mut().chain(&mut self.message).chain(details) {
            *words = words.replace(token, "<token>");
            texts.iter().for_each(|text| *words = words.replace(text, "…"));
        }
        self
    }

    fn words(&self) -> String {
        let details = self.error_data.as_ref().and_then(|data| data.details.as_deref());
        let words = details.or(self.message.as_deref()).or(self.title.as_deref());
        // A file's URL may be its key.
        let words = words.unwrap_or_default().split_whitespace();
        let words: Vec<_> =
            words.map(|word| if word.contains("://") { "…" } else { word }).collect();
        words.join(" ").chars().take(LONGEST_QUOTE).collect()
    }
}

fn collect_texts<'a>(request: &'a Value, texts: &mut Vec<&'a str>) {
    match request {
        // Shorter texts turn up in any sentence.
        Value::String(text) if text.len() >= 5 => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(fields) => (fields.iter())
            .filter(|(name, _)| !name.ends_with("type"))
            .for_each(|(_, value)| collect_texts(value, texts)),
        _ => {}
    }
}

/// A call that failed. It converts into a [`TransportError`].
#[derive(Debug)]
pub struct Failure {
    error: TransportError,
    code: Option<i64>,
    status: Option<StatusCode>,
}

impl Failure {
    /// Meta's code for it, if Meta answered.
    pub fn code(&self) -> Option<i64> {
        self.code
    }

    /// The HTTP status, if there was an answer.
    pub fn http_status(&self) -> Option<StatusCode> {
        self.status
    }

    /// What the engine would do about it.
    pub fn class(&self) -> ErrorClass {
        self.error.class()
    }

    fn new(product: &Product, class: ErrorClass, why: &str) -> Self {
        let error = TransportError::new(class, format!("{}: {why}", product.name));
        Self { error, code: None, status: None }
    }

    pub(crate) fn refused(product: &Product, refusal: Refusal, why: &str) -> Self {
        Self::new(product, ErrorClass::Permanent(refusal), why)
    }

    pub(crate) fn network(product: &Product, err: reqwest::Error, is_repeatable: bool) -> Self {
        let class = if err.is_builder() {
            ErrorClass::Permanent(Refusal::Invalid)
        } else if err.is_connect() || is_repeatable {
            ErrorClass::Retry
        } else {
            ErrorClass::OutcomeUnknown
        };
        // A file's URL is its key.
        let err = err.without_url();
        let causes = iter::successors(Some(&err as &dyn Error), |&err| err.source());
        Self::new(product, class, &causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }

    /// An answer that is not Meta's. Its body is left out: a proxy's page may repeat the request.
    pub(crate) fn status(product: &Product, status: StatusCode, is_repeatable: bool) -> Self {
        let (class, advice) = match status.as_u16() {
            // A gateway that tired of waiting cannot know what Meta did.
            200..300 | 504 if !is_repeatable => (ErrorClass::OutcomeUnknown, ""),
            200..300 | 408 | 500.. => (ErrorClass::Retry, ""),
            429 => (TOO_MANY_REQUESTS, ""),
            413 => (ErrorClass::Permanent(Refusal::TooLarge), ""),
            300..=399 | 401 | 403 | 404 | 407 => (ErrorClass::Unavailable, ": check the API's URL"),
            _ => (ErrorClass::Permanent(Refusal::Invalid), ""),
        };
        let why = format!("HTTP {status}, with no answer from the Graph API{advice}");
        Self { status: Some(status), ..Self::new(product, class, &why) }
    }

    /// A refusal to serve a file says nothing about the account.
    pub(crate) fn file(product: &Product, status: StatusCode) -> Self {
        let (class, advice) = match status.as_u16() {
            408 | 429 | 500.. => (ErrorClass::Retry, ""),
            _ => (ErrorClass::Permanent(Refusal::Invalid), ": its link may have expired"),
        };
        let why = format!("a file's download got HTTP {status}{advice}");
        Self { status: Some(status), ..Self::new(product, class, &why) }
    }

    pub(crate) fn graph(
        product: &Product,
        error: &GraphError,
        status: Option<StatusCode>,
        failures: Failures,
    ) -> Self {
        let known = product.errors.iter().find(|known| known.matches(error));
        let class = match known.map(|known| (known, known.class_after(failures))) {
            // Meta's own flag says more than a code that stands for many things.
            Some((KnownError { subcode: None, .. }, ErrorClass::Permanent(Refusal::Invalid)))
            | None
                if error.is_transient =>
            {
                ErrorClass::Retry
            }
            Some((_, class)) => class,
            None if status == Some(StatusCode::TOO_MANY_REQUESTS) => TOO_MANY_REQUESTS,
            None if status.is_some_and(|it| it.is_server_error()) => ErrorClass::Retry,
            None => ErrorClass::Permanent(Refusal::Invalid),
        };
        let advice = known.map_or("the request failed", |known| known.advice);
        let mut why = format!("{advice} (error {}", error.code.0);
        let _ = error.subcode().map(|subcode| write!(why, "/{subcode}"));
        let _ = error.fbtrace_id.as_ref().map(|trace| write!(why, ", trace {trace:.40}"));
        let words = error.words();
        why.extend([if words.is_empty() { "" } else { ": " }, &words, ")"]);
        Self { code: error.code(), status, ..Self::new(product, class, &why) }
    }
}

impl From<Failure> for TransportError {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}
