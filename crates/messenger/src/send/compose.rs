//! Each kind of content as the body of a request, without its recipient.

use botmesh_graph::Upload;
use botmesh_spi::{Button, Buttons, Card, Content, Media, Template, TransportError};
use serde_json::{Value, json};

use super::{choices, invalid, media, native, unsupported};
use crate::{
    limits::{self, CHARACTERS},
    platform::Platform,
};

type Composed = Result<(Value, Option<Upload>), TransportError>;

pub(super) fn body(platform: Platform, content: &Content) -> Composed {
    match content {
        Content::Text(text) => message(json!({ "text": text.plain })),
        Content::Media(media) => file(media),
        Content::Buttons(Buttons { text, buttons, .. }) => {
            message(match limits::button_template().takes(buttons, CHARACTERS) {
                true => choices::button_template(&text.plain, buttons)?,
                false => choices::quick_replies(&text.plain, buttons)?,
            })
        }
        Content::List(list) => {
            let rows: Vec<_> = list.rows.iter().map(|it| Button::tap(&it.id, &it.label)).collect();
            message(choices::quick_replies(&list.text.plain, &rows)?)
        }
        Content::Card(content) => card(content),
        Content::Template(template) if !platform.is_instagram() => Ok((utility(template), None)),
        Content::Reaction { target, emoji } => Ok((reaction(target, emoji), None)),
        Content::Native(body) => native::check_fields(body).map(|()| (body.clone(), None)),
        other => {
            Err(unsupported(format!("{} cannot send a {}", platform.product().name, other.name())))
        }
    }
}

fn message(message: Value) -> Composed {
    Ok((json!({ "message": message }), None))
}

fn file(media: &Media) -> Composed {
    let (attachment, upload) = media::attachment(media)?;
    Ok((json!({ "message": { "attachment": attachment } }), upload))
}

/// Meta refuses a card that has only one thing in it, so that thing goes by itself.
fn card(card: &Card) -> Composed {
    let words = choices::lines(card).next();
    match (words, &card.image) {
        (None, _) if !card.buttons.is_empty() => Err(invalid("a card's buttons need a title")),
        (None, Some(image)) => file(&Media::image(image.clone())),
        (None, None) => Err(invalid("the card is empty")),
        (Some(words), _) => message(match choices::element(card)? {
            Some(element) => choices::generic_template(vec![element]),
            None => json!({ "text": words }),
        }),
    }
}

fn utility(template: &Template) -> Value {
    let values: Vec<_> =
        template.parameters.iter().map(|text| json!({ "type": "text", "text": text })).collect();
    let body = (!values.is_empty()).then(|| json!({ "type": "body", "parameters": values }));
    let components: Vec<_> = body.iter().chain(&template.components).collect();
    let language = json!({ "code": template.language });
    let template = json!({ "name": template.name, "language": language, "components": components });
    json!({ "messaging_type": "UTILITY", "message": { "template": template } })
}

fn reaction(target: &str, emoji: &str) -> Value {
    let (action, payload) = match emoji {
        "" => ("unreact", json!({ "message_id": target })),
        _ => ("react", json!({ "message_id": target, "reaction": emoji })),
    };
    json!({ "sender_action": action, "payload": payload })
}
