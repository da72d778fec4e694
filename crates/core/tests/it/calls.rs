use botmesh_core::{Call, CallTrigger, EventKind, prelude::*};
use botmesh_testing::TestBot;

use crate::support::*;

fn call(video: bool, ended: bool) -> EventKind {
    let mut call = Call::default();
    (call.video, call.ended) = (video, ended);
    EventKind::Call(call)
}

fn answering(builder: Builder, trigger: CallTrigger) -> Builder {
    builder.on_call(trigger, async move |call, _| Ok(call.reply(format!("{trigger:?}")).await?))
}

/// Logs each step. What a caller's id says happens at that step.
fn logging(log: &Log) -> Builder {
    let [before, handler, after, error, hook] = [(); 5].map(|()| log.clone());
    let builder = eager()
        .before_call(async move |call, _| {
            before.push("before");
            Ok(if call.user().unwrap().id() == "stop" { Next::Stop } else { Next::Continue })
        })
        .on_call(CallTrigger::Ringing, async move |call, _| {
            sleep("1s").await;
            handler.push("handler");
            assert!(call.user().unwrap().id() != "panic", "the handler broke");
            Ok(())
        })
        .after_call(async move |_, _| {
            after.push("after");
            Ok(())
        })
        .on_call_error(async move |_, failure| {
            error.push(failure.to_string());
            Ok(())
        })
        .before(async move |_| {
            hook.push("message hook");
            Ok(Next::Continue)
        });
    log.listen(builder, |event| match event {
        Event::Platform { kind: EventKind::Call(_), .. } => Some("call event".into()),
        Event::Turn { .. } => Some("turn event".into()),
        Event::Error { .. } => Some("error event".into()),
        _ => None,
    })
}

#[tokio::test(start_paused = true)]
async fn a_call_passes_its_hooks_its_event_and_its_handler_and_nothing_of_a_message() {
    for (caller, expected) in [
        ("a", &["before", "call event", "handler", "after"][..]),
        ("stop", &["before"]),
        (
            "panic",
            &["before", "call event", "handler", "panicked: the handler broke", "error event"],
        ),
    ] {
        let log = Log::default();
        let test = TestBot::start(logging(&log)).await;
        test.user(caller).signal(call(false, false)).await;
        test.user(caller).expect_silence("1m").await;
        assert_eq!(log.lines(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn the_most_specific_handler_gets_it() {
    let triggers = [CallTrigger::Ringing, CallTrigger::Video, CallTrigger::Ended];
    let test = TestBot::start(triggers.into_iter().fold(eager(), answering)).await;
    let peer = test.user("a");
    for (video, ended, expected) in
        [(false, false, "Ringing"), (true, false, "Video"), (true, true, "Ended")]
    {
        peer.signal(call(video, ended)).await;
        peer.expect(expected).await;
    }
    peer.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_block_or_a_handoff_drops_it_wholly_with_a_count() {
    let log = Log::default();
    let test = TestBot::start(logging(&log)).await;
    test.bot().block(test.user("a").user()).await.unwrap();
    test.bot().handoff(&test.user("b").chat(), "").await.unwrap();
    test.user("a").signal(call(false, false)).await;
    test.user("b").signal(call(false, false)).await;
    test.advance("1m").await;
    assert!(log.lines().is_empty());
    assert_eq!([metric(&test, "reason=\"blocked\""), metric(&test, "reason=\"handoff\"")], [1, 1]);
}

#[tokio::test(start_paused = true)]
async fn it_does_not_wait_for_a_turn_and_is_answered_once_however_often_it_is_delivered() {
    let builder = answering(eager().on_message(slow_echo("1m")), CallTrigger::Voice);
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    let mut event = peer.event(call(false, false));
    event.id = "call-1".into();
    peer.say("slow").await;
    test.advance("1s").await;
    test.transport().admit(vec![event.clone()]).await.unwrap();
    assert_eq!(peer.expect("Voice").await.at, time("1s"));
    peer.expect("slow").await;
    test.advance("1s").await;
    test.crash().await;
    test.transport().admit(vec![event]).await.unwrap();
    peer.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn its_handler_speaks_the_language_that_holds_after_the_hooks() {
    let builder = (eager().translations("es", "no = Escribe").translations("pt", "no = Escreva"))
        .before_call(async |call, _| {
            call.reply(t("no")).await?;
            call.bot().profile(call.user().unwrap()).set("lang", "pt").await?;
            Ok(Next::Continue)
        })
        .on_call(CallTrigger::Ringing, async |call, _| Ok(call.reply(t("no")).await?));
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    let mut event = peer.event(call(false, false));
    event.sender.as_mut().unwrap().language = Some("es".into());
    test.transport().admit(vec![event]).await.unwrap();
    peer.expect("Escribe").await;
    peer.expect("Escreva").await;
}
