//! Sending. The row that the engine writes afterwards is what reaches the visitor, so all that is
//! left to do here is to refuse what the page cannot show, and to keep an image's bytes.

use std::time::Duration;

use botmesh_spi::{
    Button, ButtonAction, Capabilities, ChoiceLimits, Content, Envelope, ErrorClass, Host,
    HostError, Id, MediaKind, MediaLimits, Refusal, Sent, Source, TextUnit, TransportError,
};

use crate::{
    images::{Album, Image},
    limits,
    rich_text::{has_scheme, is_safe_link},
};

pub(crate) fn capabilities() -> Capabilities {
    let choices = |count| {
        let mut choices = ChoiceLimits::new(count, limits::TEXT_CHARS, 100);
        choices.id_bytes = limits::BUTTON_ID_BYTES;
        choices
    };
    let (mut buttons, mut list) = (choices(20), choices(50));
    buttons.links = true;
    list.description = 200;

    let mut can = Capabilities::default();
    can.unit = TextUnit::Chars;
    can.text = limits::TEXT_CHARS;
    can.styles = true;
    can.media = vec![MediaLimits::new(MediaKind::Image, limits::BOT_IMAGE_BYTES, can.text)];
    can.buttons = vec![buttons];
    can.list = Some(list);
    can.typing = Some(Duration::from_secs(3));
    can.typing_is_local = true;
    can
}

pub(crate) async fn send(host: &dyn Host, envelope: Envelope<'_>) -> Result<Sent, TransportError> {
    let mut sent = Sent::new(format!("bot:{:032x}", envelope.idempotency_key));
    match envelope.content {
        Content::Text(_) | Content::List(_) => {}
        Content::Buttons(menu) => menu.buttons.iter().try_for_each(check_button)?,
        Content::Media(media) => {
            let album = Album { host, account: envelope.account, chat: envelope.chat };
            sent.file = keep(&album, &media.source).await?;
        }
        other => {
            let detail = format!("the web chat cannot show a {}", other.name());
            return Err(TransportError::permanent(Refusal::Unsupported, detail));
        }
    }
    Ok(sent)
}

fn check_button(button: &Button) -> Result<(), TransportError> {
    match &button.action {
        ButtonAction::Link(url) if !is_safe_link(url) => {
            Err(invalid("a link must be an http, https, mailto or tel URL"))
        }
        _ => Ok(()),
    }
}

/// Makes sure that the visitor can get the image, and returns its id if it is in their album.
async fn keep(album: &Album<'_>, source: &Source) -> Result<Option<Id>, TransportError> {
    match source {
        Source::Bytes(blob) => {
            let image = Image::recognise(blob.0.clone())
                .ok_or_else(|| invalid("an image must be a PNG, JPEG, GIF or WebP"))?;
            Ok(Some(album.save(&image).await.map_err(passing)?))
        }
        Source::Id(id) => find(album, id).await.map(|_| Some(id.clone())),
        Source::Url(url) if has_scheme(url, "https://") => Ok(None),
        _ => Err(invalid("an image's URL must be https")),
    }
}

pub(crate) async fn find(album: &Album<'_>, id: &str) -> Result<Image, TransportError> {
    let image = album.load(id).await.map_err(passing)?;
    image.ok_or_else(|| invalid("this chat has no image with that id"))
}

pub(crate) fn invalid(detail: impl ToString) -> TransportError {
    TransportError::permanent(Refusal::Invalid, detail.to_string())
}

pub(crate) fn passing(error: HostError) -> TransportError {
    TransportError::new(ErrorClass::Retry, error.to_string())
}
