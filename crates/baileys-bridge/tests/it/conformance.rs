use botmesh_baileys_bridge::Baileys;
use botmesh_testing::transport::{Arrival, Fault, Platform, Server};
use serde_json::json;

use crate::fake::Fake;

struct WhatsApp {
    fake: Fake,
    said: Vec<String>,
    deaths: usize,
}

impl Platform for WhatsApp {
    type Transport = Baileys;

    fn transport(&self) -> Baileys {
        self.fake.baileys()
    }

    fn secrets(&self) -> Vec<String> {
        self.fake.seen.all().iter().filter_map(|it| Some(it["identity"].as_str()?.into())).collect()
    }

    async fn say(&mut self, text: &str, _: &Server) -> Arrival {
        self.said.push(text.into());
        self.push_again().await;
        Arrival::pushed()
    }

    async fn push_again(&mut self) {
        self.fake.say(&format!("M{}", self.said.len()), self.said.last().unwrap());
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.fake.texts(0).await
    }

    async fn arrange(&mut self, fault: Fault) -> bool {
        let code = match fault {
            Fault::RateLimit => Some(429),
            Fault::ServerError => Some(500),
            Fault::Blocked => Some(403),
            // The sidecar dies once the message has left.
            Fault::LostAnswer => None,
            // A logout closes the socket.
            Fault::BadToken => Some(428),
            _ => return false,
        };
        // An order would be lost on a sidecar that is dying.
        self.fake.saw(self.deaths + 1, "socket").await;
        self.fake.have("fail", json!({ "code": code })).await;
        self.deaths += usize::from(code.is_none());
        true
    }
}

botmesh_testing::transport_conformance!(WhatsApp {
    fake: Fake::start().await,
    said: Vec::new(),
    deaths: 0
});
