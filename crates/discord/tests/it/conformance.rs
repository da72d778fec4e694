//! The transport contract.

use std::time::Duration;

use botmesh_discord::Discord;
use botmesh_spi::Content;
use botmesh_testing::transport::{Arrival, Fault, Platform, Samples, Server};
use fake_discord::{Event, FakeDiscord, Fault as ApiFault, Kind, Scope, TOKEN, events};
use serde_json::json;

use crate::{
    markup::unescaped,
    rig::{DIRECT, USER, transport},
};

botmesh_testing::transport_conformance!(Fake { api: FakeDiscord::start().await, newest: None });

struct Fake {
    api: FakeDiscord,
    newest: Option<Event>,
}

impl Platform for Fake {
    type Transport = Discord;

    fn transport(&self) -> Discord {
        transport(&self.api, TOKEN)
    }

    fn secrets(&self) -> Vec<String> {
        vec![TOKEN.into()]
    }

    async fn say(&mut self, text: &str, _: &Server) -> Arrival {
        self.newest = Some(events::message(DIRECT, USER, text));
        self.push_again().await;
        Arrival::pushed()
    }

    async fn push_again(&mut self) {
        self.api.wait_for_sessions(1).await;
        self.api.dispatch(self.newest.as_ref().unwrap());
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.api.messages(DIRECT.channel).iter().map(|sent| unescaped(&sent.content)).collect()
    }

    async fn arrange(&mut self, fault: Fault) -> bool {
        let fault = match fault {
            Fault::RateLimit => ApiFault::RateLimited(Scope::User, Duration::from_millis(1)),
            Fault::ServerError => ApiFault::Html(502),
            Fault::LostAnswer => ApiFault::LoseAnswer,
            Fault::Blocked => ApiFault::Error(403, 50007),
            Fault::BadToken => ApiFault::Error(401, 0),
            _ => return false,
        };
        // The transport makes no call until an earlier rate limit has passed.
        tokio::time::sleep(Duration::from_millis(100)).await;
        self.api.fail_next(Kind::CreateMessage, fault);
        true
    }

    fn samples(&self) -> Samples {
        let mut samples = Samples::default();
        samples.others.push(Content::Native(json!({ "embeds": [{ "title": "Tea" }] })));
        samples
    }
}
