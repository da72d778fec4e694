//! A fake of Meta's Graph API on a loopback port, which refuses what WhatsApp Cloud, Messenger and
//! Instagram refuse.
//!
//! ```
//! use fake_graph::{Account, FakeGraph, GraphError, Kind};
//!
//! # async fn example() {
//! let graph = FakeGraph::start().await;
//! graph.add_account(Account::whatsapp("1001", "token"));
//! graph.fail_next(Kind::Message, GraphError::new(130429));
//! // Start a bot with `graph.url()`, post it a body from `fake_graph::webhook`, then:
//! assert_eq!(graph.next_message("12025550101").await.text(), "pong");
//! graph.assert_no_violations();
//! # }
//! ```
//!
//! Lengths are UTF-16 units, except Instagram's text, which is bytes. A megabyte is 2^20 bytes.
//! It fetches no link, decodes no media and does not enforce rates: check those against
//! [`Call::at`]. Every wait panics after 20 seconds, listing the calls so far.

mod account;
mod call;
mod check;
mod endpoints;
mod error;
mod fault;
mod files;
mod messenger;
mod request;
mod server;
mod state;
pub mod webhook;
mod whatsapp;

use std::{net::Ipv4Addr, time::Duration};

use bytes::Bytes;
use serde_json::Value;
use tokio::{net::TcpListener, sync::watch, time::timeout};

pub use crate::{
    account::{Account, Product},
    call::{Call, Kind, Upload},
    error::GraphError,
    fault::Fault,
};
use crate::{
    call::bare_recipient,
    fault::Scripted,
    files::File,
    state::{Contact, State, change},
};

const PATIENCE: Duration = Duration::from_secs(20);

/// A running fake. It stops when dropped.
#[derive(Debug)]
pub struct FakeGraph {
    url: String,
    state: watch::Sender<State>,
}

/// Accounts and their users.
impl FakeGraph {
    /// Starts serving on a free loopback port.
    pub async fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("a bound socket"));
        let state = watch::Sender::new(State::default());
        change(&state, |state| state.files.base = url.clone());
        tokio::spawn(server::serve(listener, state.clone()));
        Self { url, state }
    }

    /// The base URL, without a version. Any `/vNN.N` may follow it.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Registers an account. Registering its id again replaces it, which revokes the old token.
    pub fn add_account(&self, account: Account) {
        change(&self.state, |state| {
            state.accounts.retain(|known| known.id != account.id);
            state.accounts.push(account);
        });
    }

    /// Sets the ids that WhatsApp answers for a number or BSUID. Otherwise it repeats the input.
    pub fn set_contact(&self, input: &str, wa_id: Option<&str>, user_id: Option<&str>) {
        let contact = Contact { wa_id: wa_id.map(Into::into), user_id: user_id.map(Into::into) };
        change(&self.state, |state| state.contacts.insert(bare_recipient(input), contact));
    }

    /// Sets the fields of a Messenger or Instagram user. Any other user's profile is `{}`.
    ///
    /// Where a Page and its Instagram account share a token, this also tells whose user it is.
    pub fn set_profile(&self, account: &str, user: &str, fields: Value) {
        change(&self.state, |state| state.profiles.insert((account.into(), user.into()), fields));
    }

    /// Closes a recipient's 24-hour window: only templates and `HUMAN_AGENT` messages pass.
    pub fn close_window(&self, recipient: &str) {
        change(&self.state, |state| state.closed_windows.insert(bare_recipient(recipient)));
    }

    /// Undoes [`close_window`](Self::close_window).
    pub fn open_window(&self, recipient: &str) {
        change(&self.state, |state| state.closed_windows.remove(&bare_recipient(recipient)));
    }
}

/// Files.
impl FakeGraph {
    /// Stores WhatsApp media, or a reusable attachment, under an id. Returns the URL that a newer
    /// WhatsApp webhook would carry, which needs the account's token.
    pub fn add_media(
        &self,
        account: &str,
        id: &str,
        mime: &str,
        bytes: impl Into<Bytes>,
    ) -> String {
        let file = File { mime: mime.into(), bytes: bytes.into() };
        change(&self.state, |state| {
            state.files.store(account, id, file);
            state.files.fresh_media_url(id)
        })
    }

