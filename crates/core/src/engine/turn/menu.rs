//! Reads the answer to a numbered menu as the tap that it stands for.

use std::time::Duration;

use botmesh_internal::{
    fold::fold,
    records::{Choice, Menu},
    turns::Role,
};
use botmesh_spi::{ChatKind, MessageKind};

use super::attempt::Claim;
use crate::engine::chat::Locked;

/// After this long, a `yes` in a group is more likely meant for someone else.
const LIFETIME_IN_GROUPS: Duration = Duration::from_secs(600);

/// The choice that the turn is exactly the number or the label of.
pub(super) fn choice(locked: &Locked<'_>, claim: &Claim) -> Option<Choice> {
    let [only] = claim.messages.as_slice() else { return None };
    let head = locked.head();
    let menu = head.menus.iter().rfind(|menu| menu.is_for(&claim.sender, only.seq))?;
    if only.role != Role::Fragment
        || only.item.message.kind() != MessageKind::Text
        || head.kind != ChatKind::Direct && only.arrived > menu.queued + LIFETIME_IN_GROUPS
        || is_unsent(locked, menu)
        || is_asked_since(locked, claim, menu)
    {
        return None;
    }
    let answer = fold(locked.chat.account.without_mention(&only.item.message.text));
    // People copy the `2.` that they were shown.
    let number = answer.trim_end_matches(['.', ')']).parse::<usize>().ok();
    let numbered = number.and_then(|number| menu.choices.get(number.checked_sub(1)?));
    numbered.or_else(|| menu.choices.iter().find(|choice| fold(&choice.label) == answer)).cloned()
}

/// A menu is for its sender's next turn alone, but one that a whole group was offered stays.
pub(super) fn close(locked: &mut Locked<'_>, claim: &Claim) {
    let newest = claim.messages[claim.messages.len() - 1].seq;
    let is_group = locked.head().kind != ChatKind::Direct;
    let mut menus = std::mem::take(&mut locked.edit().head.menus);
    menus.retain(|menu| {
        !menu.is_for(&claim.sender, newest)
            || is_group && menu.offered_to.is_none()
            || is_unsent(locked, menu)
    });
    locked.edit().head.menus = menus;
}

/// Whether a question waits that is the menu itself, or newer. It reads its answers by itself.
fn is_asked_since(locked: &Locked<'_>, claim: &Claim, menu: &Menu) -> bool {
    let asking = locked.conversations().of(&claim.sender).and_then(|it| it.wait.question.as_ref());
    asking.is_some_and(|asking| asking.asked.is_none_or(|asked| asked.after_seq >= menu.after_seq))
}

fn is_unsent(locked: &Locked<'_>, menu: &Menu) -> bool {
    let mut unsent = locked.outbox().iter().skip(locked.head().tries.in_flight.into());
    unsent.any(|(_, part)| part.outbound.key == menu.send)
}
