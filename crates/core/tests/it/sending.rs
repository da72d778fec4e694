use botmesh_core::{Author, Said, SendError, prelude::*};
use botmesh_spi::{Rate, Style};
use botmesh_testing::{MockTransport, Shown, TestBot};

use crate::support::*;

fn times(test: &TestBot) -> Vec<u128> {
    test.transport().delivered().iter().map(|it| it.at.as_millis()).collect()
}

#[tokio::test(start_paused = true)]
async fn long_markdown_is_split_with_its_styles_and_the_hook_sees_it_whole_and_once() {
    let log = Log::default();
    let (before, after) = (log.clone(), log.clone());
    let bot = bot()
        .before_send(async move |_, content| {
            before.push(&content.text().unwrap().plain);
            Ok(Some(content))
        })
        .after_send(async move |_, id| {
            after.push(id.as_str());
            Ok(())
        });
    let test = TestBot::start_on(MockTransport::new().with(|it| it.text = 8), bot).await;
    let user = test.user("a");
    let draft = Draft::new(Markdown::new("a **bold word**")).quoting("m");
    assert_eq!(
        test.bot().send(&user.chat(), draft).await.unwrap(),
        Delivery::Sent(vec!["out-1".into(), "out-2".into()])
    );
    for (text, bold, quote) in [("a bold ", 2..7, Some("m".into())), ("word", 0..4, None)] {
        let part = user.expect(text).await;
        let span = &part.content.text().unwrap().spans[0];
        assert_eq!((&span.range, &span.style, part.quote), (&bold, &Style::Bold, quote));
    }
    assert_eq!(log.settled().await, ["a bold word", "out-1", "out-2"]);
}

#[tokio::test(start_paused = true)]
async fn a_send_hook_can_rewrite_stop_or_fail() {
    let bot = bot().before_send(async |_, content| match content.text().unwrap().plain.as_str() {
        "secret" => Ok(None),
        "boom" => panic!("boom"),
        text => Ok(Some(text.to_uppercase().into())),
    });
    let test = TestBot::start(bot).await;
    let (bot, user) = (test.bot(), test.user("a"));
    assert_eq!(bot.send(&user.chat(), "secret").await.unwrap(), Delivery::Stopped);
    assert!(matches!(bot.send(&user.chat(), "boom").await, Err(SendError::Hook(_))));
    bot.send(&user.chat(), "hi").await.unwrap();
    user.expect("HI").await;
}

#[tokio::test(start_paused = true)]
async fn an_answer_to_a_numbered_menu_arrives_as_the_tap_in_the_next_turn_only() {
    let menu = async |ctx: Ctx| {
        Ok(ctx.reply(Buttons::new("Pick").button("r", "Red").button("b", "Bleu ciel")).await?)
    };
    let tapped = async |ctx: Ctx| Ok(ctx.reply(format!("tapped {}", ctx.tap().unwrap())).await?);
    let bot = eager().command("menu", menu).when(MessageKind::Tap, tapped).on_message(echo);
    let test = TestBot::start_on(MockTransport::new().with(|it| it.buttons.clear()), bot).await;
    let user = test.user("a");
    for (answer, reply) in [
        ("2", "tapped b"),
        (" 1. ", "tapped r"),
        ("BLEU  ciel", "tapped b"),
        ("3", "3"),
        ("0", "0"),
        ("red please", "red please"),
    ] {
        user.say("/menu").await;
        user.expect("Pick\n\n1. Red\n2. Bleu ciel").await;
        test.advance("1ms").await;
        test.crash().await;
        user.say(answer).await;
        user.expect(reply).await;
        user.say("1").await;
        user.expect("1").await;
    }

    let (asker, bystander) = (test.member("g", "a"), test.member("g", "b"));
    asker.say("/menu").await;
    asker.reply().await;
    bystander.say("2").await;
    asker.say("1").await;
    asker.expect("tapped r").await;
    // Once they have moved on, by talking or by letting time pass, it is only chatter.
    for pause in ["0s", "11m"] {
        asker.say("/menu").await;
        asker.reply().await;
        test.advance(pause).await;
        if pause == "0s" {
            asker.say("lunch?").await;
        }
        asker.say("red").await;
        asker.expect_silence("1s").await;
    }

    test.transport().answer_next(failure(botmesh_core::ErrorClass::SlowDown(time("20s"))));
    user.say("/menu").await;
    test.advance("16s").await;
    user.say("1").await;
    user.expect("Pick\n\n1. Red\n2. Bleu ciel").await;
    user.expect("1").await;
    user.say("1").await;
    user.expect("tapped r").await;
}

