use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

use crate::is_default;

/// Text to send: the characters that the reader sees, and styles laid over them.
///
/// Nothing in [`plain`](Self::plain) is markup. A transport whose platform reads markup escapes it.
#[derive(Clone, Default, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Text {
    /// The characters.
    pub plain: String,
    /// Styles, ordered by where they start. They may nest, but never partly overlap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spans: Vec<Span>,
    /// Whether it was made from Markdown or a translation, and is no string of the application's own.
    /// Where escaping has to alter the text, a transport leaves such a string as it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_composed: bool,
}

/// A style over part of a [`Text`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// Byte offsets into the plain text, on character boundaries.
    pub range: Range<usize>,
    /// How that part looks.
    pub style: Style,
}

impl Span {
    /// A style over a range of bytes.
    pub fn new(range: Range<usize>, style: Style) -> Self {
        Self { range, style }
    }
}

/// How a [`Span`] looks. A transport leaves out those that its platform lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Style {
    /// Bold.
    Bold,
    /// Italic.
    Italic,
    /// Struck through.
    Strike,
    /// Code within a line.
    Code,
    /// A block of code, in this language if it is not empty.
    CodeBlock(String),
    /// A quoted block.
    Quote,
    /// A link to this URL.
    Link(String),
}

/// Texts are equal if they read the same, whatever they were made from.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        (&self.plain, &self.spans) == (&other.plain, &other.spans)
    }
}

impl From<String> for Text {
    fn from(plain: String) -> Self {
        Self { plain, ..Self::default() }
    }
}

impl From<&str> for Text {
    fn from(plain: &str) -> Self {
        plain.to_owned().into()
    }
}

impl From<&String> for Text {
    fn from(plain: &String) -> Self {
        plain.clone().into()
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Text({} bytes)", self.plain.len())
    }
}
