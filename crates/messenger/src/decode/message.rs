//! What a message or a postback holds.

use botmesh_graph::wire::Scalar;
use botmesh_spi::{Id, Message, Origin, Part, Quote, Referral, Tap};

use super::{attachment, wire};
use crate::address;

/// The engine drops an event with a longer id, and Meta sets no bound on a `mid`.
const LONGEST_REF: usize = 512;

pub(super) fn ref_of(Scalar(mid): Scalar) -> Id {
    if mid.len() <= LONGEST_REF { mid } else { address::digest(&mid.as_str().into()) }
}

pub(super) fn of_message(wire: wire::Message, origin: Origin) -> Message {
    let mut message = Message::new(wire.mid.map(ref_of).unwrap_or_default(), wire.text);
    message.parts.extend(wire.quick_reply.map(|reply| tap(reply.payload)));
    // An echo is matched with its send by its text, which has to stay as it is.
    let adds_links = origin == Origin::User;
    attachment::add_all(&mut message, &wire.attachments, wire.sticker_id.as_ref(), adds_links);
    if wire.is_unsupported {
        message.parts.push(Part::Unknown("unsupported".into()));
    } else if message.text.is_empty() && message.parts.is_empty() {
        message.parts.push(Part::Unknown("message".into()));
    }
    message.quote = wire.reply_to.and_then(|reply| quote(reply, origin)).map(Box::new);
    message.referral = wire.referral.map(|it| referral(it).into());
    message
}

pub(super) fn of_postback(wire: wire::Postback) -> Message {
    let mut message = Message::new(wire.mid.map(ref_of).unwrap_or_default(), wire.title);
    message.referral = wire.referral.map(|it| referral(it).into());
    // On standby, Meta keeps the payload for the app that made the button.
    message.with(wire.payload.map_or_else(|| Part::Unknown("postback".into()), tap))
}

pub(super) fn referral(wire: wire::Referral) -> Referral {
    let id = wire.ad_id.or(wire.parameter).or(wire.product.map(|product| product.id));
    let mut referral = Referral::default();
    referral.id = id.map(|id| id.0.to_string()).unwrap_or_default();
    referral.url = wire.referer_uri;
    referral.title = wire.ads_context_data.and_then(|ad| ad.ad_title);
    referral
}

fn tap(payload: Scalar) -> Part {
    Part::Tap(Tap::new(payload.0.as_str()))
}

fn quote(reply: wire::ReplyTo, origin: Origin) -> Option<Quote> {
    let mut quote = Quote::default();
    match reply.mid {
        Some(mid) => {
            quote.id = ref_of(mid);
            // A chat has two sides, so a user who does not quote themselves quotes the account.
            quote.from_bot = reply.is_self_reply == Some(origin != Origin::User);
        }
        None => quote.id = address::of_story(&reply.story?.id.0),
    }
    Some(quote)
}
