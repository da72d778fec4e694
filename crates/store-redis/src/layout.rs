//! How records are spelled in Redis.
//!
//! Records and indexes are sorted sets in which every score is zero, so members are ordered by their
//! bytes. Scores and Lua's numbers are doubles, which cannot hold our integers.
//!
//! ```text
//! owner/<owner>   <kind>:<seq>:<name> NUL <version>:<due>:<body>
//! due             <kind>:<due>:<owner> NUL <seq>:<name> NUL <version>
//! chats           <owner>
//! ```
//!
//! What comes before a record's NUL is its *place*. `lua/write.lua` derives the two indexes.

use std::fmt::{self, Display, Formatter, Write as _};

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
    /// What every owner's key begins with.
    pub(crate) owners: String,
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
            buckets: format!("{prefix}/bucket/"),
        })
    }

    pub(crate) fn owner(&self, owner: &str) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{}", self.owners, Text(owner)))
    }

    pub(crate) fn bucket(&self, name: &str) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{name}", self.buckets))
    }
}

/// Any text, without NUL and in the same order: bytes 0 and 1 become 1 1 and 1 2.
pub(crate) struct Text<'a>(pub(crate) &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.bytes().all(|byte| byte > 1) {
            return f.write_str(self.0);
        }
        f.write_str(&self.0.replace('\x01', "\x01\x02").replace('\0', "\x01\x01"))
    }
}

pub(crate) fn read_text(text: &str) -> Id {
    if !text.contains('\x01') {
        return text.into();
    }
    text.replace("\x01\x01", "\0").replace("\x01\x02", "\x01").into()
}

/// A number that sorts as text, as a letter gives its length: `a9`, `b10`.
struct Number(u64);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char(char::from(b'a' + self.0.checked_ilog10().unwrap_or(0) as u8))?;
        write!(f, "{}", self.0)
    }
}

fn read_number(text: &str) -> Option<u64> {
    text.get(1..)?.parse().ok()
}

/// A time that sorts as text. A negative one is `-` and its distance from the earliest.
pub(crate) struct Time(pub(crate) Timestamp);

impl Display for Time {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.as_millis() {
            millis @ 0.. => Number(millis.unsigned_abs()).fmt(f),
            millis => write!(f, "-{}", Number(millis.abs_diff(i64::MIN))),
        }
    }
}

fn read_time(text: &str) -> Option<Timestamp> {
    let (origin, number) = text.strip_prefix('-').map_or((0, text), |number| (i64::MIN, number));
    origin.checked_add_unsigned(read_number(number)?).map(Timestamp::from_millis)
}

pub(crate) fn place(kind: Kind, seq: u64, name: &str) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}:{}:{}", kind.name(), Number(seq), Text(name)))
}

/// What follows the NUL of a record.
pub(crate) fn contents(record: &Record, json: &str) -> impl Display {
    fmt::from_fn(move |f| match record.due {
        Some(due) => write!(f, "{}:{}:{json}", record.version, Time(due)),
        None => write!(f, "{}::{json}", record.version),
    })
}

/// An entry of the due index, up to its last NUL.
pub(crate) fn due_place(kind: Kind, Due { at, key, .. }: &Due) -> String {
    let (owner, seq, name) = (Text(&key.owner), Number(key.seq), Text(&key.name));
    format!("{}:{}:{owner}\0{seq}:{name}", kind.name(), Time(*at))
}

pub(crate) fn read_record(owner: &Id, kind: Kind, member: &str) -> Result<Record, StoreError> {
    let read = || {
        let (key, contents) = read_key(owner.clone(), kind, member.split_once(':')?.1)?;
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

fn unreadable() -> StoreError {
    StoreError::new("Redis holds something under this bot's prefix that botmesh did not write")
}
