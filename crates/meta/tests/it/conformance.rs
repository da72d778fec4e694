//! The transport contract.

use botmesh_meta::{LocationRequest, WhatsApp};
use botmesh_spi::{Media, MediaKind, Source};
use botmesh_testing::transport::{Arrival, Fault, Platform, Samples, Server};
use fake_graph::{
    Account, FakeGraph, GraphError, Kind,
    webhook::{signed_post, whatsapp::text},
};

use crate::rig::*;

botmesh_testing::transport_conformance!(Fake::start().await);

struct Fake {
    graph: FakeGraph,
    said: u32,
}

impl Fake {
    async fn start() -> Self {
        let graph = FakeGraph::start().await;
        graph.add_account(Account::whatsapp(NUMBER_ID, TOKEN));
        Self { graph, said: 0 }
    }
}

impl Platform for Fake {
    type Transport = WhatsApp;

    fn transport(&self) -> WhatsApp {
        whatsapp().api_url(self.graph.url()).unwrap()
    }

    fn secrets(&self) -> Vec<String> {
        [TOKEN, SECRET, "verify-token"].map(Into::into).into()
    }

    async fn say(&mut self, said: &str, _: &Server) -> Arrival {
        self.said += 1;
        let body = body([text(&format!("wamid.{}", self.said), PHONE, said)]);
        Arrival::webhook(signed_post("/webhooks/whatsapp", SECRET, &body))
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.graph.messages(PHONE).iter().map(|call| call.text().to_owned()).collect()
    }

    async fn arrange(&mut self, fault: Fault) -> bool {
        let fault = match fault {
            Fault::RateLimit => GraphError::new(130429).into(),
            Fault::ServerError => fake_graph::Fault::Html(502),
            Fault::LostAnswer => fake_graph::Fault::LoseAnswer,
            Fault::Blocked => GraphError::new(131026).into(),
            Fault::BadToken => {
                GraphError::new(190).message(format!("Malformed token {TOKEN}")).into()
            }
            _ => return false,
        };
        self.graph.fail_next(Kind::Message, fault);
        true
    }

    fn samples(&self) -> Samples {
        let mut samples = Samples::default();
        // Only an animated sticker may be as large as the declared limit.
        let animated = Source::bytes(&b"RIFF\x16\0\0\0WEBPVP8X\n\0\0\0\x02\0\0\0\0\0\0\0\0\0"[..]);
        samples.files.insert(MediaKind::Sticker, Media::new(MediaKind::Sticker, animated));
        samples.others.push(LocationRequest::new("Where?").into());
        samples
    }
}
