//! The ids that this crate makes up, and the way back from them to Meta's.

use botmesh_spi::Id;
use serde_json::{Value, json};
use twox_hash::XxHash3_128;

const USER_REF: &str = "user_ref:";
const DIGEST: &str = "hash:";
const STORY: &str = "story:";

/// The chat of a web plugin's visitor, who has no scoped id yet.
pub(crate) fn of_user_ref(user_ref: &str) -> Id {
    Id::of(format_args!("{USER_REF}{user_ref}"))
}

pub(crate) fn recipient(chat: &str) -> Value {
    match chat.strip_prefix(USER_REF) {
        Some(user_ref) => json!({ "user_ref": user_ref }),
        None => json!({ "id": chat }),
    }
}

pub(crate) fn of_story(story: &str) -> Id {
    Id::of(format_args!("{STORY}{story}"))
}

/// A short id for something that Meta did not name. It holds none of the text that it is made from.
pub(crate) fn digest(facts: &Value) -> Id {
    Id::of(format_args!("{DIGEST}{:032x}", XxHash3_128::oneshot(facts.to_string().as_bytes())))
}

/// Whether Meta knows a message by this ref.
pub(crate) fn is_mid(message: &str) -> bool {
    !(message.is_empty() || message.starts_with(DIGEST) || message.starts_with(STORY))
}
