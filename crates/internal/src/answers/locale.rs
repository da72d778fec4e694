//! The order in which a locale writes a date.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum First {
    Day,
    Month,
    Year,
}

const DAY_FIRST: &str = "ar be bg bn ca cs da de el es et fi fr gl he hi hr id is it mk ms nb nl \
                         nn no pl pt ro ru sk sl sq sr ta th tr uk ur vi";
const DAY_FIRST_ENGLISH: &str = "au gb hk ie in jm mt my ng nz pk sg tt";
const YEAR_FIRST: &str = "eu fa hu ja ko lt mn sv zh";
/// Regions where both orders are in daily use, English in the United States aside.
const MIXED: &str = "ca pa ph pr us";

/// What comes first for a BCP 47 tag, if that is beyond doubt.
pub(super) fn first(locale: &str) -> Option<First> {
    let listed = |list: &str, tag: &str| list.split(' ').any(|one| one.eq_ignore_ascii_case(tag));
    let mut subtags = locale.trim().split(['-', '_', '.']);
    let language = subtags.next()?;
    // A script, which has four letters, may stand before the region.
    let region = subtags.find(|subtag| subtag.len() != 4).unwrap_or_default();
    if listed("en", language) {
        let american = listed("us", region).then_some(First::Month);
        american.or(listed(DAY_FIRST_ENGLISH, region).then_some(First::Day))
    } else if listed(YEAR_FIRST, language) {
        Some(First::Year)
    } else {
        (listed(DAY_FIRST, language) && !listed(MIXED, region)).then_some(First::Day)
    }
}
