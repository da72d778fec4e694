use botmesh_core::{ErrorClass, Handler, prelude::*};
use botmesh_testing::{MockTransport, TestBot};
use futures_util::{Stream, StreamExt as _, stream};

use crate::support::*;

/// One chunk each 400 ms, the text being cut at each `|`. A chunk `!` is an error.
fn chunks(text: &str) -> impl Stream<Item = Result<String, &'static str>> + use<> {
    stream::iter(text.split('|').map(str::to_owned).collect::<Vec<_>>()).then(async |chunk| {
        sleep("400ms").await;
        if chunk == "!" { Err("the model failed") } else { Ok(chunk) }
    })
}

async fn streamer(ctx: Ctx) -> Outcome<String> {
    ctx.stream(chunks(ctx.text())).await
}

async fn answer(transport: MockTransport, builder: Builder, text: &str) -> TestBot {
    let test = TestBot::start_on(transport, builder).await;
    test.user("a").say(text).await;
    test
}

fn editing(handler: impl Handler) -> Builder {
    eager().on_message(handler)
}

/// Each message as the user now sees it.
fn screen(test: &TestBot) -> Vec<String> {
    let mut messages = Vec::<(String, String)>::new();
    for (n, part) in (1..).zip(test.transport().delivered()) {
        match &part.content {
            Content::Edit { target, text } => {
                messages.iter_mut().find(|(id, _)| **id == **target).unwrap().1 = text.plain.clone()
            }
            _ => messages.push((format!("out-{n}"), part.text().to_owned())),
        }
    }
    messages.into_iter().map(|(_, text)| text).collect()
}

fn timeline(test: &TestBot) -> Vec<(u128, String)> {
    let delivered = test.transport().delivered();
    delivered.iter().map(|it| (it.at.as_millis(), it.text().to_owned())).collect()
}

#[tokio::test(start_paused = true)]
async fn one_message_grows_by_whole_words_at_most_once_an_interval() {
    let text = "one |two |thr|ee |four |fi|ve |six";
    let test = answer(MockTransport::new(), editing(streamer), text).await;
    test.advance("1m").await;
    let expected =
        [(1400, "one two"), (2600, "one two three four"), (3200, "one two three four five six")];
    assert_eq!(timeline(&test), expected.map(|(at, text)| (at, text.to_owned())));
    assert_eq!(screen(&test), ["one two three four five six"]);
}

#[tokio::test(start_paused = true)]
async fn history_has_it_once_as_it_ended() {
    let recall = async |ctx: Ctx| {
        let history = ctx.history(2).await;
        Ok(ctx
            .reply(history.iter().map(|it| it.text().len().to_string() + " ").collect::<String>())
            .await?)
    };
    // More edits than the first page of history has rows.
    let text = "ab |".repeat(99) + "end";
    let test = answer(MockTransport::new(), editing(streamer).when("recall", recall), &text).await;
    test.advance("1m").await;
    assert!(test.transport().delivered().len() > 30);
    test.crash().await;
    test.user("a").say("recall").await;
    test.advance("1s").await;
    assert_eq!(screen(&test)[1].trim(), "399 300");
}

#[tokio::test(start_paused = true)]
async fn without_editing_each_paragraph_goes_once_it_is_finished() {
    let handler = async |ctx: Ctx| ctx.stream_markdown(chunks(ctx.text())).await;
    let transport = MockTransport::new().with(|it| it.edit = false);
    let text = "**one**\n|\n```\na\n|\nb\n|||||```\n\ntwo||||";
    let test = answer(transport, editing(handler), text).await;
    test.advance("1m").await;
    assert_eq!(screen(&test), ["one", "a\n\nb", "two"]);
    assert_eq!(timeline(&test)[0].0, 1400);
}

