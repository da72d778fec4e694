//! The transport contract, on Messenger and on both kinds of Instagram login.

use std::fmt::Debug;

use botmesh_messenger::{Instagram, Messenger};
use botmesh_spi::{Media, MediaKind, Source, Transport};
use botmesh_testing::transport::{Arrival, Fault, Platform, Samples, Server};
use fake_graph::{
    Account, FakeGraph, GraphError, Kind, Product,
    webhook::{messaging, signed_post},
};

use crate::rig::{PAGE, PAGE_TOKEN as TOKEN, SECRET, USER, app};

const ACCOUNT: &str = "2002";

mod messenger {
    use super::*;

    botmesh_testing::transport_conformance!({
        let make = |url: &str| Messenger::new(app(), ACCOUNT, TOKEN).unwrap().api_url(url).unwrap();
        Fake::start(Product::Messenger, Account::messenger(ACCOUNT, TOKEN), make).await
    });
}

mod instagram {
    use super::*;

    botmesh_testing::transport_conformance!({
        let make = |url: &str| Instagram::new(app(), ACCOUNT, TOKEN).unwrap().api_url(url).unwrap();
        Fake::start(Product::Instagram, Account::instagram(ACCOUNT, TOKEN), make).await
    });
}

mod instagram_through_a_page {
    use super::*;

    botmesh_testing::transport_conformance!({
        let make = |url: &str| {
            Instagram::through_page(app(), ACCOUNT, TOKEN).unwrap().api_url(url).unwrap()
        };
        let account = Account::instagram(ACCOUNT, TOKEN).through_page(PAGE);
        Fake::start(Product::Instagram, account, make).await
    });
}

struct Fake<T> {
    graph: FakeGraph,
    product: Product,
    make: fn(&str) -> T,
    said: u32,
}

impl<T> Fake<T> {
    async fn start(product: Product, account: Account, make: fn(&str) -> T) -> Self {
        let graph = FakeGraph::start().await;
        graph.add_account(account);
        Self { graph, product, make, said: 0 }
    }
}

impl<T: Transport + Debug> Platform for Fake<T> {
    type Transport = T;

    fn transport(&self) -> T {
        (self.make)(self.graph.url())
    }

    fn secrets(&self) -> Vec<String> {
        [TOKEN, SECRET, "verify-me"].map(Into::into).into()
    }

    async fn say(&mut self, said: &str, _: &Server) -> Arrival {
        self.said += 1;
        let text = messaging::text(ACCOUNT, USER, &format!("m_{}", self.said), said);
        let body = messaging::envelope(self.product, [messaging::entry(ACCOUNT, [text])]);
        let path = format!("/webhooks/{:?}", self.product).to_lowercase();
        Arrival::webhook(signed_post(&path, SECRET, &body))
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.graph.messages(USER).iter().map(|call| call.text().to_owned()).collect()
    }

    async fn arrange(&mut self, fault: Fault) -> bool {
        let fault = match fault {
            Fault::RateLimit => GraphError::new(613).subcode(2534040).into(),
            Fault::ServerError => fake_graph::Fault::Html(502),
            Fault::LostAnswer => fake_graph::Fault::LoseAnswer,
            Fault::Blocked => GraphError::new(551).subcode(1545041).into(),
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
        samples.card_image = Source::url("https://example.com/lamp.jpg");
        // Instagram takes no Ogg audio.
        let m4a = samples.files[&MediaKind::Audio].source.clone();
        samples.files.insert(MediaKind::Voice, Media::new(MediaKind::Voice, m4a));
        samples
    }
}
