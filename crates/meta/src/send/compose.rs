//! Content as a message's JSON, without its recipient.

use botmesh_spi::{Card, Contact, Content, Location, Media, Refusal, TransportError};
use serde_json::{Value, json};

use super::{choices, media::Uploader, native, set_unless_blank, template, typed};
use crate::{
    address::phone_number,
    errors::{invalid, refused, require},
    markup,
};

pub(super) async fn message(
    content: &Content,
    uploader: &mut Uploader<'_>,
) -> Result<Value, TransportError> {
    match content {
        Content::Text(it) => Ok(text(&markup::render(it))),
        Content::Media(it) => uploader.attach(it).await,
        Content::Location(it) => Ok(location(it)),
        Content::Contact(it) => contact(it),
        Content::Buttons(it) => Ok(choices::buttons(&markup::render(&it.text), &it.buttons)),
        Content::List(it) => Ok(choices::list(it)),
        Content::Card(it) => card(it, uploader).await,
        Content::Template(it) => template::message(it),
        Content::Native(it) => native::checked(it),
        Content::Reaction { target, emoji } => {
            require(!target.is_empty(), "a reaction needs the ref of a message")?;
            Ok(typed("reaction", json!({ "message_id": target, "emoji": emoji })))
        }
        _ => Err(refused(Refusal::Unsupported, format!("the API has no {}", content.name()))),
    }
}

pub(super) fn text(body: &str) -> Value {
    typed("text", json!({ "body": body }))
}

fn location(place: &Location) -> Value {
    let mut location = json!({ "latitude": place.latitude, "longitude": place.longitude });
    set_unless_blank(&mut location, "name", place.name.as_deref());
    set_unless_blank(&mut location, "address", place.address.as_deref());
    typed("location", location)
}

fn contact(contact: &Contact) -> Result<Value, TransportError> {
    let is_given = |it: &&String| !it.trim().is_empty();
    let name = [&contact.name].into_iter().chain(&contact.phones).find(is_given);
    let name = name.ok_or_else(|| invalid("a contact needs a name or a phone number"))?;
    let phones = contact.phones.iter().filter(is_given).map(|number| {
        let mut phone = json!({ "phone": number });
        // Without this, the card offers to invite them to WhatsApp instead of writing to them.
        let dialled = phone_number(number).unwrap_or_default();
        set_unless_blank(&mut phone, "wa_id", dialled.strip_prefix('+'));
        phone
    });
    // Meta wants one part of the name beside the whole.
    let name = json!({ "formatted_name": name, "first_name": name });
    Ok(typed("contacts", json!([{ "name": name, "phones": Value::from_iter(phones) }])))
}

async fn card(card: &Card, uploader: &mut Uploader<'_>) -> Result<Value, TransportError> {
    let body = markup::under_title(&card.title, &card.text);
    let image = card.image.clone().map(Media::image);
    match (image, card.buttons.as_slice()) {
        (Some(image), []) => uploader.attach(&image.caption(body)).await,
        _ if body.is_empty() => Err(invalid("a card needs a title or a text")),
        (None, []) => Ok(text(&body)),
        (image, buttons) => {
            let mut message = choices::buttons(&body, buttons);
            if let Some(image) = image {
                message["interactive"]["header"] = uploader.attach(&image).await?;
            }
            Ok(message)
        }
    }
}
