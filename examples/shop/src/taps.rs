//! Tells the shop's own buttons from those set up at the platform, such as Get Started.

use crate::{Remedy, language, person};

/// Whether the id is that of an offer's button or a return's, which hold only for a while.
pub(crate) fn can_expire(id: &str) -> bool {
    matches!(id.split_once(':'), Some(("yes" | "no", _)))
        || [Remedy::Refund, Remedy::Replacement].map(Remedy::key).contains(&id)
}

pub(crate) fn is_own(id: &str) -> bool {
    can_expire(id) || id == person::BACK || language::TAGS.contains(&id)
}
