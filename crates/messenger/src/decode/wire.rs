//! Meta's JSON, as far as it is read. A field that is not essential may be missing.

use botmesh_graph::wire::Scalar;
use botmesh_spi::Timestamp;
use serde::Deserialize;
use serde_json::Value;

/// As milliseconds this is in 1973, and as seconds in 5138.
const EARLIEST_MILLIS: i64 = 100_000_000_000;

/// Meta means milliseconds, but some bodies have seconds. Misread, they would shut the reply window.
pub(super) fn time(time: &Scalar) -> Option<Timestamp> {
    match time.integer()? {
        millis @ EARLIEST_MILLIS.. => Some(Timestamp::from_millis(millis)),
        secs @ 1.. => Some(Timestamp::from_secs(secs)),
        _ => None,
    }
}

/// What every item has besides the key that gives its kind.
#[derive(Deserialize)]
pub(super) struct Item {
    #[serde(default)]
    pub(super) sender: Party,
    #[serde(default)]
    pub(super) recipient: Party,
    pub(super) timestamp: Option<Scalar>,
}

#[derive(Default, Deserialize)]
pub(super) struct Party {
    pub(super) id: Option<Scalar>,
    pub(super) user_ref: Option<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    pub(super) mid: Option<Scalar>,
    pub(super) text: String,
    /// Each is read by itself, so that one that cannot be read is still told of.
    pub(super) attachments: Vec<Value>,
    pub(super) sticker_id: Option<Scalar>,
    pub(super) quick_reply: Option<QuickReply>,
    pub(super) reply_to: Option<ReplyTo>,
    pub(super) referral: Option<Referral>,
    pub(super) is_deleted: bool,
    pub(super) is_unsupported: bool,
}

#[derive(Deserialize)]
pub(super) struct QuickReply {
    pub(super) payload: Scalar,
}

#[derive(Deserialize)]
pub(super) struct ReplyTo {
    pub(super) mid: Option<Scalar>,
    pub(super) is_self_reply: Option<bool>,
    pub(super) story: Option<Node>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub(super) id: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Postback {
    pub(super) mid: Option<Scalar>,
    pub(super) title: String,
    pub(super) payload: Option<Scalar>,
    pub(super) referral: Option<Referral>,
}

#[derive(Default, Deserialize)]
pub(super) struct Referral {
    #[serde(rename = "ref")]
    pub(super) parameter: Option<Scalar>,
    pub(super) ad_id: Option<Scalar>,
    pub(super) product: Option<Node>,
    pub(super) referer_uri: Option<String>,
    pub(super) ads_context_data: Option<Ad>,
}

#[derive(Deserialize)]
pub(super) struct Ad {
    pub(super) ad_title: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Attachment {
    #[serde(rename = "type")]
    pub(super) kind: String,
    #[serde(default)]
    pub(super) payload: Payload,
    /// Older bodies have these two here, and not in the payload.
    pub(super) url: Option<String>,
    pub(super) title: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct Payload {
    pub(super) url: Option<String>,
    pub(super) sticker_id: Option<Scalar>,
    pub(super) coordinates: Option<Coordinates>,
}

#[derive(Deserialize)]
pub(super) struct Coordinates {
    pub(super) lat: f64,
    pub(super) long: f64,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    pub(super) mid: Scalar,
    pub(super) text: String,
    pub(super) num_edit: Option<Scalar>,
}

#[derive(Deserialize)]
pub(super) struct Reaction {
    pub(super) mid: Scalar,
    pub(super) action: Option<String>,
    pub(super) emoji: Option<String>,
    /// Meta's word for the emoji, such as `love`.
    pub(super) reaction: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Receipt {
    pub(super) mid: Option<Scalar>,
    #[serde(default)]
    pub(super) mids: Vec<Scalar>,
    pub(super) watermark: Option<Scalar>,
}
