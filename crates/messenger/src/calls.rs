//! Calls that bypass the engine.

use botmesh_graph::{Request, wire::Scalar};
use botmesh_spi::{ErrorClass, Id, Media, TransportError};
use serde_json::{Value, json};

use crate::{
    Messaging, address,
    send::{self, media},
};

/// What Meta tells of a user. Any of it may be withheld.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UserProfile {
    /// Their name.
    pub name: Option<String>,
    /// Their Instagram handle, without the `@`.
    pub username: Option<String>,
    /// A link to their picture, which expires.
    pub picture: Option<String>,
}

/// These calls go straight to Meta, so they are not paced, retried or recorded. `account` is the id of
/// one of the transport's Pages or Instagram accounts.
impl<P> Messaging<P> {
    /// Has Meta post an account's events to the app: the fields that this transport reads, and `more`,
    /// such as `feed` or `comments`. They replace the fields that it was subscribed to.
    pub async fn subscribe(&self, account: &str, more: &[&str]) -> Result<(), TransportError> {
        let fields = [self.platform.webhook_fields(), more].concat().join(",");
        self.post(account, "subscribed_apps", json!({ "subscribed_fields": fields })).await?;
        Ok(())
    }

    /// Looks a user up, as webhooks carry no names. It often fails: never make a reply depend on it.
    pub async fn user_profile(
        &self,
        account: &str,
        user: &str,
    ) -> Result<UserProfile, TransportError> {
        let fields = match self.platform.is_instagram() {
            true => json!({ "fields": "name,username,profile_pic" }),
            false => json!({ "fields": "first_name,last_name,profile_pic" }),
        };
        let found = self.call(account, Request::get(&[user], &fields)).await?;
        let get = |field| found[field].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        let names = ["name", "first_name", "last_name"].into_iter().filter_map(get);
        Ok(UserProfile {
            name: names.reduce(|first, last| format!("{first} {last}")),
            username: get("username"),
            picture: get("profile_pic"),
        })
    }

    /// Uploads a file from its bytes or URL. The account can send it for 90 days as a
    /// [`Source::Id`](botmesh_spi::Source::Id).
    pub async fn upload(&self, account: &str, file: &Media) -> Result<Id, TransportError> {
        let (mut attachment, upload) = media::attachment(file)?;
        attachment["payload"]["is_reusable"] = true.into();
        let path = [self.platform.node(account), "message_attachments"];
        let fields = json!({ "message": { "attachment": attachment } });
        let request = media::attach(Request::post(&path, &fields).repeatable(), upload);
        id_in(&self.call(account, request).await?, "attachment_id")
    }

    /// Gives a chat to the app with this id, such as Meta's inbox. Its events then come on standby.
    pub async fn pass_thread_control(
        &self,
        account: &str,
        chat: &str,
        target_app_id: &str,
        metadata: Option<&str>,
    ) -> Result<(), TransportError> {
        let mut fields = handover(chat, metadata);
        fields["target_app_id"] = target_app_id.into();
        self.post(account, "pass_thread_control", fields).await.map(drop)
    }

    /// Takes a chat from the app that has it.
    pub async fn take_thread_control(
        &self,
        account: &str,
        chat: &str,
        metadata: Option<&str>,
    ) -> Result<(), TransportError> {
        self.post(account, "take_thread_control", handover(chat, metadata)).await.map(drop)
    }

    /// Writes to the author of a comment, and returns the id of their chat. Meta allows one such
    /// message for a comment, within 7 days.
    pub async fn private_reply(
        &self,
        account: &str,
        comment_id: &str,
        text: &str,
    ) -> Result<Id, TransportError> {
        let mut fields = json!({
            "recipient": { "comment_id": comment_id },
            "messaging_type": "RESPONSE",
            "message": { "text": text },
        });
        send::native::check_message(self.platform, &fields["message"])?;
        send::mark_as_ours(self.platform, &mut fields["message"]);
        id_in(&self.post(account, "messages", fields).await?, "recipient_id")
    }

    /// Makes any call to the Graph API with an account's token, and returns the answer.
    pub async fn call(&self, account: &str, request: Request<'_>) -> Result<Value, TransportError> {
        Ok(self.graph.call(account, request).await?)
    }

    async fn post(&self, account: &str, edge: &str, body: Value) -> Result<Value, TransportError> {
        self.call(account, Request::post(&[self.platform.node(account), edge], &body)).await
    }
}

fn handover(chat: &str, metadata: Option<&str>) -> Value {
    let mut fields = json!({ "recipient": address::recipient(chat) });
    if let Some(metadata) = metadata {
        fields["metadata"] = metadata.into();
    }
    fields
}

fn id_in(answer: &Value, field: &str) -> Result<Id, TransportError> {
    Scalar::of(&answer[field]).map(|id| id.0).ok_or_else(|| {
        TransportError::new(ErrorClass::OutcomeUnknown, format!("Meta's answer has no {field}"))
    })
}
