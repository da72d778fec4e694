//! The lines of the protocol. A parser's error quotes its input, so none is ever passed on.

use std::{path::PathBuf, time::Duration};

use botmesh_spi::{ErrorClass, Refusal, TransportError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt as _, AsyncReadExt as _};

use crate::Baileys;

const PROTOCOL: &str = "1.0.0";
const LONGEST_LINE: u64 = 16 * 1024 * 1024;
/// WhatsApp does not say how long to wait.
const SLOW_DOWN: Duration = Duration::from_secs(60);

/// A call if it has that name, and else the answer to one.
#[derive(Deserialize)]
pub(super) struct Frame {
    pub(super) id: Option<u64>,
    pub(super) call: Option<String>,
    #[serde(default)]
    pub(super) input: Value,
    #[serde(default)]
    pub(super) output: Value,
    pub(super) error: Option<Failure>,
}

/// What can be read of a call whose input is too deep, or is not Unicode.
#[derive(Deserialize)]
struct Heading {
    id: u64,
    call: String,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Failure {
    kind: String,
    detail: String,
}

impl Failure {
    pub(super) fn new(kind: &str, detail: impl ToString) -> Self {
        Self { kind: kind.into(), detail: detail.to_string() }
    }

    /// The sidecar calls again.
    pub(super) fn retry(cause: impl ToString) -> Self {
        Self::new("retry", cause)
    }

    pub(super) fn unreadable() -> Self {
        Self::new("invalid", "the bot cannot read this call")
    }
}

impl From<Failure> for TransportError {
    fn from(Failure { kind, detail }: Failure) -> Self {
        let class = match kind.as_str() {
            "retry" => ErrorClass::Retry,
            "slow_down" => ErrorClass::SlowDownAccount(SLOW_DOWN),
            "unavailable" => ErrorClass::Unavailable,
            "outcome_unknown" => ErrorClass::OutcomeUnknown,
            "unreachable" => ErrorClass::Permanent(Refusal::Unreachable),
            "too_large" => ErrorClass::Permanent(Refusal::TooLarge),
            "account" => ErrorClass::Permanent(Refusal::Account),
            _ => ErrorClass::Permanent(Refusal::Invalid),
        };
        Self::new(class, detail)
    }
}

pub(super) fn unavailable(detail: impl Into<String>) -> TransportError {
    TransportError::new(ErrorClass::Unavailable, detail)
}

#[derive(Clone, Serialize)]
pub(crate) struct TestSeam {
    pub(crate) url: String,
    pub(crate) module: Option<PathBuf>,
}

/// The next frame, or `None` at the end. Other lines are skipped unseen: they may hold keys.
pub(super) async fn read_frame(
    output: &mut (impl AsyncBufRead + Unpin),
) -> Result<Option<Frame>, TransportError> {
    loop {
        let mut line = Vec::new();
        let read = (&mut *output).take(LONGEST_LINE).read_until(b'\n', &mut line).await;
        let length = read.map_err(|err| unavailable(format!("cannot read the sidecar: {err}")))?;
        if !line.ends_with(b"\n") {
            let is_too_long = length as u64 == LONGEST_LINE;
            return if is_too_long {
                Err(unavailable("the sidecar wrote too long a line"))
            } else {
                Ok(None)
            };
        }
        if let Ok(frame) = serde_json::from_slice(&line) {
            return Ok(Some(frame));
        }
        // Left unanswered, it would hold up every event behind it.
        if let Ok(Heading { id, call }) = serde_json::from_slice(&line) {
            let (input, output, error) = Default::default();
            return Ok(Some(Frame { id: Some(id), call: Some(call), input, output, error }));
        }
    }
}

pub(super) fn first_wait(baileys: &Baileys) -> Duration {
    Duration::from_millis(if baileys.test.is_some() { 200 } else { 1000 })
}

/// Checks the sidecar's first frame, and returns the answer.
pub(super) fn greet(baileys: &Baileys, hello: &Frame) -> Result<Value, TransportError> {
    let wanted = semver::VersionReq::parse(PROTOCOL).expect("it is a version");
    let spoken = hello.input["protocol"].as_str().and_then(|it| semver::Version::parse(it).ok());
    match spoken.filter(|_| hello.call.as_deref() == Some("hello")) {
        Some(version) if wanted.matches(&version) => {}
        Some(version) => {
            return Err(unavailable(format!(
                "the sidecar speaks protocol {version}, not {wanted}"
            )));
        }
        None => return Err(unavailable("the sidecar did not begin with a handshake")),
    }
    let settings = json!({
        "protocol": PROTOCOL,
        "pairing_number": baileys.pairing_number,
        "web_version": baileys.web_version,
        "appear_online": baileys.appears_online,
        "max_age_ms": baileys.max_age.as_secs_f64() * 1000.0,
        "connect_timeout_ms": if baileys.test.is_some() { 3000 } else { 45_000 },
        "first_wait_ms": first_wait(baileys).as_secs_f64() * 1000.0,
        "test": baileys.test,
    });
    Ok(json!({ "id": hello.id, "output": settings }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_a_compatible_protocol_is_greeted() {
        for (version, is_greeted) in
            [("1.0.0", true), ("1.4.2", true), ("2.0.0", false), ("", false)]
        {
            let hello = json!({ "id": 1, "call": "hello", "input": { "protocol": version } });
            let frame = read_frame(&mut format!("noise\n\n{hello}\n").as_bytes()).await;
            let greeting = greet(&Baileys::new("bot"), &frame.unwrap().unwrap());
            assert_eq!(greeting.is_ok(), is_greeted, "{version}");
        }
    }

    #[tokio::test]
    async fn a_call_with_unreadable_input_can_still_be_refused() {
        for input in ["[".repeat(200) + &"]".repeat(200), r#"{"\ud800": 1}"#.into()] {
            let line = format!("{{\"id\": 4, \"call\": \"events\", \"input\": {input}}}\n");
            let frame = read_frame(&mut line.as_bytes()).await.unwrap().unwrap();
            assert_eq!((frame.id, frame.input), (Some(4), Value::Null));
        }
    }

    #[tokio::test]
    async fn an_endless_line_is_not_buffered() {
        let mut endless = tokio::io::BufReader::new(tokio::io::repeat(b'x'));
        assert!(read_frame(&mut endless).await.is_err());
    }
}