    /// Serves a file as Messenger and Instagram do, and returns its URL, which needs no token.
    pub fn add_file(&self, mime: &str, bytes: impl Into<Bytes>) -> String {
        let file = File { mime: mime.into(), bytes: bytes.into() };
        change(&self.state, |state| state.files.publish(&self.url, file))
    }

    /// Makes the next WhatsApp media URL that is fetched answer 404 for good. A new one works.
    pub fn expire_next_media_url(&self) {
        change(&self.state, |state| state.files.expiries += 1);
    }

    /// Points WhatsApp media URLs at another base URL from now on, such as a second fake's.
    pub fn serve_media_from(&self, base: &str) {
        change(&self.state, |state| state.files.base = base.trim_end_matches('/').into());
    }

    /// Writes `file_size` as a string, or as a number, which is the default.
    pub fn file_size_as_string(&self, as_string: bool) {
        change(&self.state, |state| state.files.size_as_string = as_string);
    }
}

/// Faults.
impl FakeGraph {
    /// Makes the next call of a kind go wrong. Several faults for one kind apply in order.
    pub fn fail_next(&self, kind: Kind, fault: impl Into<Fault>) {
        self.fail_nth(kind, 1, fault);
    }

    /// Makes the `nth` coming call of a kind go wrong, counting from 1.
    pub fn fail_nth(&self, kind: Kind, nth: usize, fault: impl Into<Fault>) {
        let spared = nth.checked_sub(1).expect("calls count from 1");
        let scripted = Scripted { kind, spared, fault: fault.into() };
        change(&self.state, |state| state.faults.push(scripted));
    }
}

/// The record.
impl FakeGraph {
    /// Every call so far, refused ones included, in order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        self.state.borrow().calls.clone()
    }

    /// The calls of one kind so far, refused ones included.
    pub fn calls_of(&self, kind: Kind) -> Vec<Call> {
        self.state.borrow().calls_of(kind).cloned().collect()
    }

    /// Waits until at least `count` calls of a kind have arrived, and returns them all.
    pub async fn wait_for_calls(&self, kind: Kind, count: usize) -> Vec<Call> {
        let what = format!("{count} calls of kind {kind:?}");
        self.wait(&what, |state| state.calls_of(kind).count() >= count).await;
        self.calls_of(kind)
    }

    /// The accepted messages for a recipient, in order of acceptance. A phone number matches with
    /// or without its punctuation.
    pub fn messages(&self, recipient: &str) -> Vec<Call> {
        self.state.borrow().messages_for(recipient).cloned().collect()
    }

    /// Waits for the oldest of [`messages`](Self::messages) that no wait has yet returned.
    pub async fn next_message(&self, recipient: &str) -> Call {
        self.next_messages(recipient, 1).await.remove(0)
    }

    /// Like [`next_message`](Self::next_message), for `count` messages.
    pub async fn next_messages(&self, recipient: &str, count: usize) -> Vec<Call> {
        let end = change(&self.state, |state| {
            let taken = state.taken.entry(bare_recipient(recipient)).or_default();
            *taken += count;
            *taken
        });
        let what = format!("message {end} for {recipient}");
        self.wait(&what, |state| state.messages_for(recipient).count() >= end).await;
        self.messages(recipient)[end - count..end].to_vec()
    }

    /// The calls that the fake refused on its own. What the test arranged is left out: faults,
    /// closed windows and expired URLs.
    pub fn violations(&self) -> Vec<Call> {
        self.state.borrow().calls.iter().filter(|call| call.violation.is_some()).cloned().collect()
    }

    /// Panics, listing them, if there are [`violations`](Self::violations).
    #[track_caller]
    pub fn assert_no_violations(&self) {
        let violations = self.violations();
        assert!(violations.is_empty(), "Meta would not take these calls: {violations:#?}");
    }

    async fn wait(&self, what: &str, done: impl FnMut(&State) -> bool) {
        let timed_out = timeout(PATIENCE, self.state.subscribe().wait_for(done)).await.is_err();
        assert!(!timed_out, "gave up waiting for {what}; the calls were {:#?}", self.calls());
    }
}

impl Drop for FakeGraph {
    fn drop(&mut self) {
        change(&self.state, |state| state.stopped = true);
    }
}
