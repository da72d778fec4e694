//! Messages from the bot's own account, on a platform that does not say who wrote them.

use botmesh_core::{ErrorClass, EventKind, Media, Message, Source, prelude::*};
use botmesh_spi::Origin;
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

async fn start() -> (TestBot, Log) {
    let log = Log::default();
    let bot = log.listen(eager().on_message(says("routed")), |event| match event {
        Event::AgentMessage { message, .. } => Some(message.id.to_string()),
        _ => None,
    });
    (TestBot::start_on(MockTransport::new().with(|it| it.native = true), bot).await, log)
}

async fn own(test: &TestBot, id: &str, text: &str) {
    let mut event = test.member("a", "bot").event(EventKind::Message(Message::new(id, text)));
    (event.origin, event.chat.kind) = (Origin::Own, Default::default());
    test.transport().admit(vec![event]).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_bots_are_known_by_their_refs_and_the_rest_are_a_persons() {
    let (test, log) = start().await;
    for number in 1..=20 {
        test.bot().send(&test.user("a").chat(), format!("line {number}")).await.unwrap();
    }
    test.crash().await;
    for id in ["out-1", "out-20", "typed"] {
        own(&test, id, "as the platform rewrote it").await;
    }
    test.advance("5m").await;
    own(&test, "typed later", "line 20").await;
    assert_eq!(log.settled().await, ["typed", "typed later"]);
    assert_eq!(test.transport().delivered().len(), 20);
}

#[tokio::test(start_paused = true)]
async fn an_echo_can_beat_the_answer_to_its_send() {
    let (test, log) = start().await;
    let chat = test.user("a").chat();
    test.transport().set_latency(time("1s"));
    let (sent, ()) = tokio::join!(test.bot().send(&chat, "hello"), async {
        sleep("500ms").await;
        own(&test, "out-1", "hello").await;
        own(&test, "typed", "something else").await;
        own(&test, "photographed", "").await;
    });
    sent.unwrap();
    let picture = Media::image(Source::url("https://example.com/a.png"));
    let (sent, ()) = tokio::join!(test.bot().send(&chat, picture), async {
        sleep("500ms").await;
        own(&test, "out-2", "").await;
    });
    sent.unwrap();
    let (sent, ()) = tokio::join!(
        test.bot()
            .send(&chat, Content::Native(serde_json::json!({ "message": [{ "text": "shown" }] }))),
        async {
            sleep("500ms").await;
            own(&test, "out-3", "shown").await;
            own(&test, "typed again", "not that").await;
        }
    );
    sent.unwrap();
    assert_eq!(log.settled().await, ["typed", "photographed", "typed again"]);
}

#[tokio::test(start_paused = true)]
async fn a_send_whose_answer_was_lost_is_known_by_its_text() {
    let (test, log) = start().await;
    test.transport().answer_next(failure(ErrorClass::OutcomeUnknown));
    let chat = test.user("a").chat();
    let (sent, ()) = tokio::join!(test.bot().send(&chat, "hello"), async {
        sleep("500ms").await;
        own(&test, "unheard of", "hello").await;
    });
    sent.unwrap();
    own(&test, "unheard of", "hello").await;
    assert_eq!(log.settled().await, [""; 0]);
}
