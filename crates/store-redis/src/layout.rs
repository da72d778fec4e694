//! How records are spelled in Redis.
//!
//! An owner's records are a hash, from a record's *place* to its *contents*. The rest are sorted sets
//! in which every score is zero, so members are ordered by their bytes. Scores and Lua's numbers are
//! doubles, which cannot hold our integers.
//!
//! ```text
//! owner/<owner>   <kind>:<seq>:<name>  →  <version>:<due>:<body>
//! order/<owner>   <kind>:<seq>:<name>
//! due             <kind>:<due>:<owner> NUL <seq>:<name> NUL <version>
//! chats           <owner>
//! ```
//!
//! `lua/write.lua` derives the sorted sets.

use std::fmt::{self, Display};

use botmesh_spi::{
    Id, Timestamp,
    store::{Body, Due, Key, Kind, Record, StoreError},
};

use crate::ConnectError;

/// The version of this layout.
pub(crate) const VERSION: &str = "1";

/// The names of one bot's keys and channel.
pub(crate) struct Names {
    pub(crate) due: String,
    pub(crate) chats: String,
    pub(crate) layout: String,
    pub(crate) replicas: String,
    pub(crate) notices: String,
    /// What the keys of an owner's records, and of their order, begin with.
    pub(crate) owners: String,
    pub(crate) orders: String,
    buckets: String,
}

impl Names {
    pub(crate) fn new(prefix: &str, database: i64) -> Result<Self, ConnectError> {
        // As no prefix has a slash, one that starts with another still has keys of its own.
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
        if prefix.is_empty() || !prefix.chars().all(is_allowed) {
            return Err(ConnectError::Invalid(format!(
                "a prefix is made of ASCII letters, digits, `-`, `_`, `.` and `:`, not {prefix:?}"
            )));
        }
        Ok(Self {
            due: format!("{prefix}/due"),
            chats: format!("{prefix}/chats"),
            layout: format!("{prefix}/layout"),
            replicas: format!("{prefix}/replicas"),
            // All the databases of a server share its channels.
            notices: format!("{prefix}/notices/{database}"),
            owners: format!("{prefix}/owner/"),
            orders: format!("{prefix}/order/"),
            buckets: format!("{prefix}/bucket/"),
        })
    }

    pub(crate) fn bucket(&self, name: &str) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{name}", self.buckets))
    }
}

/// What one of the functions below writes.
pub(crate) fn spell(write: impl FnOnce(&mut String)) -> String {
    let mut out = String::new();
    write(&mut out);
    out
}

/// Any text, without NUL and in the same order: bytes 0 and 1 become 1 1 and 1 2.
fn text(out: &mut String, text: &str) {
    match text.bytes().all(|byte| byte > 1) {
        true => out.push_str(text),
        false => out.push_str(&text.replace('\x01', "\x01\x02").replace('\0', "\x01\x01")),
    }
}

pub(crate) fn owned(out: &mut String, prefix: &str, owner: &str) {
    out.push_str(prefix);
    text(out, owner);
}

pub(crate) fn read_text(text: &str) -> Id {
    if !text.contains('\x01') {
        return text.into();
    }
    text.replace("\x01\x01", "\0").replace("\x01\x02", "\x01").into()
}

/// A number that sorts as text, as a letter gives its length: `a9`, `b10`.
fn number(out: &mut String, number: u64) {
    out.push(char::from(b'a' + number.checked_ilog10().unwrap_or(0) as u8));
    out.push_str(itoa::Buffer::new().format(number));
}

fn read_number(text: &str) -> Option<u64> {
    text.get(1..)?.parse().ok()
}

/// A time that sorts as text. A negative one is `-` and its distance from the earliest.
pub(crate) fn time(out: &mut String, time: Timestamp) {
    match time.as_millis() {
        millis @ 0.. => number(out, millis.unsigned_abs()),
        millis => {
            out.push('-');
            number(out, millis.abs_diff(i64::MIN));
        }
    }
}

fn read_time(text: &str) -> Option<Timestamp> {
    let (origin, number) = text.strip_prefix('-').map_or((0, text), |number| (i64::MIN, number));
    origin.checked_add_unsigned(read_number(number)?).map(Timestamp::from_millis)
}

pub(crate) fn place(out: &mut String, kind: Kind, seq: u64, name: &str) {
    out.extend([kind.name(), ":"]);
    seq_and_name(out, seq, name);
}

fn seq_and_name(out: &mut String, seq: u64, name: &str) {
    number(out, seq);
    out.push(':');
    text(out, name);
}

pub(crate) fn contents(out: &mut String, record: &Record, json: &str) {
    out.extend([itoa::Buffer::new().format(record.version), ":"]);
    record.due.into_iter().for_each(|due| time(out, due));
    out.extend([":", json]);
}

/// An entry of the due index, up to its last NUL.
pub(crate) fn due_place(out: &mut String, kind: Kind, Due { at, key, .. }: &Due) {
    out.extend([kind.name(), ":"]);
    time(out, *at);
    owned(out, ":", &key.owner);
    out.push('\0');
    seq_and_name(out, key.seq, &key.name);
}

/// Reads `<place> NUL <contents>`.
pub(crate) fn read_record(owner: &Id, kind: Kind, found: &str) -> Result<Record, StoreError> {
    let read = found.split_once(':').and_then(|(_, rest)| read_key(owner.clone(), kind, rest));
    let (key, contents) = read.ok_or_else(unreadable)?;
    read_contents(key, contents)
}

pub(crate) fn read_contents(key: Key, contents: &str) -> Result<Record, StoreError> {
    let read = || {
        let (version, rest) = contents.split_once(':')?;
        let (due, json) = rest.split_once(':')?;
        let due = if due.is_empty() { None } else { Some(read_time(due)?) };
        Some(Record::new(key, Body::from_json(json)).version(version.parse().ok()?).due(due))
    };
    read().ok_or_else(unreadable)
}

pub(crate) fn read_due(kind: Kind, member: &str) -> Result<Due, StoreError> {
    let read = || {
        let (at, rest) = member.split_once(':')?.1.split_once(':')?;
        let (owner, rest) = rest.split_once('\0')?;
        let (key, version) = read_key(read_text(owner), kind, rest)?;
        Some(Due::new(read_time(at)?, key, version.parse().ok()?))
    };
    read().ok_or_else(unreadable)
}

/// Reads `<seq>:<name> NUL`, and gives what follows.
fn read_key(owner: Id, kind: Kind, text: &str) -> Option<(Key, &str)> {
    let (seq, rest) = text.split_once(':')?;
    let (name, rest) = rest.split_once('\0')?;
    Some((Key { owner, kind, seq: read_number(seq)?, name: read_text(name) }, rest))
}

pub(crate) fn unreadable() -> StoreError {
    StoreError::new("Redis holds something under this bot's prefix that botmesh did not write")
}
