//! Reads what people type in answer to a question.
//!
//! A wrong reading is far worse than asking again, so each function reads the whole text or none of
//! it. The text may be several messages, one to a line, and a line break never joins digits.

mod choice;
mod contact;
mod date;
mod locale;
mod number;
mod typed;
mod yes_no;

pub use self::{
    choice::choice,
    contact::{email, phone},
    date::{Date, date},
    number::{decimal, integer},
    yes_no::yes_no,
};

/// Why a text is no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misread {
    /// It is not what was asked for.
    Invalid,
    /// It has two readings, each written here so that typing it back has only one.
    Ambiguous(String, String),
}
