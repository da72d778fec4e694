//! A key as columns that sort as it does, though text cannot hold NUL nor an index a long row.

use std::borrow::Cow;

use botmesh_spi::{
    Id,
    store::{Key, Kind},
};
use sqlx::{Row as _, postgres::PgRow};

use super::script::Call;

// An index row holds 2,704 bytes, which these leave room in for the other columns.
const OWNER_BYTES: usize = 1400;
const NAME_BYTES: usize = 1000;

/// Places are ordered by `owner`, `seq`, `name` and `rest`.
///
/// All of a key from the point where it gets too long is in `rest`. For a long name that is the
/// name's end. For a long owner it is the owner's end, a zero, the number and the name.
pub(super) struct Place<'a> {
    kind: Kind,
    owner: Cow<'a, str>,
    seq: i64,
    name: Cow<'a, str>,
    rest: Vec<u8>,
}

impl<'a> Place<'a> {
    pub(super) fn of(key: &'a Key) -> Self {
        Self::new(key.kind, &key.owner, key.seq, &key.name)
    }

    pub(super) fn new(kind: Kind, owner: &'a str, seq: u64, name: &'a str) -> Self {
        let (mut owner, mut name) = (escape(owner), escape(name));
        if let Some(end) = cut(&mut owner, OWNER_BYTES) {
            let rest = [&end[..], &[0], &seq.to_be_bytes(), name.as_bytes()].concat();
            return Self { kind, owner, seq: 0, name: "".into(), rest };
        }
        let rest = cut(&mut name, NAME_BYTES).unwrap_or_default();
        Self { kind, owner, seq: seq as i64, name, rest }
    }

    /// A place below all of an owner's keys.
    pub(super) fn before(kind: Kind, owner: &'a str) -> Self {
        Self { seq: -1, ..Self::new(kind, owner, 0, "") }
    }

    /// A place above all of an owner's keys, and below those of the next owner.
    pub(super) fn after(kind: Kind, owner: &'a str) -> Self {
        let mut place = Self::new(kind, owner, i64::MAX as u64, "");
        if place.rest.is_empty() {
            place.name = char::MAX.to_string().repeat(NAME_BYTES.div_ceil(4)).into();
        }
        // No number begins with this byte, and no name holds it.
        place.rest = [place.shared(), &[0xff]].concat();
        place
    }

    /// How `rest` begins in all the keys of this owner.
    pub(super) fn shared(&self) -> &[u8] {
        &self.rest[..self.rest.iter().position(|byte| *byte == 0).map_or(0, |zero| zero + 1)]
    }
}

impl Call<'_> {
    pub(super) fn place(&mut self, place: &Place<'_>) -> &mut Self {
        self.value(place.kind).value(&*place.owner).value(place.seq);
        self.value(&*place.name).value(&*place.rest)
    }

    pub(super) fn places<'a>(&mut self, keys: impl Iterator<Item = &'a Key>) -> &mut Self {
        let places: Vec<_> = keys.map(Place::of).collect();
        let rests = places.iter().map(|place| Some(&*place.rest).filter(|rest| !rest.is_empty()));
        self.array(places.iter().map(|place| place.kind))
            .value(&*list(places.iter().map(|place| &*place.owner)))
            .array(places.iter().map(|place| place.seq))
            .value(&*list(places.iter().map(|place| &*place.name)))
            .array(
                rests.take(
                    places.iter().rposition(|it| !it.rest.is_empty()).map_or(0, |last| last + 1),
                ),
            )
    }
}

/// Texts that have been [escaped](escape), as one.
fn list<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.flat_map(|text| [text, "\u{1}"]).collect()
}

/// The key whose place a row has.
pub(super) fn key(row: &PgRow, kind: Kind) -> sqlx::Result<Key> {
    let (owner, name, rest): (_, _, Vec<u8>) =
        (row.try_get("owner")?, row.try_get("name")?, row.try_get("rest")?);
    let (owner, seq, name) = match rest.iter().position(|byte| *byte == 0) {
        None => (join(owner, &[])?, row.try_get::<i64, _>("seq")? as u64, join(name, &rest)?),
        Some(zero) => {
            let (seq, name) = (rest[zero + 1..].split_first_chunk())
                .ok_or_else(|| sqlx::Error::Decode("a stored key is cut short".into()))?;
            (join(owner, &rest[..zero])?, u64::from_be_bytes(*seq), join("", name)?)
        }
    };
    Ok(Key { owner, kind, seq, name })
}

/// Keeps their order, and frees U+0001 to part them.
fn escape(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte > 2) {
        return text.into();
    }
    text.replace('\u{2}', "\u{2}\u{4}")
        .replace('\u{1}', "\u{2}\u{3}")
        .replace('\0', "\u{2}\u{2}")
        .into()
}

/// Takes the end off a text that reaches the limit. The cut is never short of the limit, so no
/// text that is cut begins another, which keeps their order.
fn cut(text: &mut Cow<'_, str>, limit: usize) -> Option<Vec<u8>> {
    let at = text.ceil_char_boundary(limit);
    (at >= limit).then(|| text.to_mut().split_off(at).into_bytes())
}

/// Undoes [`cut`] and [`escape`].
fn join(start: &str, end: &[u8]) -> sqlx::Result<Id> {
    if end.is_empty() && !start.contains('\u{2}') {
        return Ok(start.into());
    }
    let end = str::from_utf8(end).map_err(|error| sqlx::Error::Decode(error.into()))?;
    let text = [start, end].concat().replace("\u{2}\u{2}", "\0").replace("\u{2}\u{3}", "\u{1}");
    Ok(text.replace("\u{2}\u{4}", "\u{2}").into())
}
