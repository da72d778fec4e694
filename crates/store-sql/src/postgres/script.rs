//! Calls of our functions, written out as one simple query.
//!
//! The server reads all of a simple query before it runs any, as one transaction, and commits
//! without hearing from us again. So a frozen replica holds no lock, and there is no prepared
//! statement for a pooler to lose. Bound parameters give neither: their commit waits for a later
//! message, and sqlx prepares in a round trip of its own.
//!
//! Nothing is escaped. Text goes as base64, so no value can hold a quote or a backslash.

use std::{fmt::Write as _, time::Duration};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use botmesh_spi::store::Kind;

/// A value whose written form has only letters, digits and `+/=-_`.
pub(super) trait Value {
    fn write(&self, quote: char, sql: &mut String);
}

/// Text that is known to be made of letters, digits, `-` and `_`, and so goes as it is.
pub(super) struct Word<'a>(pub(super) &'a str);

impl Value for Word<'_> {
    fn write(&self, quote: char, sql: &mut String) {
        assert!(self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
        sql.push(quote);
        sql.push_str(self.0);
        sql.push(quote);
    }
}

impl Value for Kind {
    fn write(&self, quote: char, sql: &mut String) {
        Word(self.name()).write(quote, sql);
    }
}

impl Value for &[u8] {
    fn write(&self, quote: char, sql: &mut String) {
        sql.push(quote);
        STANDARD.encode_string(self, sql);
        sql.push(quote);
    }
}

impl Value for &str {
    fn write(&self, quote: char, sql: &mut String) {
        self.as_bytes().write(quote, sql);
    }
}

impl Value for i64 {
    fn write(&self, quote: char, sql: &mut String) {
        sql.push(quote);
        sql.push_str(itoa::Buffer::new().format(*self));
        sql.push(quote);
    }
}

impl Value for bool {
    fn write(&self, quote: char, sql: &mut String) {
        Word(if *self { "t" } else { "f" }).write(quote, sql);
    }
}

impl<T: Value> Value for Option<T> {
    fn write(&self, quote: char, sql: &mut String) {
        match self {
            Some(value) => value.write(quote, sql),
            None => sql.push_str("NULL"),
        }
    }
}

/// A time as the functions take it. Ten years is as good as for ever, and leaves room to add.
pub(super) fn micros(time: Duration) -> i64 {
    time.min(Duration::from_hours(10 * 365 * 24)).as_nanos().div_ceil(1000) as i64
}

#[derive(Default)]
pub(super) struct Script(String);

impl Script {
    /// Adds a statement that gives the function's rows.
    pub(super) fn call(&mut self, function: &'static str) -> Call<'_> {
        let _ = write!(self.0, "SELECT * FROM {function}(");
        Call(&mut self.0)
    }

    /// As [`call`](Self::call), with a column `item` to tell its rows from those of other calls.
    pub(super) fn call_for(&mut self, item: usize, function: &'static str) -> Call<'_> {
        let _ = write!(self.0, "SELECT {item}::bigint AS item, * FROM {function}(");
        Call(&mut self.0)
    }

    pub(super) fn sql(&self) -> &str {
        &self.0
    }
}

/// The arguments of a call, which ends when this is dropped.
pub(super) struct Call<'a>(&'a mut String);

impl Call<'_> {
    pub(super) fn value(&mut self, value: impl Value) -> &mut Self {
        value.write('\'', self.0);
        self.0.push(',');
        self
    }

    pub(super) fn array(&mut self, values: impl IntoIterator<Item: Value>) -> &mut Self {
        self.0.push_str("'{");
        for value in values {
            value.write('"', self.0);
            self.0.push(',');
        }
        self.end_list("}',");
        self
    }

    fn end_list(&mut self, end: &str) {
        self.0.truncate(self.0.trim_end_matches(',').len());
        self.0.push_str(end);
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.end_list(");");
    }
}
