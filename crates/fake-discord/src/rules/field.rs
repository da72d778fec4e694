//! A place in a body, which knows its path for the `errors` tree.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::error::{Outcome, Refusal};

#[derive(Debug)]
pub(crate) struct Field<'a> {
    pub(crate) value: &'a Value,
    path: String,
}

impl<'a> Field<'a> {
    pub(crate) fn root(value: &'a Value) -> Self {
        Self { value, path: String::new() }
    }

    pub(crate) fn get(&self, key: &str) -> Self {
        Self { value: &self.value[key], path: format!("{}.{key}", self.path) }
    }

    pub(crate) fn is_present(&self) -> bool {
        !self.value.is_null()
    }

    pub(crate) fn refuse(&self, code: &str, message: &str) -> Refusal {
        Refusal::invalid(&self.path, code, message)
    }

    pub(crate) fn ensure(&self, holds: bool, code: &str, message: &str) -> Outcome {
        if holds { Ok(()) } else { Err(self.refuse(code, message)) }
    }

    pub(crate) fn require(&self) -> Outcome {
        self.ensure(self.is_present(), "BASE_TYPE_REQUIRED", "This field is required")
    }

    /// Checks a string's length, and returns it. It may be absent if it may be empty.
    pub(crate) fn text(&self, allowed: RangeInclusive<usize>) -> Outcome<usize> {
        let is_text = self.value.is_string() || !self.is_present();
        self.ensure(is_text, "STRING_TYPE_CONVERT", "Could not interpret the value as string.")?;
        self.length(self.value.as_str().unwrap_or_default().encode_utf16().count(), allowed)
    }

    /// Checks an array's length, and returns its elements. It may be absent if it may be empty.
    pub(crate) fn items(&self, allowed: RangeInclusive<usize>) -> Outcome<Vec<Self>> {
        let is_list = self.value.is_array() || !self.is_present();
        self.ensure(is_list, "LIST_TYPE_CONVERT", "Only iterables may be used in a ListType")?;
        let item = |(index, value)| Self { value, path: format!("{}.{index}", self.path) };
        let items: Vec<_> =
            self.value.as_array().into_iter().flatten().enumerate().map(item).collect();
        self.length(items.len(), allowed)?;
        Ok(items)
    }

    /// Like [`items`](Self::items), where each must be an object.
    pub(crate) fn objects(&self, allowed: RangeInclusive<usize>) -> Outcome<Vec<Self>> {
        let items = self.items(allowed)?;
        items.iter().try_for_each(Self::object)?;
        Ok(items)
    }

    pub(crate) fn object(&self) -> Outcome {
        let message = "Only dictionaries may be used in a DictType";
        self.ensure(self.value.is_object(), "DICT_TYPE_CONVERT", message)
    }

    /// Checks an integer, if there is one.
    pub(crate) fn number(&self, allowed: RangeInclusive<u64>) -> Outcome<Option<u64>> {
        let number = self.value.as_u64().filter(|number| allowed.contains(number));
        let message = format!("Must be between {} and {}.", allowed.start(), allowed.end());
        self.ensure(number.is_some() || !self.is_present(), "NUMBER_TYPE_MAX", &message)?;
        Ok(number)
    }

    fn length(&self, length: usize, allowed: RangeInclusive<usize>) -> Outcome<usize> {
        if allowed.contains(&length) {
            return Ok(length);
        }
        self.require()?;
        Err(match allowed.into_inner() {
            (0, most) => {
                self.refuse("BASE_TYPE_MAX_LENGTH", &format!("Must be {most} or fewer in length."))
            }
            (least, most) => {
                let message = format!("Must be between {least} and {most} in length.");
                self.refuse("BASE_TYPE_BAD_LENGTH", &message)
            }
        })
    }
}
