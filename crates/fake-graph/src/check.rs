//! Checks on one JSON field. Each refuses with code 100 and names the field.

use std::{collections::HashSet, ops::RangeInclusive};

use serde_json::Value;

use crate::{GraphError, error::Checked};

pub(crate) fn require(holds: bool, why: &str) -> Checked {
    if holds { Ok(()) } else { Err(GraphError::invalid(why)) }
}

pub(crate) fn unsupported<T>(what: &str, value: &str) -> Checked<T> {
    Err(GraphError::invalid(format!("The {what} {value:?} is not supported here")))
}

pub(crate) fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

pub(crate) fn has(object: &Value, key: &str) -> bool {
    object.get(key).is_some()
}

/// A string that is not blank.
pub(crate) fn string<'a>(object: &'a Value, key: &str) -> Checked<&'a str> {
    let found = object[key].as_str().filter(|text| !text.trim().is_empty());
    found.ok_or_else(|| GraphError::invalid(format!("Param {key} must be a non-empty string")))
}

pub(crate) fn text<'a>(object: &'a Value, key: &str, most: usize) -> Checked<&'a str> {
    let text = string(object, key)?;
    optional_text(object, key, most).map(|()| text)
}

pub(crate) fn optional_text(object: &Value, key: &str, most: usize) -> Checked {
    let fits = object.get(key).is_none_or(|value| value.as_str().is_some_and(|s| units(s) <= most));
    require(fits, &format!("Param {key} must be a string of at most {most} characters"))
}

pub(crate) fn optional_flag(object: &Value, key: &str) -> Checked {
    require(
        object.get(key).is_none_or(Value::is_boolean),
        &format!("Param {key} must be a boolean"),
    )
}

pub(crate) fn one_of<'a>(object: &'a Value, key: &str, allowed: &[&str]) -> Checked<&'a str> {
    let found = object[key].as_str().filter(|value| allowed.contains(value));
    found.ok_or_else(|| GraphError::invalid(format!("Param {key} must be one of {allowed:?}")))
}

pub(crate) fn optional_one_of(object: &Value, key: &str, allowed: &[&str]) -> Checked {
    if has(object, key) { one_of(object, key, allowed).map(drop) } else { Ok(()) }
}

pub(crate) fn url<'a>(object: &'a Value, key: &str) -> Checked<&'a str> {
    let url = string(object, key)?;
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    require(is_web, &format!("Param {key} must be an HTTP or HTTPS URL")).map(|()| url)
}

pub(crate) fn list<'a>(
    object: &'a Value,
    key: &str,
    count: RangeInclusive<usize>,
) -> Checked<&'a [Value]> {
    let found = object[key].as_array().filter(|items| count.contains(&items.len()));
    let why = || GraphError::invalid(format!("Param {key} must be an array of {count:?} items"));
    found.map(Vec::as_slice).ok_or_else(why)
}

pub(crate) fn optional_list<'a>(object: &'a Value, key: &str) -> Checked<&'a [Value]> {
    if has(object, key) { list(object, key, 0..=usize::MAX) } else { Ok(&[]) }
}

/// Which of these keys the object has. It must have exactly one.
pub(crate) fn either<'k>(object: &Value, keys: &[&'k str]) -> Checked<&'k str> {
    let mut present = keys.iter().filter(|key| has(object, key));
    match (present.next(), present.next()) {
        (Some(key), None) => Ok(key),
        _ => Err(GraphError::invalid(format!("Exactly one of {keys:?} is required"))),
    }
}

pub(crate) fn only_keys(object: &Value, allowed: &[&str]) -> Checked {
    let mut keys = object.as_object().into_iter().flat_map(|map| map.keys());
    keys.find(|key| !allowed.contains(&key.as_str())).map_or(Ok(()), |key| unsupported("key", key))
}

pub(crate) fn distinct<'a>(objects: impl IntoIterator<Item = &'a Value>, key: &str) -> Checked {
    let mut seen = HashSet::new();
    let all_new = objects.into_iter().all(|object| seen.insert(object[key].to_string()));
    require(all_new, &format!("Duplicate {key}"))
}
