use botmesh_core::{ErrorClass, MediaKind, Refusal, TransportError, prelude::*};
use botmesh_testing::{MockTransport, TestBot, crash_everywhere};
use botmesh_voice::SpokenReplies;

use crate::support::*;

/// Sends back each line as a reply.
fn bot(plugin: SpokenReplies<Service>) -> Builder {
    Bot::builder(MemoryStore::new()).plugin(plugin).on_message(async |ctx: Ctx| {
        for line in ctx.text().lines() {
            ctx.reply(line).await?;
        }
        Ok(())
    })
}

fn note(words: &'static str) -> Content {
    let note = Media::new(MediaKind::Voice, Source::bytes(words));
    note.mime("audio/ogg").file_name("reply.ogg").into()
}

#[tokio::test(start_paused = true)]
async fn someone_who_spoke_gets_the_text_and_then_one_note_of_it() {
    let test = TestBot::start(bot(SpokenReplies::new(Service::default()))).await;
    let customer = test.user("customer");
    customer.say("typed").await;
    customer.expect("typed").await;
    customer.expect_silence("1m").await;

    customer.attach(MediaKind::Voice, "sound", "one\ntwo").await;
    customer.expect("one").await;
    customer.expect("two").await;
    assert_eq!(customer.reply().await.content, note("one\ntwo"));
    customer.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn the_text_stands_alone_if_speech_fails_is_late_or_would_be_too_long() {
    let service = Service::default();
    let plugin = SpokenReplies::new(service.clone()).when(|_| true).timeout("3s").max_chars(7);
    let test = TestBot::start(bot(plugin)).await;
    let customer = test.user("customer");
    for text in ["fail", "late~~~", "too long"] {
        customer.say(text).await;
        customer.expect(text).await;
        customer.expect_silence("1m").await;
    }
    customer.say("refused").await;
    customer.expect("refused").await;
    let refusal = TransportError::new(ErrorClass::Permanent(Refusal::Invalid), "not Ogg");
    test.transport().answer_next(Err(refusal));
    customer.expect_silence("1m").await;
    assert_eq!(service.calls(), ["fail", "late~~~", "refused"]);
    let counted = r#"botmesh_voice_replies_total{outcome="failed",transport="mock"} 3"#;
    assert!(test.bot().metrics().contains(counted));
}

#[tokio::test(start_paused = true)]
async fn a_channel_without_voice_notes_or_ogg_costs_no_call() {
    let mute = MockTransport::new().with(|it| it.media.retain(|it| it.kind != MediaKind::Voice));
    for channel in [mute, MockTransport::instagram()] {
        let service = Service::default();
        let test = TestBot::start_on(channel, bot(SpokenReplies::new(service.clone()))).await;
        let customer = test.user("customer");
        customer.attach(MediaKind::Voice, "sound", "hello").await;
        customer.expect("hello").await;
        customer.expect_silence("1m").await;
        assert!(service.calls().is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_at_any_point_gives_one_note() {
    crash_everywhere(async |crash| {
        let test = crash.start(bot(SpokenReplies::new(Service::default()))).await;
        let customer = test.user("customer");
        customer.attach(MediaKind::Voice, "sound", "hello").await;
        customer.expect("hello").await;
        assert_eq!(customer.reply().await.content, note("hello"));
        customer.expect_silence("1m").await;
    })
    .await;
}
