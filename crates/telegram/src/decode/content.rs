//! What a message holds: its text and its parts.

use std::{iter, mem};

use botmesh_spi::{
    Attachment, Contact, Id, Location, MediaKind, Message, Order, OrderItem, Part, Poll,
};
use serde_json::Value;

use super::{File, form, people::full_name, rich, wire};

/// Moves the text and parts into a new message.
pub(super) fn take(wire: &mut wire::Message) -> Message {
    let text = wire.text.take().or(wire.caption.take()).unwrap_or_default();
    let mut message = Message::new(Id::EMPTY, text);
    take_files(wire, &mut message.parts);
    message.parts.extend(take_place(wire));
    message.parts.extend(wire.contact.take().map(|card| contact(*card)));
    message.parts.extend(wire.poll.take().map(|asked| poll(*asked)));
    message.parts.extend(wire.successful_payment.take().map(|paid| order(*paid)));

    if let Some(document) = wire.rich_message.take() {
        rich::flatten(&document, &mut message);
    }
    if let Some(sent) = wire.web_app_data.take() {
        // The device chooses the button's text, so that must not name the form.
        let data = serde_json::from_str(&sent.data).unwrap_or(Value::String(sent.data));
        message.parts.push(form("web_app_data", data));
        message.text = sent.button_text;
    }
    if let Some(dice) = wire.dice.take() {
        message.parts.push(Part::Unknown("dice".into()));
        message.text = format!("{} {}", dice.emoji, dice.value);
    }
    if let Some(list) = wire.checklist.take() {
        let lines = iter::once(list.title).chain(list.tasks.into_iter().map(|task| task.text));
        message.parts.push(Part::Unknown("checklist".into()));
        message.text = lines.collect::<Vec<_>>().join("\n");
    }
    message
}

fn take_files(wire: &mut wire::Message, parts: &mut Vec<Part>) {
    // An animation is repeated as a document, for old bots.
    if wire.animation.is_some() {
        wire.document = None;
    }
    parts.extend(picture(mem::take(&mut wire.photo)));
    for (kind, slot) in [
        (MediaKind::Video, &mut wire.animation),
        (MediaKind::Video, &mut wire.video),
        (MediaKind::Video, &mut wire.video_note),
        (MediaKind::Audio, &mut wire.audio),
        (MediaKind::Voice, &mut wire.voice),
        (MediaKind::Document, &mut wire.document),
        (MediaKind::Sticker, &mut wire.sticker),
    ] {
        if let Some(file) = slot.take() {
            parts.push(attachment(kind, *file));
        }
    }
    for item in wire.paid_media.take().into_iter().flat_map(|paid| paid.paid_media) {
        parts.extend(picture(item.photo));
        parts.extend(item.video.map(|file| attachment(MediaKind::Video, file)));
    }
}

pub(super) fn picture(sizes: Vec<File>) -> Option<Part> {
    File::largest(sizes).map(|file| attachment(MediaKind::Image, file))
}

pub(super) fn attachment(kind: MediaKind, file: File) -> Part {
    let mut attachment = Attachment::new(kind, file.file_id);
    attachment.mime = file.mime_type;
    attachment.file_name = file.file_name;
    attachment.size = file.file_size;
    attachment.emoji = file.emoji;
    Part::Attachment(attachment)
}

/// A venue is repeated as a plain location, for old bots.
fn take_place(wire: &mut wire::Message) -> Option<Part> {
    let mut venue = wire.venue.take();
    let point = wire.location.take().or_else(|| venue.as_mut()?.location.take())?;
    let mut place = Location::new(point.latitude, point.longitude);
    if let Some(venue) = venue {
        place.name = venue.title;
        place.address = venue.address;
    }
    Some(Part::Location(place))
}

fn contact(card: wire::Contact) -> Part {
    let name = full_name(card.first_name, card.last_name).unwrap_or_default();
    let mut contact = Contact::new(name, card.phone_number);
    contact.vcard = card.vcard;
    Part::Contact(contact)
}

fn poll(asked: wire::Poll) -> Part {
    let mut poll = Poll::new(asked.question, asked.options.into_iter().map(|option| option.text));
    poll.multiple = asked.allows_multiple_answers;
    Part::Poll(poll)
}

fn order(paid: wire::Payment) -> Part {
    let mut item = OrderItem::default();
    item.product = paid.invoice_payload;
    item.quantity = 1;
    item.price = decimal(paid.total_amount, &paid.currency);
    item.currency = paid.currency;
    let mut order = Order::default();
    order.id = paid.telegram_payment_charge_id;
    order.items = vec![item];
    Part::Order(order)
}

/// Telegram counts in a currency's smallest unit. `XTR` is its own Stars.
fn decimal(amount: u64, currency: &str) -> String {
    match currency {
        "XTR" | "CLP" | "ISK" | "JPY" | "KRW" | "PYG" | "UGX" | "VND" => amount.to_string(),
        "BHD" | "IQD" | "JOD" => format!("{}.{:03}", amount / 1000, amount % 1000),
        _ => format!("{}.{:02}", amount / 100, amount % 100),
    }
}
