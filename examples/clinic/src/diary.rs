//! The clinic's one diary, which all patients share.

use std::collections::BTreeMap;

use botmesh_core::prelude::*;
use jiff::{ToSpan, civil::Weekday};

const ZONE: &str = "Europe/London";
const HOURS: [i8; 6] = [9, 10, 11, 14, 15, 16];

/// When a visit starts, by the clinic's clock.
pub(crate) type Slot = jiff::civil::DateTime;

/// Each slot that is taken, with the id of the turn that took it.
type Diary = BTreeMap<Slot, String>;

/// The slots that nobody has, on the weekdays of the next seven days.
pub(crate) async fn free_slots(turn: Turn) -> Outcome<Vec<Slot>> {
    let diary: Diary = turn.shared_state().get("diary").await?.unwrap_or_default();
    let days = local(turn.time())?.date().series(1.day()).skip(1).take(7);
    let open = days.filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday));
    let slots = open.flat_map(|day| HOURS.map(|hour| day.at(hour, 0, 0, 0)));
    Ok(slots.filter(|slot| !diary.contains_key(slot)).collect())
}

/// Returns whether the patient got the slot. The update is atomic, so only one of two can.
pub(crate) async fn take(ctx: &Ctx, slot: Slot) -> Outcome<bool> {
    let now = local(ctx.time())?;
    let take = |mut diary: Diary| {
        diary.entry(slot).or_insert(ctx.id().to_owned());
        diary.retain(|slot, _| *slot > now);
        diary
    };
    let diary = ctx.shared_state().update("diary", take).await?;
    Ok(diary.get(&slot).is_some_and(|taker| taker == ctx.id()))
}

pub(crate) async fn release(ctx: &Ctx, slot: Slot) -> Outcome {
    let release = |mut diary: Diary| {
        diary.remove(&slot);
        diary
    };
    ctx.shared_state().update("diary", release).await?;
    Ok(())
}

/// What the clinic's clock reads at this time.
pub(crate) fn local(time: Timestamp) -> Outcome<Slot> {
    Ok(jiff::Timestamp::from_millisecond(time.as_millis())?.in_tz(ZONE)?.datetime())
}

/// When the clinic's clock reads this.
pub(crate) fn moment(slot: Slot) -> Outcome<Timestamp> {
    Ok(Timestamp::from_millis(slot.in_tz(ZONE)?.timestamp().as_millisecond()))
}
