//! One attempt at a send, and what Telegram's answer to it means.

mod compose;
mod entities;
mod keyboard;
mod media;
mod poll;

use botmesh_spi::{Content, Envelope, Host, Id, Refusal, Sent, TransportError};
use serde::{Deserialize, de::IgnoredAny};

use self::compose::Composer;
pub(crate) use self::poll::SentPoll;
use crate::{
    address::Address,
    api::{Api, Failure},
    decode::File,
};

/// The little that we need of the message that Telegram returns.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Posted {
    message_id: i64,
    photo: Vec<File>,
    /// An animation is given as a document too.
    #[serde(alias = "video", alias = "audio", alias = "voice", alias = "sticker")]
    document: Option<Box<File>>,
    poll: Option<PostedPoll>,
}

#[derive(Deserialize)]
struct PostedPoll {
    id: Id,
}

pub(crate) async fn send(
    api: &Api,
    host: &dyn Host,
    envelope: Envelope<'_>,
) -> Result<Sent, TransportError> {
    let Envelope { account, content, quote, .. } = envelope;
    let mut address: Address = envelope.chat.parse()?;
    let mut moved_to = None;
    let mut as_caption = false;

    // Two refusals say how to ask again. Each is followed once, so this ends.
    let posted: Posted = loop {
        let composer = Composer::new(&address, quote);
        let request = match content {
            Content::Edit { target, text } if as_caption => {
                Some(composer.edit_caption(target, text)?)
            }
            _ => composer.request(content)?,
        };
        let Some(request) = request else { return Ok(Sent::default()) };
        match api.call(request).await {
            Ok(posted) => break posted.unwrap_or_default(),
            Err(Failure { migrated_to: Some(supergroup), .. }) if moved_to.is_none() => {
                address = Address::whole(supergroup);
                moved_to = Some(Id::of(&address));
            }
            Err(failure) if !as_caption && failure.says("no text in the message to edit") => {
                as_caption = true;
            }
            Err(failure) if failure.says("message is not modified") => break Posted::default(),
            // Here a 404 is likelier a misspelt method than a bad token, and must not pause the
            // bot.
            Err(Failure { code: Some(404), .. }) if matches!(content, Content::Native(_)) => {
                let detail = "Telegram does not know the native payload's method";
                return Err(TransportError::permanent(Refusal::Unsupported, detail));
            }
            Err(failure) => return Err(failure.into()),
        }
    };

    let mut sent = Sent::new(match content {
        Content::Edit { target, .. } => target.clone(),
        _ => address.message_ref(posted.message_id),
    });
    sent.file =
        File::largest(posted.photo).or(posted.document.map(|file| *file)).map(|file| file.file_id);
    sent.moved_to = moved_to;
    if let Some(poll) = posted.poll {
        SentPoll::save(host, account, &poll.id, &address, sent.id.clone()).await;
    }
    Ok(sent)
}

pub(crate) async fn typing(api: &Api, chat: &str) -> Result<(), TransportError> {
    if let Some(request) = Composer::new(&chat.parse()?, None).typing() {
        api.call::<IgnoredAny>(request).await?;
    }
    Ok(())
}

fn invalid(detail: &str) -> TransportError {
    TransportError::permanent(Refusal::Invalid, detail)
}

fn unsupported(what: &str, circumstance: &str) -> TransportError {
    TransportError::permanent(
        Refusal::Unsupported,
        format!("a Telegram bot can send no {what} {circumstance}"),
    )
}
