//! From an envelope to a call of the Send API.

pub(crate) mod choices;
mod compose;
pub(crate) mod media;
pub(crate) mod native;

use botmesh_graph::{Failure, Request, Upload, wire::Scalar};
use botmesh_spi::{
    Content, Envelope, ErrorClass, Presence, Purpose, Refusal, Sent, TransportError,
};
use serde_json::{Value, json};

use crate::{Messaging, address, platform::Platform};

/// How the `metadata` of our messages starts. Their echoes repeat it.
pub(crate) const OUR_MARK: &str = "botmesh:";
const INVALID_PARAMETER: i64 = 100;

impl<P> Messaging<P> {
    pub(crate) async fn deliver(&self, envelope: Envelope<'_>) -> Result<Sent, TransportError> {
        if let Content::Reaction { target, .. } = envelope.content
            && !address::is_mid(target)
        {
            return Ok(Sent::default());
        }
        let (mut body, upload) = compose::body(self.platform, envelope.content)?;
        body["recipient"] = address::recipient(envelope.chat);
        let mut quote = None;
        if let Some(message) = body.get_mut("message") {
            native::check_message(self.platform, message)?;
            mark_as_ours(self.platform, message);
            state_purpose(&mut body, envelope.purpose);
            quote = envelope.quote.filter(|quote| address::is_mid(quote));
        }
        if let Some(mid) = quote {
            let mut quoting = body.clone();
            quoting["reply_to"] = json!({ "mid": mid });
            match self.post_message(envelope, &quoting, upload.clone()).await {
                // Meta has no code of its own for a message that cannot be quoted.
                Err(failure) if may_be_about_the_quote(&failure) => {}
                outcome => return Ok(outcome?),
            }
        }
        Ok(self.post_message(envelope, &body, upload).await?)
    }

    async fn post_message(
        &self,
        envelope: Envelope<'_>,
        body: &Value,
        upload: Option<Upload>,
    ) -> Result<Sent, Failure> {
        let path = [self.platform.node(envelope.account), "messages"];
        let request = Request::post(&path, body).after(envelope.failures);
        let request = if body["message"].is_null() { request.repeatable() } else { request };
        let answer = self.graph.call(envelope.account, media::attach(request, upload)).await?;
        let id = |field| Scalar::of(&answer[field]).map(|id| id.0);
        let mut sent = Sent::new(id("message_id").unwrap_or_default());
        sent.file = id("attachment_id");
        Ok(sent)
    }

    pub(crate) async fn show(
        &self,
        account: &str,
        chat: &str,
        presence: Presence<'_>,
    ) -> Result<(), TransportError> {
        let action = match presence {
            Presence::Typing(_) => "typing_on",
            Presence::TypingStopped => "typing_off",
            Presence::Read(_) => "mark_seen",
            _ => return Ok(()),
        };
        let path = [self.platform.node(account), "messages"];
        let body = json!({ "recipient": address::recipient(chat), "sender_action": action });
        self.call(account, Request::post(&path, &body).repeatable()).await.map(drop)
    }
}

/// An echo can come before the answer to its send. Instagram has no such field.
pub(crate) fn mark_as_ours(platform: Platform, message: &mut Value) {
    if !platform.is_instagram() {
        let given = message["metadata"].as_str().unwrap_or_default();
        message["metadata"] = format!("{OUR_MARK}{given}").into();
    }
}

fn state_purpose(body: &mut Value, purpose: Purpose) {
    if !body["messaging_type"].is_null() {
        return;
    }
    body["messaging_type"] = match purpose {
        Purpose::Reply => "RESPONSE".into(),
        Purpose::LateAgentReply => {
            body["tag"] = "HUMAN_AGENT".into();
            "MESSAGE_TAG".into()
        }
        _ => "UPDATE".into(),
    };
}

fn may_be_about_the_quote(failure: &Failure) -> bool {
    failure.code() == Some(INVALID_PARAMETER)
        && failure.class() == ErrorClass::Permanent(Refusal::Invalid)
}

pub(crate) fn invalid(why: impl Into<String>) -> TransportError {
    TransportError::permanent(Refusal::Invalid, why)
}

pub(crate) fn too_large(why: impl Into<String>) -> TransportError {
    TransportError::permanent(Refusal::TooLarge, why)
}

fn unsupported(why: impl Into<String>) -> TransportError {
    TransportError::permanent(Refusal::Unsupported, why)
}

pub(crate) fn check_count(what: &str, count: usize, limit: usize) -> Result<(), TransportError> {
    match count {
        0 => Err(invalid(format!("{what} is empty"))),
        _ if count > limit => Err(too_large(format!("{what} is over the limit of {limit} items"))),
        _ => Ok(()),
    }
}
