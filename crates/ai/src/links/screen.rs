//! Cleans an answer of its links as it is written.

use botmesh_core::{Markdown, Text};

use super::{Links, code, is_break};
use crate::ModelError;

/// Each check renders the whole answer, so words wait until they add this fraction to it.
const GROWTH: usize = 64;
/// How many bytes wait for the backtick that would make them code.
const LONGEST_INLINE_CODE: usize = 1024;

pub(crate) struct Screen<'a> {
    links: &'a Links,
    /// Whether the channel shows code as such.
    has_styles: bool,
    /// The last word, which may yet become a link, and any before it that have yet to be checked.
    held: String,
    /// What has been let through.
    sent: String,
    passed: Passed,
}

/// How what has been let through reads, which spares checking the same words again.
#[derive(Default)]
struct Passed {
    whole: String,
    /// Where its unfinished paragraph starts.
    settled: usize,
    /// Its last paragraph by itself.
    paragraph: String,
}

impl<'a> Screen<'a> {
    pub(crate) fn new(links: &'a Links, has_styles: bool) -> Self {
        let (held, sent, passed) = Default::default();
        Self { links, has_styles, held, sent, passed }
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
        let cuts_code = || code::is_open(whole) || code::is_open(to_last_space(whole));
        let may_wait = self.has_styles && whole.len() < LONGEST_INLINE_CODE;
        match unfinished < words.len() && is_worth_it && !(may_wait && cuts_code()) {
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
        if self.has_styles && code::is_open(to_last_space(&self.held)) {
            // It is not rendered, and moves the last space out of the code.
            self.held.push('\n');
        }
        self.release(self.held.len())
    }

    fn release(&mut self, length: usize) -> Result<String, ModelError> {
        // A stream is also shown as far as its last space, so that much has to pass by itself.
        let spaced = to_last_space(&self.held[..length]).len();
        let start = self.sent.len();
        for length in [spaced, length - spaced].into_iter().filter(|length| *length > 0) {
            let clean = self.links.clean(self.held.drain(..length).as_str());
            let spared = self.has_styles.then(|| code::spared(&self.sent, &clean)).flatten();
            if !spared.into_iter().chain([clean]).any(|words| self.let_through(&words)) {
                return Err(ModelError::unusable("its markup disguises a link"));
            }
        }
        Ok(self.sent[start..].to_owned())
    }

    fn let_through(&mut self, words: &str) -> bool {
        let sent = [&self.sent, words].concat();
        let Some(passed) = self.check(&sent) else { return false };
        (self.sent, self.passed) = (sent, passed);
        true
    }

    fn check(&self, sent: &str) -> Option<Passed> {
        // A later paragraph can change an earlier one, as by defining a link's label.
        let whole = self.read(sent, &self.passed.whole)?;
        // A channel that cannot edit gets each paragraph rendered by itself.
        let (mut settled, mut paragraph) = (self.passed.settled, self.passed.paragraph.clone());
        while let Some(length) = Markdown::paragraph_end(&sent[settled..]) {
            paragraph = self.read(sent[settled..][..length].trim_matches('\n'), &paragraph)?;
            settled += length;
        }
        let paragraph = self.read(sent[settled..].trim_matches('\n'), &paragraph)?;
        Some(Passed { whole, settled, paragraph })
    }

    /// How it reads, if it is clean. `passed` is how the last text that was clean reads.
    fn read(&self, markdown: &str, passed: &str) -> Option<String> {
        let text = Text::from(Markdown::new(markdown));
        let plain = if self.has_styles { code::disarmed(self.links, &text) } else { text.plain };
        self.links.passes(&plain, &text.spans, passed).then_some(plain)
    }
}

fn to_last_space(text: &str) -> &str {
    text.trim_end_matches(|c: char| !c.is_whitespace())
}
