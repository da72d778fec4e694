//! The help articles, and the tool with which the model searches them.

use botmesh_ai::Mistake;
use botmesh_core::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

const ARTICLES: [&str; 4] = [
    "To reset the router, hold its back button for ten seconds.",
    "The wifi password is on the card under the router.",
    "A bill is sent on the first of each month, and is paid ten days later.",
    "Tell us two weeks before you move house, and the line moves for free.",
];

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Search {
    /// One English word, such as "router".
    word: String,
}

pub(crate) async fn search(_: Turn, search: Search) -> Outcome<Vec<&'static str>> {
    let word = search.word.to_lowercase();
    let found: Vec<_> =
        ARTICLES.into_iter().filter(|it| it.to_lowercase().contains(&word)).collect();
    if found.is_empty() {
        return Err(Mistake::new("no article has that word").into());
    }
    Ok(found)
}
