//! Finds the routes that a text triggers, without looking at the others.

mod regexes;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use regex::Regex;
use regexes::Regexes;

use crate::fold::fold;

/// Where a pattern has to be in the text. Both are [folded](fold) first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The whole of it.
    Whole,
    /// At its start.
    Start,
    /// At its end.
    End,
    /// Anywhere.
    Anywhere,
}

/// Collects patterns, each with the number of the route that it triggers.
#[derive(Debug, Default)]
pub struct IndexBuilder {
    whole: HashMap<String, Vec<usize>>,
    partial: Vec<(String, Position, usize)>,
    regexes: Vec<(Regex, usize)>,
}

impl IndexBuilder {
    /// Adds a literal pattern.
    pub fn text(&mut self, pattern: &str, position: Position, route: usize) {
        match position {
            Position::Whole => self.whole.entry(fold(pattern)).or_default().push(route),
            _ => self.partial.push((fold(pattern), position, route)),
        }
    }

    /// Adds a regex, which sees the text as it was typed. Any flags have to be in its source.
    pub fn regex(&mut self, regex: &Regex, route: usize) {
        self.regexes.push((regex.clone(), route));
    }

    /// Compiles the patterns. This fails only if together they are too large.
    pub fn build(self) -> Result<Index, Box<dyn std::error::Error + Send + Sync>> {
        let (patterns, partial): (Vec<_>, _) = self
            .partial
            .into_iter()
            .map(|(text, position, route)| (text, (position, route)))
            .unzip();
        Ok(Index {
            longest_whole: self.whole.keys().map(String::len).max().unwrap_or(0),
            whole: self.whole,
            searcher: AhoCorasick::new(patterns)?,
            partial,
            regexes: Regexes::new(self.regexes)?,
        })
    }
}

/// The compiled text triggers of a bot.
#[derive(Debug)]
pub struct Index {
    whole: HashMap<String, Vec<usize>>,
    longest_whole: usize,
    searcher: AhoCorasick,
    partial: Vec<(Position, usize)>,
    regexes: Regexes,
}

impl Index {
    /// The routes with a pattern that is the whole of `text`.
    pub fn equal_to(&self, text: &str) -> &[usize] {
        self.equal_to_folded(&fold(text))
    }

    /// Folding keeps every ASCII letter, so most sentences are too long to be worth it.
    fn may_equal(&self, text: &str) -> bool {
        text.bytes().filter(u8::is_ascii_graphic).nth(self.longest_whole).is_none()
    }

    fn equal_to_folded(&self, folded: &str) -> &[usize] {
        self.whole.get(folded).map_or(&[], Vec::as_slice)
    }

    /// The routes that `text` triggers, in no order and perhaps more than once.
    pub fn matching(&self, text: &str) -> Vec<usize> {
        let needs_folding = !self.partial.is_empty() || self.may_equal(text);
        let folded = if needs_folding { fold(text) } else { String::new() };
        let mut routes = self.equal_to_folded(&folded).to_vec();
        if !self.partial.is_empty() {
            routes.extend(self.searcher.find_overlapping_iter(&folded).filter_map(|found| {
                let (position, route) = self.partial[found.pattern().as_usize()];
                let misplaced = match position {
                    Position::Start => found.start() > 0,
                    Position::End => found.end() < folded.len(),
                    Position::Whole | Position::Anywhere => false,
                };
                (!misplaced).then_some(route)
            }));
        }
        routes.extend(self.regexes.matching(text));
        routes
    }
}
