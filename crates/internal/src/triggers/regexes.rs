//! Finds the regexes that match a text, trying only those whose literals are in it.
//!
//! A `RegexSet` would do this, but it turns slow at some hundreds of patterns and then refuses more.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, BuildError};
use regex::Regex;
use regex_syntax::hir::literal::{ExtractKind, Extractor};

/// Letters in either case double the spellings, so this is about six of them.
const MOST_SPELLINGS: usize = 64;

#[derive(Debug)]
pub(super) struct Regexes {
    all: Vec<(Regex, usize)>,
    literals: AhoCorasick,
    /// For each literal, the places in `all` of the regexes that have it.
    owners: Vec<Vec<usize>>,
    /// Those that have none, and are always tried.
    unscreened: Vec<usize>,
}

impl Regexes {
    /// Each comes with its route.
    pub(super) fn new(all: Vec<(Regex, usize)>) -> Result<Self, BuildError> {
        let (mut owners, mut unscreened) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (place, (regex, _)) in all.iter().enumerate() {
            match literals(regex) {
                Some(its) => {
                    its.into_iter().for_each(|it| owners.entry(it).or_default().push(place))
                }
                None => unscreened.push(place),
            }
        }
        let literals = AhoCorasick::builder().ascii_case_insensitive(true).build(owners.keys())?;
        Ok(Self { all, literals, owners: owners.into_values().collect(), unscreened })
    }

    /// The routes of those that match.
    pub(super) fn matching(&self, text: &str) -> impl Iterator<Item = usize> {
        let mut places = self.unscreened.clone();
        if !self.owners.is_empty() {
            let found = self.literals.find_overlapping_iter(text).map(|it| it.pattern().as_usize());
            places.extend(distinct(found.collect()).into_iter().flat_map(|it| &self.owners[it]));
        }
        let candidates = distinct(places).into_iter().map(|place| &self.all[place]);
        candidates.filter(move |(regex, _)| regex.is_match(text)).map(|(_, route)| *route)
    }
}

/// Every match starts with one of these, or else every match ends with one, ASCII case aside.
fn literals(regex: &Regex) -> Option<Vec<Vec<u8>>> {
    let syntax = regex_syntax::parse(regex.as_str()).ok()?;
    let at = |end| Extractor::new().kind(end).limit_total(MOST_SPELLINGS).extract(&syntax);
    let ends = [ExtractKind::Prefix, ExtractKind::Suffix].map(at);
    let best = ends.iter().max_by_key(|it| it.min_literal_len())?;
    best.min_literal_len().filter(|length| *length > 0)?;
    Some(distinct(best.literals()?.iter().map(|it| it.as_bytes().to_ascii_lowercase()).collect()))
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
