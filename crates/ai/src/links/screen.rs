//! Cleans an answer of its links as it is written.

use botmesh_core::{Markdown, Text};

use super::{Links, is_break};
use crate::ModelError;

/// Each check renders the whole answer, so words wait until they add this fraction to it.
const GROWTH: usize = 64;

pub(crate) struct Screen<'a> {
    links: &'a Links,
    /// The last word, which may yet become a link, and any before it that have yet to be checked.
    held: String,
    /// What has been let through.
    sent: String,
    /// Where its unfinished paragraph starts.
    settled: usize,
    /// How it reads once it is rendered.
    shown: String,
    /// How its last paragraph reads by itself.
    paragraph: String,
}

impl<'a> Screen<'a> {
    pub(crate) fn new(links: &'a Links) -> Self {
        let [held, sent, shown, paragraph] = Default::default();
        Self { links, held, sent, settled: 0, shown, paragraph }
    }

    /// Takes more of the answer, and gives what can be sent so far.
    pub(crate) fn push(&mut self, words: &str) -> Result<String, ModelError> {
        if self.links.allows_any {
            return Ok(words.to_owned());
        }
        self.held.push_str(words);
        let unfinished = words.len() - words.trim_end_matches(|c| !is_break(c)).len();
        let whole = &self.held[..self.held.len() - unfinished];
        let is_worth_it = whole.len() >= self.sent.len() / GROWTH || whole.ends_with("\n\n");
        match unfinished < words.len() && is_worth_it {
            true => self.release(whole.len()),
            false => Ok(String::new()),
        }
    }

    /// As `push`, but holds nothing back.
    pub(crate) fn finish(&mut self, words: &str) -> Result<String, ModelError> {
        if self.links.allows_any {
            return Ok(words.to_owned());
        }
        self.held.push_str(words);
        self.release(self.held.len())
    }

    fn release(&mut self, length: usize) -> Result<String, ModelError> {
        // A stream is also shown as far as its last space, so that much has to pass by itself.
        let spaced = self.held[..length].trim_end_matches(|c: char| !c.is_whitespace()).len();
        let start = self.sent.len();
        for length in [spaced, length - spaced].into_iter().filter(|length| *length > 0) {
            self.sent.push_str(&self.links.clean(self.held.drain(..length).as_str()));
            if !self.passes_whole() || !self.passes_in_paragraphs() {
                return Err(ModelError::unusable("its markup disguises a link"));
            }
        }
        Ok(self.sent[start..].to_owned())
    }

    /// A later paragraph can change an earlier one, as by defining a link's label.
    fn passes_whole(&mut self) -> bool {
        passes(self.links, &self.sent, &mut self.shown)
    }

    /// A channel that cannot edit gets each paragraph rendered by itself.
    fn passes_in_paragraphs(&mut self) -> bool {
        let mut passes = |it: &str| passes(self.links, it.trim_matches('\n'), &mut self.paragraph);
        while let Some(length) = Markdown::paragraph_end(&self.sent[self.settled..]) {
            if !passes(&self.sent[self.settled..][..length]) {
                return false;
            }
            self.settled += length;
        }
        passes(&self.sent[self.settled..])
    }
}

/// `passed` is how the last text that passed reads, which spares checking the same words again.
fn passes(links: &Links, markdown: &str, passed: &mut String) -> bool {
    let text: Text = Markdown::new(markdown).into();
    let passes = links.passes(&text, passed);
    if passes {
        *passed = text.plain;
    }
    passes
}
