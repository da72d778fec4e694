//! The routes. A `GET` takes its input from the query, and a `POST` from a JSON body.

mod chats;
mod control;
mod groups;
mod letters;
mod rhythm;
mod transcript;
mod users;

use botmesh_core::{
    Bot,
    web::{self, Request, Response},
};
use http::{Method, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Admin, Problem};

type Answer = Result<Value, Problem>;

pub(crate) async fn answer(
    admin: &Admin,
    bot: &Bot,
    route: &str,
    request: &Request,
) -> Result<Response, Problem> {
    let answer = match (request.method().as_str(), route) {
        ("GET", "chats") => chats::all(bot, input(request)?).await,
        ("GET", "handoffs") => chats::handed_off(bot, input(request)?).await,
        ("GET", "transcript") => transcript::page(bot, input(request)?).await,
        ("GET", "merged-transcript") => transcript::merged_page(bot, input(request)?).await,
        ("GET", "file") => return transcript::file(bot, input(request)?).await,
        ("GET", "rhythm") => rhythm::of_each_transport(bot).await,
        ("POST", "send") => control::send(admin, bot, input(request)?).await,
        ("POST", "handoff") => control::hand_off(bot, input(request)?).await,
        ("POST", "resume") => control::resume(bot, input(request)?).await,
        ("POST", "trigger") => control::trigger(bot, input(request)?).await,
        ("GET", "blocked") => users::blocked(bot).await,
        ("POST", "block") => users::block(bot, input(request)?).await,
        ("POST", "unblock") => users::unblock(bot, input(request)?).await,
        ("GET", "export") => users::export(bot, input(request)?).await,
        ("POST", "erase") => users::erase(bot, input(request)?).await,
        ("GET", "dead-letters") => letters::list(bot, input(request)?).await,
        ("POST", "dead-letters/retry") => letters::retry(bot, input(request)?).await,
        ("POST", "dead-letters/discard") => letters::discard(bot, input(request)?).await,
        (method, route) => Err(Problem::not_found(format_args!("route {method} {route}"))),
    }?;
    if request.method() == Method::POST {
        tracing::info!(route, "an operator made a change");
    }
    Ok(web::respond(StatusCode::OK, "application/json", answer.to_string()))
}

fn input<T: DeserializeOwned>(request: &Request) -> Result<T, Problem> {
    if request.method() == Method::GET {
        return serde_urlencoded::from_str(request.uri().query().unwrap_or_default())
            .map_err(|error| Problem::invalid(format_args!("the query: {error}")));
    }
    let invalid =
        |error: &dyn std::fmt::Display| Problem::invalid(format_args!("the JSON body: {error}"));
    let body: Value = serde_json::from_slice(request.body()).map_err(|error| invalid(&error))?;
    serde_path_to_error::deserialize(body).map_err(|error| invalid(&error))
}

/// How many items a page has.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
struct Limit(usize);

impl Default for Limit {
    fn default() -> Self {
        Self(50)
    }
}

impl TryFrom<usize> for Limit {
    type Error = String;

    fn try_from(limit: usize) -> Result<Self, String> {
        (1..=500)
            .contains(&limit)
            .then_some(Self(limit))
            .ok_or_else(|| format!("`limit` is from 1 to 500, not {limit}"))
    }
}

impl Limit {
    /// Where the next page begins, unless this one is the last.
    fn next<T, K>(self, page: &[T], key: impl FnOnce(&T) -> K) -> Option<K> {
        page.last().filter(|_| page.len() == self.0).map(key)
    }
}
