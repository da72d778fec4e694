//! The content of each type of message.

use botmesh_graph::wire::{Scalar, items};
use botmesh_spi::{
    Attachment, Contact, Form, Id, Location, MediaKind, Message, Order, OrderItem, Part, Tap,
    lenient,
};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct File {
    id: Scalar,
    mime_type: Option<String>,
    filename: Option<String>,
    #[serde(default)]
    voice: bool,
}

#[derive(Deserialize)]
struct Place {
    latitude: Scalar,
    longitude: Scalar,
    name: Option<String>,
    address: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    product_retailer_id: Scalar,
    quantity: Option<Scalar>,
    item_price: Option<Scalar>,
    #[serde(default)]
    currency: String,
}

/// A message with only its text and parts. What cannot be read is an unknown part.
pub(super) fn read(kind: &str, content: &Value) -> Message {
    known(kind, content).unwrap_or_else(|| {
        // An unsupported or a newer interactive message says what it was.
        let name = content["type"].as_str().unwrap_or(kind);
        let name = if name.is_empty() { "unknown" } else { name };
        holding(Part::Unknown(name.to_owned()), &content["caption"])
    })
}

fn known(kind: &str, content: &Value) -> Option<Message> {
    match kind {
        "text" => Some(Message::new(Id::EMPTY, content["body"].as_str()?)),
        "image" => file(MediaKind::Image, content),
        "video" => file(MediaKind::Video, content),
        "audio" => file(MediaKind::Audio, content),
        "document" => file(MediaKind::Document, content),
        "sticker" => file(MediaKind::Sticker, content),
        "location" => location(content),
        "contacts" => contacts(content),
        "order" => order(content),
        // A template's quick reply that was given no payload is known by its label.
        "button" => tap(&content["payload"], &content["text"])
            .or_else(|| tap(&content["text"], &content["text"])),
        "interactive" => match content["type"].as_str()? {
            kind @ ("button_reply" | "list_reply") => {
                tap(&content[kind]["id"], &content[kind]["title"])
            }
            "nfm_reply" => form(&content["nfm_reply"]),
            _ => None,
        },
        _ => None,
    }
}

fn holding(part: Part, text: &Value) -> Message {
    Message::new(Id::EMPTY, text.as_str().unwrap_or_default()).with(part)
}

fn file(kind: MediaKind, content: &Value) -> Option<Message> {
    let file: File = lenient::extract(content).ok()?;
    let kind = if file.voice && kind == MediaKind::Audio { MediaKind::Voice } else { kind };
    // The `url` beside the id lasts five minutes, so it is of no use to a stored message.
    let mut attachment = Attachment::new(kind, file.id.0);
    attachment.mime = file.mime_type;
    attachment.file_name = file.filename;
    Some(holding(Part::Attachment(attachment), &content["caption"]))
}

fn location(content: &Value) -> Option<Message> {
    let place: Place = lenient::extract(content).ok()?;
    let mut location =
        Location::new(place.latitude.0.parse().ok()?, place.longitude.0.parse().ok()?);
    (location.name, location.address) = (place.name, place.address);
    location.is_valid().then(|| Message::default().with(Part::Location(location)))
}

fn contacts(content: &Value) -> Option<Message> {
    let cards = content.as_array()?.iter().filter_map(contact).map(Part::Contact);
    Some(cards.fold(Message::default(), Message::with)).filter(|it| !it.parts.is_empty())
}

fn contact(card: &Value) -> Option<Contact> {
    let name = |key| card["name"][key].as_str().filter(|it| !it.is_empty());
    let in_parts =
        || Vec::from_iter(["first_name", "last_name"].into_iter().filter_map(name)).join(" ");
    let number = |it: &Value| Scalar::of(&it["phone"]).or_else(|| Scalar::of(&it["wa_id"]));
    let mut contact = Contact::default();
    contact.name = name("formatted_name").map_or_else(in_parts, Into::into);
    contact.phones =
        items(card, "phones").iter().filter_map(number).map(|it| it.0.to_string()).collect();
    contact.vcard = card["vcard"].as_str().map(Into::into);
    (contact != Contact::default()).then_some(contact)
}

/// A basket with a line missing would be a wrong order, so it is read whole or not at all.
fn order(content: &Value) -> Option<Message> {
    let line = |line| {
        let line: Line = lenient::extract(line).ok()?;
        let mut item = OrderItem::default();
        item.product = line.product_retailer_id.0.to_string();
        item.quantity = line.quantity?.0.parse().ok()?;
        item.price = line.item_price.map(|it| it.0.to_string()).unwrap_or_default();
        item.currency = line.currency;
        Some(item)
    };
    let mut order = Order::default();
    order.id = Scalar::of(&content["catalog_id"]).map(|it| it.0.to_string()).unwrap_or_default();
    order.items = content["product_items"].as_array()?.iter().map(line).collect::<Option<_>>()?;
    Some(holding(Part::Order(order), &content["text"]))
}

fn tap(id: &Value, label: &Value) -> Option<Message> {
    Some(holding(Part::Tap(Tap::new(Scalar::of(id)?.0.as_str())), label))
}

fn form(reply: &Value) -> Option<Message> {
    let mut form = Form::default();
    form.data = lenient::read(reply["response_json"].as_str()?).ok()?;
    form.name = Scalar::of(&form.data["flow_token"]).map(|it| it.0.to_string()).unwrap_or_default();
    Some(holding(Part::Form(form), &reply["body"]))
}
