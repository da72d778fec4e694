//! A platform in memory. It reads `*` as markup and `\` as an escape, and has small limits.

use std::sync::Arc;

use botmesh_spi::{Button, Content, Source};
use botmesh_testing::transport::{Arrival, Fault, Platform, Server};
use parking_lot::Mutex;

use super::{Flaw, transport::Broken};

pub(super) const TOKEN: &str = "the-token";
pub(super) const KEY: &str = "the-webhook-key";

#[derive(Default)]
pub(super) struct Api {
    pub(super) pushed: Vec<String>,
    fault: Option<Fault>,
    shown: Vec<String>,
    keys: Vec<u128>,
}

impl Api {
    /// Gives the message's number, or else a fault, or no fault for a bad request.
    pub(super) fn post(
        &mut self,
        markup: &str,
        content: &Content,
        key: Option<u128>,
    ) -> Result<usize, Option<Fault>> {
        let fault = self.fault.take();
        if fault.is_some_and(|fault| fault != Fault::LostAnswer) || !accepts(markup, content) {
            return Err(fault);
        }
        if key.is_none_or(|key| !self.keys.contains(&key)) {
            self.keys.extend(key);
            self.shown.push(render(markup));
        }
        if fault.is_some() { Err(fault) } else { Ok(self.shown.len()) }
    }
}

fn accepts(markup: &str, content: &Content) -> bool {
    let fits = |text: &str, limit| text.encode_utf16().count() <= limit;
    let all_fit = |buttons: &[Button]| {
        buttons.len() <= 5 && buttons.iter().all(|button| fits(&button.label, 20))
    };
    fits(markup, 200)
        && match content {
            Content::Text(_) => true,
            Content::Media(media) => {
                fits(markup, 100)
                    && matches!(&media.source, Source::Bytes(it) if it.0.len() <= 1000)
            }
            Content::Buttons(menu) => all_fit(&menu.buttons),
            Content::List(list) => list.rows.iter().all(|row| fits(&row.description, 20)),
            Content::Poll(poll) => poll.options.iter().all(|option| fits(option, 20)),
            Content::Card(card) => fits(&card.title, 20) && all_fit(&card.buttons),
            _ => false,
        }
}

fn render(markup: &str) -> String {
    let (mut shown, mut characters) = (String::new(), markup.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => shown.extend(characters.next()),
            '*' => {}
            other => shown.push(other),
        }
    }
    shown
}

pub(super) struct Fake {
    flaw: Flaw,
    api: Arc<Mutex<Api>>,
    messages: u32,
}

impl Fake {
    pub(super) fn new(flaw: Flaw) -> Self {
        Self { flaw, api: Arc::default(), messages: 0 }
    }
}

impl Platform for Fake {
    type Transport = Broken;

    fn transport(&self) -> Broken {
        Broken::new(self.flaw, self.api.clone())
    }

    fn secrets(&self) -> Vec<String> {
        vec![TOKEN.into(), KEY.into()]
    }

    async fn say(&mut self, text: &str, _: &Server) -> Arrival {
        self.messages += 1;
        let body = format!("in-{} {text}", self.messages);
        if self.flaw.needs_a_connection() {
            self.api.lock().pushed.push(body);
            return Arrival::pushed();
        }
        Arrival::webhook(http::Request::post("/hook").header("key", KEY).body(body.into()).unwrap())
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.api.lock().shown.clone()
    }

    async fn arrange(&mut self, fault: Fault) -> bool {
        self.api.lock().fault = Some(fault);
        true
    }
}
