//! The items of `messages` and `message_echoes`, not all of which are messages to answer.

use botmesh_graph::{
    Decoded,
    wire::{Scalar, items},
};
use botmesh_spi::{
    Event, EventKind, Id, Message, Origin, Part, Quote, Reaction, Referral, Sender,
    lenient::{self, Unreadable},
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    change::{Change, Read, code_of, explain, identified, other, time},
    content,
    people::{FROM, Ids, TO},
    users,
};
use crate::errors::{CONTENT_UNAVAILABLE, UNSUPPORTED_TYPE};

/// What any message has around its content.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    id: Option<Scalar>,
    timestamp: Option<Scalar>,
    #[serde(rename = "type")]
    kind: String,
    group_id: Option<Scalar>,
    context: Context,
    referral: Option<Ad>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Context {
    id: Option<Scalar>,
    from: Option<Scalar>,
    forwarded: bool,
    frequently_forwarded: bool,
    referred_product: Option<Product>,
}

#[derive(Deserialize)]
struct Product {
    product_retailer_id: Scalar,
}

#[derive(Deserialize)]
struct Ad {
    source_id: Option<Scalar>,
    source_url: Option<String>,
    headline: Option<String>,
}

impl Head {
    fn of(item: &Value) -> Result<Self, Unreadable> {
        let head: Self = lenient::extract(item)?;
        let is_message = item.is_object() && (head.id.is_some() || !head.kind.is_empty());
        is_message.then_some(head).ok_or(Unreadable::Shape)
    }

    fn id(&self) -> Id {
        self.id.clone().map(|it| it.0).unwrap_or_default()
    }
}

pub(super) fn inbound(change: &Change<'_>, item: &Value) -> Read {
    let head = Head::of(item)?;
    let event = if head.kind == "system" {
        users::system(change, item)?
    } else {
        event(change, &head, item, change.contacts.author(Ids::of(item, FROM))?)
    };
    // These two only say why a message has no content, and it is delivered as unknown.
    let is_fault =
        |it: &&Value| !matches!(code_of(it), Some(UNSUPPORTED_TYPE | CONTENT_UNAVAILABLE));
    let faults = items(item, "errors").iter().filter(is_fault).filter_map(explain);
    Ok([finish(event, &head)].into_iter().chain(faults.map(Decoded::Fault)).collect())
}

/// What a person typed in the WhatsApp Business app.
pub(super) fn echo(change: &Change<'_>, item: &Value) -> Read {
    let head = Head::of(item)?;
    let customer = change.customer(Ids::of(item, TO), Ids::of(item, FROM))?;
    let mut event = event(change, &head, item, customer);
    let business = if change.number.is_empty() { &change.account } else { &change.number };
    event.sender = Some(Sender::new(business));
    event.origin = Origin::Agent;
    Ok(vec![finish(event, &head)])
}

fn finish(event: Event, head: &Head) -> Decoded {
    match event.kind {
        EventKind::Message(_) => event.into(),
        _ => identified(event, &[&head.id()]),
    }
}

fn event(change: &Change<'_>, head: &Head, item: &Value, user: Sender) -> Event {
    let kind = action(change, head, item)
        .unwrap_or_else(|| EventKind::Message(message(change, head, item, item)));
    match &head.group_id {
        Some(group) => change.in_group(group.0.clone(), Some(user), kind),
        None => change.direct(user, kind),
    }
}

/// What the item is, if it is not a new message.
fn action(change: &Change<'_>, head: &Head, item: &Value) -> Option<EventKind> {
    let content = &item[&head.kind];
    let original = || Some(Scalar::of(&content["original_message_id"])?.0);
    match head.kind.as_str() {
        "reaction" => reaction(content).map(EventKind::Reaction),
        "revoke" => original().map(EventKind::Delete),
        "edit" => {
            let (id, edited) = (original()?, &content["message"]);
            let mut message = message(change, &Head::of(edited).ok()?, edited, item);
            (message.id, message.sent_at) = (id, time(head.timestamp.as_ref()));
            Some(EventKind::Edit(message))
        }
        "interactive" if content["type"] == "call_permission_reply" => {
            Some(other("call_permission_reply", item))
        }
        _ => None,
    }
}

fn reaction(content: &Value) -> Option<Reaction> {
    let mut reaction = Reaction::default();
    reaction.target = Scalar::of(&content["message_id"])?.0;
    match content["emoji"].as_str().unwrap_or_default() {
        "" => reaction.removed.push(String::new()),
        emoji => reaction.added.push(emoji.to_owned()),
    }
    Some(reaction)
}

fn message(change: &Change<'_>, head: &Head, item: &Value, raw: &Value) -> Message {
    let mut message = content::read(&head.kind, &item[&head.kind]);
    let context = &head.context;
    message.id = head.id();
    message.sent_at = time(head.timestamp.as_ref());
    message.forwarded = context.forwarded || context.frequently_forwarded;
    message.referral = referral(head).map(Box::new);
    message.mentions = mentions(&message.text);
    message.mentions_bot = message.mentions.contains(&change.number);
    message.raw = change.keep_raw.then(|| raw.to_string());
    match (&context.id, message.parts.as_mut_slice()) {
        (Some(id), [Part::Tap(tap)]) => tap.on = Some(id.0.clone()),
        (Some(id), _) => {
            let mut quote = Quote::default();
            quote.id = id.0.clone();
            quote.from_bot = change.is_own_number(context.from.as_ref());
            message.quote = Some(quote.into());
        }
        (None, _) => {}
    }
    message
}

fn referral(head: &Head) -> Option<Referral> {
    let mut referral = Referral::default();
    if let Some(ad) = &head.referral {
        referral.id = ad.source_id.as_ref().map(|it| it.0.to_string()).unwrap_or_default();
        referral.url.clone_from(&ad.source_url);
        referral.title.clone_from(&ad.headline);
    } else {
        referral.id = head.context.referred_product.as_ref()?.product_retailer_id.0.to_string();
    }
    Some(referral)
}

/// A mention is only text: `@` and a phone number.
fn mentions(text: &str) -> Vec<Id> {
    let mention = |(at, _)| {
        let (before, after): (&str, &str) = (&text[..at], &text[at + 1..]);
        let after = after.strip_prefix('+').unwrap_or(after);
        let (number, rest) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        let is_word = |it: char| it.is_ascii_alphanumeric();
        (number.len() >= 7 && !before.ends_with(is_word) && !rest.starts_with(is_word))
            .then(|| number.into())
    };
    text.match_indices('@').filter_map(mention).collect()
}
