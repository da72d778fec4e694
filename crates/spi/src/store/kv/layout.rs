//! Records as bytes. This is stored data: a change to it needs a new `FORMAT`.
//!
//! | Key | Value |
//! |---|---|
//! | `format` | The format's number, in decimal |
//! | `r` owner kind seq name | version, then 0 or else 1 and the due time, then the JSON |
//! | `d` kind time owner seq name | version, for each record that has a due time |
//! | `c` owner seq name | Nothing, for each chat record |
//!
//! Keys sort as what they stand for. An owner has each NUL as `00 FF` and ends with `00 00`. A kind
//! is its name and `00`. Numbers are eight bytes, high first, and a time has its sign bit flipped. A
//! name comes last, so it needs no escaping.

use std::ops::Range;

use super::KvPair;
use crate::{
    Id, Timestamp,
    store::{Body, Due, DueQuery, Key, Kind, Record, Scan, StoreError},
};

pub(super) const FORMAT_KEY: &[u8] = b"format";
pub(super) const FORMAT: u32 = 1;

const SIGN: u64 = 1 << 63;

/// A record's value, short of its body.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) version: u64,
    pub(super) due: Option<Timestamp>,
}

pub(super) fn record_key(key: &Key) -> Vec<u8> {
    shelf(&key.owner, key.kind).place(key.seq, &key.name)
}

pub(super) fn record_value(record: &Record) -> Result<Vec<u8>, StoreError> {
    let version = Writer(Vec::new()).number(record.version);
    let header = match record.due {
        Some(due) => version.bytes(&[1]).time(due),
        None => version.bytes(&[0]),
    };
    Ok(header.bytes(record.body.to_json()?.as_bytes()).0)
}

pub(super) fn read_header(value: &[u8]) -> Result<Header, StoreError> {
    Reader(value).header().ok_or_else(damaged)
}

pub(super) fn read_record(key: Key, value: &[u8]) -> Result<Record, StoreError> {
    let mut reader = Reader(value);
    let Header { version, due } = reader.header().ok_or_else(damaged)?;
    let body = Body::from_json(reader.text().ok_or_else(damaged)?);
    Ok(Record { key, version, due, body })
}

pub(super) fn scan_range(scan: &Scan) -> Range<Vec<u8>> {
    let shelf = shelf(&scan.owner, scan.kind);
    let (start, end) = (shelf.0.clone(), shelf.end());
    match scan.beyond.as_ref().map(|(seq, name)| shelf.place(*seq, name)) {
        None => start..end,
        Some(beyond) if scan.reverse => start..beyond,
        Some(beyond) => next_key(beyond)..end,
    }
}

pub(super) fn read_scanned(kind: Kind, (key, value): &KvPair) -> Result<Record, StoreError> {
    let read_key = |mut reader: Reader| {
        let owner = reader.skip(1)?.owner()?;
        reader.skip(kind.name().len() + 1)?.place(owner, kind)
    };
    read_record(read_key(Reader(key)).ok_or_else(damaged)?, value)
}

pub(super) fn due_key(key: &Key, at: Timestamp) -> Vec<u8> {
    Writer::new(b'd').kind(key.kind).time(at).owner(&key.owner).place(key.seq, &key.name)
}

pub(super) fn due_value(version: u64) -> Vec<u8> {
    Writer(Vec::new()).number(version).0
}

pub(super) fn due_range(query: &DueQuery) -> Range<Vec<u8>> {
    let kind = Writer::new(b'd').kind(query.kind);
    let after = query.after.as_ref().map(|due| next_key(due_key(&due.key, due.at)));
    after.unwrap_or_else(|| kind.0.clone())..kind.time(query.until).end()
}

pub(super) fn read_due(kind: Kind, (key, value): &KvPair) -> Result<Due, StoreError> {
    let read = |mut reader: Reader| {
        let (at, owner) = (reader.skip(kind.name().len() + 2)?.time()?, reader.owner()?);
        Some(Due::new(at, reader.place(owner, kind)?, Reader(value).number()?))
    };
    read(Reader(key)).ok_or_else(damaged)
}

pub(super) fn chat_key(key: &Key) -> Vec<u8> {
    Writer::new(b'c').owner(&key.owner).place(key.seq, &key.name)
}

pub(super) fn chats_range(after: &str) -> Range<Vec<u8>> {
    Writer::new(b'c').owner(after).end()..Writer::new(b'c').end()
}

pub(super) fn read_chat((key, _): &KvPair) -> Result<Id, StoreError> {
    Reader(key).skip(1).and_then(Reader::owner).ok_or_else(damaged)
}

fn shelf(owner: &str, kind: Kind) -> Writer {
    Writer::new(b'r').owner(owner).kind(kind)
}

/// The lowest key above this one.
fn next_key(mut key: Vec<u8>) -> Vec<u8> {
    key.push(0);
    key
}

fn damaged() -> StoreError {
    StoreError::new("a stored key or value is damaged")
}

struct Writer(Vec<u8>);

impl Writer {
    fn new(tag: u8) -> Self {
        // Room for most keys.
        Self(Vec::with_capacity(96)).bytes(&[tag])
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn number(self, number: u64) -> Self {
        self.bytes(&number.to_be_bytes())
    }

    fn time(self, time: Timestamp) -> Self {
        self.number(time.as_millis().cast_unsigned() ^ SIGN)
    }

    fn kind(self, kind: Kind) -> Self {
        self.bytes(kind.name().as_bytes()).bytes(&[0])
    }

    fn owner(mut self, owner: &str) -> Self {
        for byte in owner.bytes() {
            self.0.push(byte);
            self.0.extend((byte == 0).then_some(0xFF));
        }
        self.bytes(&[0, 0])
    }

    fn place(self, seq: u64, name: &str) -> Vec<u8> {
        self.number(seq).bytes(name.as_bytes()).0
    }

    /// The lowest key above all that begin with this.
    fn end(&self) -> Vec<u8> {
        let last = self.0.iter().rposition(|byte| *byte < 0xFF).expect("a tag is a letter");
        let mut end = self.0[..=last].to_vec();
        end[last] += 1;
        end
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn skip(&mut self, count: usize) -> Option<&mut Self> {
        self.0 = self.0.get(count..)?;
        Some(self)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u64> {
        Some(u64::from_be_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn time(&mut self) -> Option<Timestamp> {
        Some(Timestamp::from_millis((self.number()? ^ SIGN).cast_signed()))
    }

    fn owner(&mut self) -> Option<Id> {
        let mut owner = Vec::new();
        loop {
            match self.byte()? {
                0 if self.byte()? == 0 => return Reader(&owner).text(),
                byte => owner.push(byte),
            }
        }
    }

    /// All that is left.
    fn text(&self) -> Option<Id> {
        str::from_utf8(self.0).ok().map(Id::from)
    }

    fn place(&mut self, owner: Id, kind: Kind) -> Option<Key> {
        Some(Key { owner, kind, seq: self.number()?, name: self.text()? })
    }

    fn header(&mut self) -> Option<Header> {
        let version = self.number()?;
        let due = match self.byte()? {
            0 => None,
            1 => Some(self.time()?),
            _ => return None,
        };
        Some(Header { version, due })
    }
}