#[tokio::test(start_paused = true)]
async fn a_send_whose_future_is_dropped_still_goes_and_one_from_outside_follows_a_reply() {
    let bot = eager()
        .before_send(async |_, content| {
            if content == "slow".into() {
                sleep("1s").await;
            }
            Ok(Some(content))
        })
        .on_message(async |ctx: Ctx| {
            ctx.reply("one").await?;
            let outside = ctx.bot().send(ctx.chat(), "two").await?;
            ctx.reply(format!("{outside:?}")).await?;
            Ok(tokio::time::timeout(time("1ms"), ctx.reply("slow")).await.is_ok())
        });
    let user = TestBot::start(bot).await.user("a");
    user.say("x").await;
    for text in ["one", "two", "Sent([\"out-2\"])", "slow"] {
        user.expect(text).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_file_is_read_when_it_is_queued_and_its_bytes_outlive_a_restart() {
    let test = TestBot::start(bot()).await;
    let (user, folder) = (test.user("a"), tempfile::tempdir().unwrap());
    let path = folder.path().join("invoice.pdf");
    let send =
        || async { test.bot().send(&user.chat(), Media::document(Source::path(&path))).await };
    assert!(send().await.unwrap_err().to_string().contains("invoice.pdf"));
    std::fs::write(&path, vec![0; (1 << 20) + 1]).unwrap();
    assert!(matches!(send().await, Err(SendError::TooLarge(_))));

    std::fs::write(&path, "%PDF").unwrap();
    test.transport().answer_next(failure(botmesh_core::ErrorClass::SlowDown(time("1m"))));
    assert_eq!(send().await.unwrap(), Delivery::Queued);
    folder.close().unwrap();
    test.crash().await;
    assert_eq!(
        user.reply().await.content,
        Media::document(Source::bytes("%PDF")).file_name("invoice.pdf").into()
    );
}

#[tokio::test(start_paused = true)]
async fn a_send_from_outside_takes_an_author_and_an_idempotency_key() {
    let test = TestBot::start(bot()).await;
    let user = test.user("a");
    let draft = Draft::new("On its way").by_agent("support").idempotency_key("shipped-1");
    assert!(test.bot().send(&user.chat(), draft.clone()).await.unwrap().id().is_some());
    test.crash().await;
    assert_eq!(test.bot().send(&user.chat(), draft).await.unwrap(), Delivery::Duplicate);
    let transcript = test.bot().transcript(&user.chat(), None, 10).await.unwrap();
    let [entry] = &transcript[..] else { panic!() };
    assert!(
        matches!(&entry.said, Said::Bot(sent) if sent.author == Author::Agent("support".into()))
    );

    let elsewhere = test.bot().send(&"telegram/1/2".parse().unwrap(), "x").await;
    assert_eq!(elsewhere.unwrap_err().to_string(), "no transport serves the chat telegram/1/2");
}

fn rated() -> MockTransport {
    MockTransport::new().with(|it| {
        it.text = 1;
        it.rates.account = Some(Rate::new(time("100ms"), 1));
        it.rates.direct = Some(Rate::new(time("1s"), 2));
        it.rates.group = Some(Rate::new(time("3s"), 1));
    })
}

#[tokio::test(start_paused = true)]
async fn sends_keep_under_the_rates_of_the_chat_and_of_the_account() {
    let test = TestBot::start_on(rated(), eager().on_message(echo)).await;
    test.user("a").say("abcd").await;
    test.advance("10s").await;
    assert_eq!(times(&test), [0, 100, 1000, 2000]);

    let test = TestBot::start_on(
        rated(),
        bot().config(Config::new().quiet_window("0s").pacing(false)).on_message(echo),
    )
    .await;
    test.user("a").say("abcd").await;
    test.advance("10s").await;
    assert_eq!(times(&test), [0; 4]);
}

#[tokio::test(start_paused = true)]
async fn the_threads_of_a_group_share_its_rate() {
    let test = TestBot::start_on(rated(), bot().command("go", says("x"))).await;
    for chat in ["g#1", "g#2", "g"] {
        test.member(chat, "a").say("/go").await;
    }
    test.advance("10s").await;
    assert_eq!(times(&test), [0, 3000, 6000]);
}

#[tokio::test(start_paused = true)]
async fn a_reply_goes_ahead_of_bulk_sends() {
    let test = TestBot::start_on(rated(), eager().on_message(echo)).await;
    for id in 0..50 {
        let (bot, chat) = (test.bot().clone(), test.user(&id.to_string()).chat());
        tokio::spawn(async move { bot.send(&chat, Draft::new("b").bulk()).await });
    }
    test.advance("250ms").await;
    test.user("a").say("r").await;
    assert_eq!(test.user("a").expect("r").await.at, time("400ms"));
    // One that waits behind a bulk send in its own chat takes that along.
    test.user("49").say("r").await;
    test.user("49").expect("b").await;
    assert!(test.user("49").expect("r").await.at < time("1s"));
    test.advance("10s").await;
    assert_eq!(times(&test), (0..=51).map(|n| n * 100).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn typing_shows_while_a_handler_is_slow_and_only_then() {
    let bot = eager().when("quick", slow_echo("499ms")).on_message(slow_echo("9s"));
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    user.say("quick").await;
    test.advance("1s").await;
    user.say("slow").await;
    test.advance("1m").await;
    let typing = ["1500ms", "5500ms", "9500ms"].map(|at| (time(at), Shown::Typing));
    assert_eq!(
        test.transport().shown(),
        [&typing[..], &[(time("10s"), Shown::TypingStopped)]].concat()
    );
}

#[tokio::test(start_paused = true)]
async fn human_pacing_waits_by_length_within_its_bounds() {
    let config = Config::new().quiet_window("0s").human_delay_min("500ms").human_delay_max("3s");
    let test = TestBot::start(bot().config(config).on_message(echo)).await;
    for length in [1, 25, 500] {
        test.user(&length.to_string()).say(&"x".repeat(length)).await;
    }
    test.advance("10s").await;
    assert_eq!(times(&test), [500, 1000, 3000]);
}

#[tokio::test(start_paused = true)]
async fn audio_and_video_have_a_rate_of_their_own() {
    use botmesh_spi::{Media, MediaKind, Rate, Source};

    let transport =
        MockTransport::new().with(|it| it.rates.recordings = Some(Rate::new(time("1s"), 1)));
    let test = TestBot::start_on(transport, bot()).await;
    let kinds = [MediaKind::Video, MediaKind::Voice, MediaKind::Audio, MediaKind::Image];
    let send = async |kind| {
        let (peer, source) =
            (test.user(&format!("{kind:?}")), Source::url("https://example.com/a"));
        test.bot().send(&peer.chat(), Media::new(kind, source)).await.unwrap();
        peer.reply().await.at.as_secs()
    };
    let mut times = futures_util::future::join_all(kinds.map(send)).await;
    times[..3].sort_unstable();
    assert_eq!(times, [0, 1, 2, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_handler_can_send_each_kind_of_content() {
    use botmesh_core::{Card, Contact, List, Location, MediaKind, Poll, Template};
    use botmesh_spi::MediaLimits;

    let media = [
        MediaKind::Image,
        MediaKind::Video,
        MediaKind::Audio,
        MediaKind::Voice,
        MediaKind::Document,
        MediaKind::Sticker,
    ];
    let mut contents = vec![
        Content::from("**plain** by _default_"),
        Location::new(1.0, 2.0).into(),
        Contact::new("Desk", "+15550100").into(),
        Poll::new("Tea?", ["Yes", "No"]).into(),
        Buttons::new("Pick").button("r", "Red").into(),
        List::new("Pick", "Open").row("r", "Red", "Warm").into(),
        Card::new("Lamp", "Bright").into(),
        Template::new("update", "en").into(),
        Content::Native(serde_json::json!({ "own": 1 })),
    ];
    contents.extend(media.map(|kind| Content::from(Media::new(kind, Source::bytes("bytes")))));
    let transport = MockTransport::new().with(|it| {
        (it.template, it.native, it.card) = (true, true, it.list);
        it.media = media.map(|kind| MediaLimits::new(kind, 100, 100)).into();
    });
    let all = contents.clone();
    let bot = eager().on_message(async move |ctx: Ctx| {
        for content in all {
            ctx.reply(content).await?;
        }
        Ok(())
    });
    let user = TestBot::start_on(transport, bot).await.user("a");
    user.say("x").await;
    for content in contents {
        assert_eq!(user.reply().await.content, content);
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_or_a_poll_that_became_a_menu_takes_a_number_as_its_tap() {
    use botmesh_core::{List, Poll};

    let list = List::new("Pick", "Open").row("r", "Red", "").row("b", "Blue", "");
    for content in [Content::from(list), Poll::new("Pick", ["Red", "Blue"]).into()] {
        let plain = MockTransport::new()
            .with(|it| (it.buttons, it.list, it.poll) = (Vec::new(), None, None));
        let test = TestBot::start_on(plain, bot().when(MessageKind::Tap, echo)).await;
        let user = test.user("a");
        test.bot().send(&user.chat(), content).await.unwrap();
        user.expect("Pick\n\n1. Red\n2. Blue").await;
        user.say("2").await;
        user.expect("Blue").await;
    }
}
