use std::{
    convert::Infallible,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use botmesh_admin::Admin;
use botmesh_core::{
    Attachment, Config, Ctx, ErrorClass, EventKind, MediaKind, Message, Part, TransportError,
};
use botmesh_testing::{MockTransport, TestBot};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn chats_are_paged_with_their_names_and_without_aliases() {
    let test = start().await;
    test.user("a").named("A customer").say("hi").await;
    let mut linked = test.user("b").event(EventKind::Message(Message::new("1", "hi")));
    linked.chat.aliases = vec!["b2".into(), "b3".into()];
    test.transport().admit(vec![linked]).await.unwrap();
    test.member("team", "a").say("hi").await;

    let first = get(&test, "chats?limit=2").await;
    assert_eq!(each(&first["chats"], "name"), json!(["A customer", null]));
    assert_eq!(each(&first["chats"], "user"), json!(["mock/bot/a", "mock/bot/b"]));
    let second =
        get(&test, &format!("chats?limit=2&after={}", first["next"].as_str().unwrap())).await;
    assert_eq!(each(&second["chats"], "chat"), json!(["mock/bot/team"]));
    assert_eq!((&second["chats"][0]["user"], &second["next"]), (&Value::Null, &Value::Null));
    assert_eq!(get(&test, "chats?transport=moc").await["chats"], json!([]));
    assert_eq!(get(&test, "transcript?chat=mock/bot/b2").await["chat"]["chat"], "mock/bot/b");
}

#[tokio::test(start_paused = true)]
async fn what_a_chat_had_before_it_was_merged_into_another_can_still_be_read() {
    let test = start().await;
    test.user("kept").say("one").await;
    test.advance("5s").await;
    test.user("other").attach(MediaKind::Image, "a picture", "two").await;
    test.advance("5s").await;
    test.user("other").say("three").await;
    test.advance("5s").await;
    let mut link = test.user("kept").event(EventKind::Message(Message::new("link", "four")));
    link.chat.aliases = vec!["other".into()];
    test.transport().admit(vec![link]).await.unwrap();

    let texts = |page: &Value| -> Value {
        page["groups"].as_array().unwrap().iter().map(|it| each(&it["rows"], "text")).collect()
    };
    let page = get(&test, "transcript?chat=mock/bot/other").await;
    assert_eq!(texts(&page), json!([["one", "re: one"], ["four"]]));
    assert_eq!(page["chat"]["merged"], json!(["mock/bot/other"]));

    let route = "merged-transcript?chat=mock/bot/other&limit=1";
    let newer = get(&test, route).await;
    assert_eq!(texts(&newer), json!([["three", "re: three"]]));
    let older = get(&test, &format!("{route}&before={}", newer["next"])).await;
    assert_eq!((texts(&older), &older["next"]), (json!([["two", "re: two"]]), &Value::Null));

    let file = ("GET", "/admin/api/file?chat=mock/bot/other&seq=1&merged=true");
    assert_eq!(
        request(&test, file, Some(&format!("Bearer {TOKEN}")), "").await.body(),
        b"a picture"
    );
    assert_eq!(call(&test, "GET", "merged-transcript?chat=mock/bot/kept", "").await.0, 404);
}

#[tokio::test(start_paused = true)]
async fn a_page_of_the_transcript_splits_no_turn_though_turns_overlap() {
    let test = start().await;
    for text in ["first", "slow", "meanwhile"] {
        test.user("a").say(text).await;
        test.advance("5s").await;
    }
    test.advance("1m").await;
    test.user("a").say("one").await;
    test.user("a").say("two").await;
    test.advance("5s").await;
    test.user("a").say("unread").await;

    let (mut pages, mut endings, mut before) = (Vec::new(), Vec::new(), String::new());
    loop {
        let page = get(&test, &format!("transcript?chat=mock/bot/a&limit=1{before}")).await;
        let groups = page["groups"].as_array().unwrap();
        pages.push(groups.iter().map(|group| each(&group["rows"], "text")).collect::<Value>());
        endings.extend(groups.iter().map(|group| group["turn"]["detail"].clone()));
        let Some(next) = page["next"].as_u64() else { break };
        before = format!("&before={next}");
    }
    let expected = json!([
        [["unread"]],
        [["one", "two", "re: one\ntwo"]],
        [["slow", "at last"], ["meanwhile", "re: meanwhile"]],
        [["first", "re: first"]],
    ]);
    assert_eq!(json!(pages), expected);
    assert_eq!(json!(endings), json!([null, "catch-all", "equals slow", "catch-all", "catch-all"]));
}

#[tokio::test(start_paused = true)]
async fn a_turn_retried_long_after_stands_where_it_answered() {
    static IS_MENDED: AtomicBool = AtomicBool::new(false);
    let builder = builder().config(Config::new().quiet_window("0s"));
    let builder = builder.when("order", async |ctx: Ctx| match IS_MENDED.swap(true, Relaxed) {
        false => Err("it broke".into()),
        true => Ok(ctx.reply("ordered").await?),
    });
    let test = TestBot::start(builder.plugin(Admin::new(TOKEN))).await;
    for text in ["order"].into_iter().chain(["hi"; 60]) {
        test.user("a").say(text).await;
        test.advance("5s").await;
    }
    let id = &get(&test, "dead-letters").await["letters"][0]["id"];
    post(&test, "dead-letters/retry", json!({ "id": id })).await;
    test.advance("5s").await;
    let page = get(&test, "transcript?chat=mock/bot/a&limit=2").await;
    assert_eq!(
        each(&each(&page["groups"], "turn"), "detail"),
        json!(["catch-all", "equals order"])
    );
    assert_eq!(each(&page["groups"][1]["rows"], "text"), json!(["ordered"]));
}

#[tokio::test(start_paused = true)]
async fn a_streamed_reply_is_one_row_however_long_it_took() {
    let builder = builder().when("stream", async |ctx: Ctx| {
        let words = stream::iter(0..150).then(async |_| {
            tokio::time::sleep(Duration::from_secs(1)).await;
            Ok::<_, Infallible>("word ")
        });
        ctx.stream(words).await.map(drop)
    });
    let config = Config::new().handler_timeout("10m");
    let builder = builder.config(config).plugin(Admin::new(TOKEN));
    let test = TestBot::start_on(MockTransport::new().with(|it| it.edit = true), builder).await;
    test.user("a").say("stream").await;
    test.advance("5m").await;
    assert!(test.transport().delivered().len() > 60);
    let page = get(&test, "transcript?chat=mock/bot/a&limit=1").await;
    let texts = each(&page["groups"][0]["rows"], "text");
    assert_eq!(texts.as_array().unwrap().len(), 2);
    assert_eq!(texts[1].as_str().unwrap().trim(), "word ".repeat(150).trim());
    assert_eq!((each(&page["groups"], "place"), &page["next"]), (json!([1]), &Value::Null));
}

#[tokio::test(start_paused = true)]
async fn a_reply_is_shown_as_queued_until_it_goes_out() {
    let test = start().await;
    test.user("a").say("hi").await;
    test.user("a").expect("re: hi").await;
    let wait = ErrorClass::SlowDown(Duration::from_mins(1));
    test.transport().answer_next(Err(TransportError::new(wait, "not now")));
    let reply = json!({ "chat": "mock/bot/a", "text": "Hello", "agent": "Support" });
    assert_eq!(post(&test, "send", reply).await["delivery"], "queued");
    assert_eq!(
        get(&test, "transcript?chat=mock/bot/a").await["queued"],
        json!([{ "from": "agent", "name": "Support", "kind": "text", "text": "Hello" }])
    );
    test.advance("2m").await;
    let page = get(&test, "transcript?chat=mock/bot/a").await;
    assert_eq!(
        [&page["queued"], &page["groups"][1]["rows"][0]["text"]],
        [&json!([]), &json!("Hello")]
    );
}

#[tokio::test(start_paused = true)]
async fn a_file_is_served_as_bytes_that_no_browser_runs() {
    let test = start().await;
    let mut file = Attachment::new(MediaKind::Document, "page");
    file.mime = Some("text/html".into());
    test.transport().add_file("page", "<script>");
    test.user("a").send(Message::default().with(Part::Attachment(file))).await;
    let route = ("GET", "/admin/api/file?chat=mock/bot/a&seq=1");
    let response = request(&test, route, Some(&format!("Bearer {TOKEN}")), "").await;
    assert_eq!(response.body(), b"<script>");
    assert_eq!(response.headers()["content-type"], "application/octet-stream");
    assert_eq!(response.headers()["x-content-type-options"], "nosniff");
}

#[tokio::test(start_paused = true)]
async fn the_rhythm_counts_turns_and_each_senders_gaps() {
    let test = start().await;
    let (a, b) = (test.member("team", "a"), test.member("team", "b"));
    for (peer, pause) in
        [(&a, "100ms"), (&b, "200ms"), (&a, "1200ms"), (&a, "2500ms"), (&a, "1m"), (&a, "1m")]
    {
        peer.say("hi @test_bot").await;
        test.advance(pause).await;
    }
    for pause in ["100ms", "5s", "1m"] {
        b.say("not for the bot").await;
        test.advance(pause).await;
    }
    let rhythm = &get(&test, "rhythm").await["transports"][0];
    assert_eq!([&rhythm["turns"], &rhythm["multi_message_turns"]], [4, 1]);
    assert_eq!(each(&rhythm["gaps"], "joined"), json!([1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
    assert_eq!(each(&rhythm["gaps"], "apart"), json!([0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]));
}

#[tokio::test(start_paused = true)]
async fn the_rhythms_sample_is_spread_over_the_chats() {
    let test = start().await;
    for number in 0..500 {
        test.user(&format!("a{number}")).say("hi").await;
        test.user(&format!("b{number}")).say("hi").await;
        test.user(&format!("b{number}")).say("there").await;
    }
    test.advance("1m").await;
    let rhythm = &get(&test, "rhythm").await["transports"][0];
    assert_eq!(
        [&rhythm["chats"], &rhythm["turns"], &rhythm["multi_message_turns"]],
        [500, 500, 250]
    );
    assert_eq!(rhythm["is_sample"], true);
}