#[tokio::test(start_paused = true)]
async fn a_long_one_goes_on_in_further_messages_whatever_holds_up_an_edit() {
    let words: Vec<_> = (0..60).map(|n| format!("w{n}")).collect();
    let troubles =
        [ErrorClass::SlowDown(time("1m")), ErrorClass::Permanent(botmesh_core::Refusal::Invalid)];
    for (trouble, from) in
        [(None, "0s"), (Some(0), "0s"), (Some(0), "2s"), (Some(0), "7s"), (Some(1), "2s")]
    {
        let transport = MockTransport::new().with(|it| it.text = 60);
        let test = answer(transport, editing(streamer), &words.join(" |")).await;
        test.advance(from).await;
        trouble.inspect(|it| test.transport().answer_next(failure(troubles[*it])));
        test.advance("5m").await;
        let screen = screen(&test);
        assert_eq!(
            screen.join(" ").split_whitespace().collect::<Vec<_>>(),
            words,
            "{trouble:?} {screen:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn what_came_before_an_error_is_sent_and_the_turn_fails() {
    for (text, expected) in [("one |tw|!|never", "one tw"), ("!", APOLOGY)] {
        let test = answer(MockTransport::new(), editing(streamer), text).await;
        test.advance("1m").await;
        assert_eq!(screen(&test), [expected]);
        assert_eq!(test.bot().dead_letters(None, 9).await.unwrap()[0].reason, "the model failed");
    }
}

#[tokio::test(start_paused = true)]
async fn a_send_hook_sees_the_whole_text_once_before_any_is_out() {
    let builder = editing(streamer).before_send(async |_, content| {
        Ok(Some(format!("[{}]", content.text().unwrap().plain).into()))
    });
    let test = answer(MockTransport::new(), builder, "one\n\n|two ||||three").await;
    test.advance("1m").await;
    assert_eq!(timeline(&test), [(2400, "[one\n\ntwo three]".to_owned())]);
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_the_same_message_shows_the_new_text() {
    let runs = Log::default();
    let handler = async move |ctx: Ctx| {
        runs.push("");
        let text = if runs.lines().len() == 1 { "first |try |||||||" } else { "second" };
        ctx.stream(chunks(text)).await
    };
    let test = answer(MockTransport::new(), editing(handler), "hi").await;
    test.advance("2s").await;
    assert_eq!(screen(&test), ["first try"]);
    test.crash().await;
    test.advance("1m").await;
    assert_eq!(screen(&test), ["second"]);
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_paragraphs_that_went_out_are_not_repeated() {
    let transport = MockTransport::new().with(|it| it.edit = false);
    let runs = Log::default();
    // The second time it all comes at once.
    let handler = async move |ctx: Ctx| {
        runs.push("");
        let pause = if runs.lines().len() == 1 { "|||||" } else { "" };
        ctx.stream(chunks(&format!("one\n\n{pause}two\n\n{pause}three"))).await
    };
    let test = answer(transport, editing(handler), "hi").await;
    test.advance("2s").await;
    assert_eq!(screen(&test), ["one"]);
    test.crash().await;
    test.advance("1m").await;
    assert_eq!(screen(&test).join("\n\n"), "one\n\ntwo\n\nthree");
}

#[tokio::test(start_paused = true)]
async fn one_that_had_ended_is_not_read_again() {
    let reads = Log::default();
    let noted = reads.clone();
    let handler = async move |ctx: Ctx| {
        let text = ctx.stream(chunks("whole").inspect(|_| noted.push("read"))).await?;
        sleep("10s").await;
        Ok(ctx.reply(format!("{text}!")).await?)
    };
    let test = answer(MockTransport::new(), editing(handler), "hi").await;
    test.advance("5s").await;
    test.crash().await;
    test.advance("1m").await;
    assert_eq!((screen(&test), reads.lines().len()), (vec!["whole".into(), "whole!".into()], 1));
}

#[tokio::test(start_paused = true)]
async fn a_handoff_stops_it() {
    let test = answer(MockTransport::new(), editing(streamer), "one |two ||||three ||||four").await;
    test.advance("1500ms").await;
    test.bot().handoff(&test.user("a").chat(), "").await.unwrap();
    test.advance("1m").await;
    assert_eq!(screen(&test), ["one two"]);
}
