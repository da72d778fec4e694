//! Reads JSON into plain serde structs, giving up only the parts that do not fit.
//!
//! Well-formed input takes one pass. Anything else is mended and tried again, so no struct needs
//! a field-by-field fallback: an optional field is simply left out, and a struct that lacks a
//! required one is left out of its parent in turn.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

/// Every cut costs another pass. After this many, whole fields of a message go at once.
const FINE_CUTS: usize = 32;
/// How deep the fields of a message usually lie.
const COARSE_DEPTH: usize = 2;

/// Why nothing could be read from a payload. It never quotes the payload, as serde's errors do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unreadable {
    /// It is not JSON.
    #[error("the payload is not JSON (line {line}, column {column})")]
    #[non_exhaustive]
    Syntax {
        /// The line of the mistake, from 1.
        line: usize,
        /// The column of the mistake.
        column: usize,
    },
    /// It is JSON, but lacks something essential, such as a message's chat.
    #[error("the payload does not have the shape that the platform documents")]
    Shape,
}

/// Bytes as text, with U+FFFD for whatever is not UTF-8.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is much the quicker of the two.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Reads a payload. Half a surrogate pair becomes U+FFFD, and a null counts as absent.
pub fn read<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    serde_json::from_str(json).or_else(|_| {
        let tree = serde_json::from_str(&without_lone_surrogates(json))
            .map_err(|err| Unreadable::Syntax { line: err.line(), column: err.column() })?;
        salvage(tree)
    })
}

/// Reads one item of a batch that was [`read`] as a tree, so that its flaws cost the others nothing.
pub fn extract<T: DeserializeOwned>(item: &Value) -> Result<T, Unreadable> {
    T::deserialize(item).or_else(|_| salvage(item.clone()))
}

#[cold]
fn salvage<T: DeserializeOwned>(mut tree: Value) -> Result<T, Unreadable> {
    drop_nulls(&mut tree);
    let mut cuts = 0;
    loop {
        let misfit = match serde_path_to_error::deserialize(&tree) {
            Ok(value) => return Ok(value),
            Err(misfit) => misfit,
        };
        let depth = if cuts < FINE_CUTS { usize::MAX } else { COARSE_DEPTH };
        let path: Vec<_> = misfit.path().iter().take(depth).collect();
        tracing::debug!(path = %misfit.path(), "skipping an unreadable part of a payload");
        cut(&mut tree, &path).ok_or(Unreadable::Shape)?;
        cuts += 1;
    }
}

/// Platforms leave out what is absent, but a relay may spell every field out.
fn drop_nulls(tree: &mut Value) {
    match tree {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn cut(tree: &mut Value, path: &[&Segment]) -> Option<Value> {
    match (tree, path) {
        (Value::Object(fields), [Segment::Map { key }]) => fields.remove(key),
        (Value::Object(fields), [Segment::Map { key }, rest @ ..]) => {
            cut(fields.get_mut(key)?, rest)
        }
        (Value::Array(items), [Segment::Seq { index }]) if *index < items.len() => {
            Some(items.remove(*index))
        }
        (Value::Array(items), [Segment::Seq { index }, rest @ ..]) => {
            cut(items.get_mut(*index)?, rest)
        }
        _ => None,
    }
}

/// Replaces each escape of half a surrogate pair, which JSON allows and a Rust string cannot hold.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ if escape.starts_with("\\\\") => (2, None),
            _ => (1, None),
        };
        mended.push_str(before);
        mended.push_str(replacement.unwrap_or(&escape[..length]));
        rest = &escape[length..];
    }
    mended + rest
}
