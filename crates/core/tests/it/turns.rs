use botmesh_core::{
    Attachment, Ending, EventKind, MediaKind, Message, Part, Status, Timestamp, prelude::*,
};
use botmesh_testing::TestBot;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn each_message_moves_the_deadline_and_the_burst_gets_one_reply() {
    let test = TestBot::start(bot().on_message(echo)).await;
    let user = test.user("a");
    for text in ["hi i need to cancel", "order 48812", "actually only the lamp"] {
        user.say(text).await;
        user.expect_silence("1999ms").await;
    }
    let reply = user.expect("hi i need to cancel\norder 48812\nactually only the lamp").await;
    assert_eq!(reply.at, time("5998ms"));
    user.expect_silence("1m").await;
    assert_eq!((metric(&test, "botmesh_turns"), metric(&test, "multi_message")), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn messages_that_land_mid_plan_give_one_turn_and_one_reply() {
    let (log, hooks) = (Log::default(), Log::default());
    let (before, after) = (hooks.clone(), hooks.clone());
    let bot = log
        .listen(bot(), |event| matches!(event, Event::Turn { .. }).then(|| "turn".into()))
        .before(async move |ctx| {
            before.push(format!("before {}", ctx.messages().len()));
            ctx.chat_state().set(&format!("saw {}", ctx.messages().len()), &true)?;
            Ok(Next::Continue)
        })
        .after(async move |_| {
            after.push("after");
            Ok(())
        })
        .command("state", async |ctx: Ctx| {
            let state = ctx.chat_state();
            let saw = (state.get::<bool>("saw 2").await?, state.get::<bool>("saw 3").await?);
            Ok(ctx.reply(format!("{saw:?}")).await?)
        })
        .on_message(slow_echo("1500ms"));
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    for (text, pause) in [("one", "3s"), ("two", "2001ms"), ("three", "0s")] {
        user.say(text).await;
        test.advance(pause).await;
    }
    assert_eq!(user.expect("one\ntwo\nthree").await.at, time("8501ms"));
    user.expect_silence("1m").await;

    assert_eq!(hooks.lines(), ["before 1", "before 2", "before 3", "after"]);
    assert_eq!(log.lines(), ["turn"]);
    let [turn] = &test.bot().turns(&user.chat(), None, 10).await.unwrap()[..] else { panic!() };
    assert_eq!((turn.messages.len(), turn.attempts), (3, 3));
    assert_eq!(turn.ending, Ending::Consumed("catch-all".into()));
    let transcript = test.bot().transcript(&user.chat(), None, 10).await.unwrap();
    assert_eq!(
        transcript.iter().map(|entry| entry.turn).collect::<Vec<_>>(),
        [Some(turn.number); 4]
    );
    user.say("/state").await;
    user.expect("(None, Some(true))").await;
}

#[tokio::test(start_paused = true)]
async fn a_plan_is_dropped_the_moment_newer_input_is_stored() {
    let (dropped, mut was_dropped) = tokio::sync::mpsc::channel::<()>(1);
    let dropped = std::sync::Arc::new(parking_lot::Mutex::new(Some(dropped)));
    let forever = plan(async move |_: Turn| {
        let _held = dropped.lock().take();
        std::future::pending::<Outcome>().await
    });
    let test = TestBot::start(bot().on_message(forever.act(async |_, ()| Ok(())))).await;
    test.user("a").say("one").await;
    test.advance("3s").await;
    test.user("a").say("two").await;
    assert_eq!(was_dropped.recv().await, None);
    assert_eq!(test.transport().elapsed(), time("3s"));
}

#[tokio::test(start_paused = true)]
async fn the_check_for_newer_input_is_atomic_with_the_seal() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    user.say("one").await;
    test.advance("2950ms").await;
    // This is still being written when the plan returns.
    disk.faults.lock().latency = time("100ms");
    user.say("two").await;
    user.expect("one\ntwo").await;
}

#[tokio::test(start_paused = true)]
async fn a_turn_gives_way_twice_at_most() {
    let test = TestBot::start(bot().on_message(slow_echo("1500ms"))).await;
    let user = test.user("a");
    for text in ["1", "2", "3", "4"] {
        user.say(text).await;
        test.advance("3s").await;
    }
    user.expect("1\n2\n3").await;
    user.expect("4").await;
    assert_eq!(metric(&test, "give_ways"), 2);
}

#[tokio::test(start_paused = true)]
async fn a_plain_handler_is_never_abandoned_and_later_messages_make_one_later_turn() {
    let slow = async |ctx: Ctx| {
        sleep("30s").await;
        echo(ctx).await
    };
    let test = TestBot::start(bot().on_message(slow)).await;
    let user = test.user("a");
    for text in ["1", "2", "3"] {
        user.say(text).await;
        test.advance("12s").await;
    }
    user.expect("1").await;
    user.expect("2\n3").await;
}

#[tokio::test(start_paused = true)]
async fn a_sender_who_never_stops_is_cut_off_and_that_turn_does_not_give_way() {
    let test = TestBot::start(bot().on_message(slow_echo("2s"))).await;
    let user = test.user("a");
    for n in 0..10 {
        user.say(&n.to_string()).await;
        test.advance("1500ms").await;
    }
    assert_eq!(user.expect("0\n1\n2\n3\n4\n5\n6").await.at, time("12s"));
    user.expect("7\n8\n9").await;
}

#[tokio::test(start_paused = true)]
async fn a_hundred_messages_close_a_turn_at_once() {
    let count = async |ctx: Ctx| Ok(ctx.reply(ctx.messages().len().to_string()).await?);
    let test = TestBot::start(bot().on_message(count)).await;
    let user = test.user("a");
    for _ in 0..101 {
        user.say("x").await;
    }
    assert_eq!(user.expect("100").await.at, time("0s"));
    assert_eq!(user.expect("1").await.at, time("2s"));
}

#[tokio::test(start_paused = true)]
async fn a_transport_can_have_its_own_window_even_one_longer_than_the_usual_cap() {
    let config = Config::new().transport_quiet_window("mock", "30s");
    let test = TestBot::start(bot().config(config).on_message(echo)).await;
    test.user("a").say("x").await;
    assert_eq!(test.user("a").expect("x").await.at, time("30s"));
}

#[tokio::test(start_paused = true)]
async fn typing_holds_the_turn_open_and_stopping_closes_it() {
    let test = TestBot::start(bot().on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    user.signal(EventKind::TypingStopped).await;
    user.say("one").await;
    test.advance("1500ms").await;
    user.signal(EventKind::Typing).await;
    test.advance("2500ms").await;
    // The plan began at 3.5 s, and typing is not new input.
    user.signal(EventKind::Typing).await;
    assert_eq!(user.expect("one").await.at, time("4500ms"));

    user.say("two").await;
    test.advance("100ms").await;
    user.signal(EventKind::TypingStopped).await;
    assert_eq!(user.expect("two").await.at, time("5600ms"));
}

#[tokio::test(start_paused = true)]
async fn with_no_window_every_message_is_a_turn_and_nothing_gives_way() {
    let test = TestBot::start(eager().on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    for text in ["1", "2", "3"] {
        user.say(text).await;
    }
    for text in ["1", "2", "3"] {
        assert_eq!(user.expect(text).await.at, time(&format!("{text}s")));
    }
}

#[tokio::test(start_paused = true)]
async fn commands_and_taps_close_the_turn_before_them_and_do_not_drop_a_plan() {
    let bot = bot().command("ping", says("pong")).when(Trigger::tap("ok"), says("tapped"));
    let test = TestBot::start(bot.on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    user.say("a").await;
    user.say("b").await;
    user.tap("ok").await;
    user.say("c").await;
    assert_eq!(user.expect("a\nb").await.at, time("1s"));
    user.expect("tapped").await;

    test.advance("1500ms").await;
    user.say("/ping").await;
    user.say("d").await;
    assert_eq!(user.expect("c").await.at, time("3s"));
    user.expect("pong").await;
    user.expect("d").await;
}

#[tokio::test(start_paused = true)]
async fn text_that_only_looks_like_a_command_is_a_fragment_and_an_event() {
    let log = Log::default();
    let bot = log.listen(bot(), |event| match event {
        Event::UnknownCommand { message, .. } => Some(message.text),
        _ => None,
    });
    let test = TestBot::start(bot.on_message(echo)).await;
    let user = test.user("a");
    user.say("/unknown").await;
    user.say("/usr/bin").await;
    user.expect("/unknown\n/usr/bin").await;
    assert_eq!(log.lines(), ["/unknown"]);
}

#[tokio::test(start_paused = true)]
async fn platform_timestamps_sort_a_turn_and_every_attachment_is_reachable() {
    let describe = async |ctx: Ctx| {
        Ok(ctx.reply(format!("{} +{}", ctx.text(), ctx.attachments().count())).await?)
    };
    let test = TestBot::start(bot().on_message(describe)).await;
    let user = test.user("a");
    for (text, sent_at) in [("second", 20), ("", 20), ("third", 20), ("first", 10)] {
        let mut message =
            Message::new("", text).with(Part::Attachment(Attachment::new(MediaKind::Image, "f")));
        message.sent_at = Some(Timestamp::from_secs(sent_at));
        user.send(message).await;
    }
    user.expect("first\nsecond\nthird +4").await;
}

#[tokio::test(start_paused = true)]
async fn participants_have_their_own_windows_and_a_chat_runs_one_turn_at_a_time() {
    let config = Config::new().group_mode(GroupMode::All);
    let test = TestBot::start(bot().config(config).on_message(slow_echo("1s"))).await;
    let [a, b, c] = ["a", "b", "c"].map(|id| test.member("g", id));
    a.say("a1").await;
    b.say("b").await;
    test.advance("100ms").await;
    c.say("c").await;
    test.advance("1800ms").await;
    a.say("a2").await;
    for (text, at) in [("b", "3s"), ("c", "4s"), ("a1\na2", "5s")] {
        assert_eq!(a.expect(text).await.at, time(at));
    }
}

#[tokio::test(start_paused = true)]
async fn chats_do_not_wait_for_each_other_up_to_the_limit_on_running_turns() {
    let config = Config::new().quiet_window("0s").max_running_turns(2);
    let test = TestBot::start(bot().config(config).on_message(slow_echo("10s"))).await;
    for id in ["a", "b", "c"] {
        test.user(id).say("x").await;
    }
    for (id, at) in [("a", "10s"), ("b", "10s"), ("c", "20s")] {
        assert_eq!(test.user(id).expect("x").await.at, time(at));
    }
}

#[tokio::test(start_paused = true)]
async fn cancel_drops_the_running_plan_and_what_was_unread() {
    let test =
        TestBot::start(bot().command("cancel", says("Cancelled.")).on_message(slow_echo("5s")))
            .await;
    let user = test.user("a");
    user.say("one").await;
    // Not even a turn that can no longer give way survives it.
    user.tap("x").await;
    test.advance("1s").await;
    user.say("/CANCEL").await;
    assert_eq!(user.expect("Cancelled.").await.at, time("1s"));
    user.expect_silence("1m").await;
    assert_eq!(
        statuses(&test, &user).await,
        [Status::Cancelled, Status::Cancelled, Status::Taken, Status::Sent]
    );
}

#[tokio::test(start_paused = true)]
async fn cancel_touches_neither_a_sealed_turn_nor_another_sender() {
    let slow = async |ctx: Ctx| {
        sleep("5s").await;
        echo(ctx).await
    };
    let bot = bot().config(Config::new().group_mode(GroupMode::All)).on_message(slow);
    let test =
        TestBot::start(bot.command(Command::new("stop").interrupting(true), says("Stopped.")))
            .await;
    let (a, b) = (test.member("g", "a"), test.member("g", "b"));
    a.say("sealed").await;
    test.advance("3s").await;
    b.say("other").await;
    a.say("/stop").await;
    for text in ["sealed", "Stopped.", "other"] {
        a.expect(text).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_hooks_effect_seals_the_turn_unless_newer_input_came_first() {
    let hook = async |ctx: Ctx| {
        sleep("1s").await;
        ctx.reply(format!("on {}", ctx.messages().len())).await?;
        Ok(Next::Continue)
    };
    let test = TestBot::start(bot().before(hook).on_message(slow_echo("5s"))).await;
    let user = test.user("a");
    user.say("one").await;
    test.advance("2500ms").await;
    user.say("two").await;
    user.expect("on 2").await;
    user.say("three").await;
    for text in ["one\ntwo", "on 1", "three"] {
        user.expect(text).await;
    }
}

#[tokio::test(start_paused = true)]
async fn messages_at_zero_three_and_five_seconds_are_one_turn_of_three_rows_and_one_reply() {
    let test = TestBot::start(bot().on_message(slow_echo("1500ms"))).await;
    let user = test.user("a");
    for (text, pause) in [("one", "3s"), ("two", "2s"), ("three", "1m")] {
        user.say(text).await;
        test.advance(pause).await;
    }
    assert_eq!(user.expect("one\ntwo\nthree").await.at, time("8500ms"));
    assert_eq!(endings(&test, &user).await.len(), 1);
    let expected = [Status::Taken, Status::Taken, Status::Taken, Status::Sent];
    assert_eq!(statuses(&test, &user).await, expected);
}

#[tokio::test(start_paused = true)]
async fn the_platforms_timestamps_decide_neither_the_deadline_nor_which_turn_has_a_message() {
    for (window, replies) in [("2s", &["past\nfuture"][..]), ("0s", &["future", "past"])] {
        let config = Config::new().quiet_window(window);
        let test = TestBot::start(bot().config(config).on_message(slow_echo("1s"))).await;
        let user = test.user("a");
        let dated = [("future", test.bot().now() + time("1d")), ("past", Timestamp::from_secs(1))];
        let events = dated.map(|(text, sent_at)| {
            let mut message = Message::new(text, text);
            message.sent_at = Some(sent_at);
            user.event(EventKind::Message(message))
        });
        test.transport().admit(events.into()).await.unwrap();
        for (nth, reply) in (1..).zip(replies) {
            assert_eq!(user.expect(reply).await.at, time(window) + time("1s") * nth);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_sender_who_types_without_end_is_cut_off_too() {
    let test = TestBot::start(bot().on_message(echo)).await;
    let user = test.user("a");
    user.say("one").await;
    for _ in 0..15 {
        test.advance("1s").await;
        user.start_typing().await;
    }
    assert_eq!(user.expect("one").await.at, time("10s"));
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_is_full_does_not_give_way() {
    let config = Config::new().max_turn_messages(2);
    let test = TestBot::start(bot().config(config).on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    user.say("1").await;
    user.say("2").await;
    test.advance("500ms").await;
    user.say("3").await;
    assert_eq!(user.expect("1\n2").await.at, time("1s"));
    assert_eq!(metric(&test, "give_ways"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_form_reply_closes_the_turn_before_it_and_skips_the_window() {
    let bot = bot().when(MessageKind::Form, says("form")).on_message(echo);
    let user = TestBot::start(bot).await.user("a");
    user.say("before").await;
    user.send(Message::default().with(Part::Form(Default::default()))).await;
    user.say("after").await;
    for (text, at) in [("before", "0s"), ("form", "0s"), ("after", "2s")] {
        assert_eq!(user.expect(text).await.at, time(at));
    }
}

#[tokio::test(start_paused = true)]
async fn a_plan_reads_the_profile_the_chats_state_and_the_applications() {
    let read = plan(async |turn: Turn<u32>| {
        let name = turn.profile().get::<String>("name").await?;
        let topic = turn.chat_state().get::<String>("topic").await?;
        Ok(format!("{name:?} {topic:?} {}", turn.state()))
    });
    let bot = bot().command("set", async |ctx: Ctx| {
        ctx.profile().set("name", "A")?;
        Ok(ctx.chat_state().set("topic", "lamps")?)
    });
    let bot = bot.state(7_u32).on_message(read.act(async |ctx, it| Ok(ctx.reply(it).await?)));
    let user = TestBot::start(bot).await.user("a");
    user.say("/set").await;
    user.say("x").await;
    user.expect(r#"Some("A") Some("lamps") 7"#).await;
}

#[tokio::test(start_paused = true)]
async fn an_act_is_neither_abandoned_nor_run_again_for_newer_input() {
    let log = Log::default();
    let acts = log.clone();
    let read = plan(async |turn: Turn| Ok(turn.text().to_owned()));
    let slow = read.act(async move |ctx, text: String| {
        acts.push(&text);
        sleep("5s").await;
        Ok(ctx.reply(text).await?)
    });
    let test = TestBot::start(bot().on_message(slow)).await;
    let user = test.user("a");
    user.say("one").await;
    test.advance("3s").await;
    user.say("two").await;
    user.expect("one").await;
    user.expect("two").await;
    assert_eq!(log.lines(), ["one", "two"]);
}

#[tokio::test(start_paused = true)]
async fn another_members_message_does_not_drop_a_plan() {
    let config = Config::new().group_mode(GroupMode::All);
    let test = TestBot::start(bot().config(config).on_message(slow_echo("1s"))).await;
    let [a, b] = ["a", "b"].map(|id| test.member("g", id));
    a.say("mine").await;
    test.advance("2500ms").await;
    b.say("theirs").await;
    assert_eq!(a.expect("mine").await.at, time("3s"));
}

#[tokio::test(start_paused = true)]
async fn reset_interrupts_as_cancel_does_unless_it_is_for_another_bot() {
    for (command, reply) in [("/reset", "Afresh."), ("/reset@other_bot", "@test_bot hi")] {
        let bot = bot().command("reset", says("Afresh.")).on_message(slow_echo("5s"));
        let test = TestBot::start(bot).await;
        let member = test.member("g", "a");
        member.say("@test_bot hi").await;
        test.advance("3s").await;
        member.say(command).await;
        member.expect(reply).await;
        member.expect_silence("1m").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_chat_with_hundreds_of_turns_due_does_not_hold_up_another() {
    let bot = Bot::builder(MemoryStore::new()).config(Config::new().quiet_window("0s"));
    let test = TestBot::start(bot.on_message(echo)).await;
    let (busy, quiet) = (test.user("busy"), test.user("quiet"));
    let mut events = vec![busy.event(EventKind::Message(Message::new("", "x"))); 900];
    events.push(quiet.event(EventKind::Message(Message::new("", "x"))));
    test.transport().admit(events).await.unwrap();
    quiet.expect("x").await;
    let place = test.transport().delivered().iter().position(|it| it.chat == "quiet").unwrap();
    assert!(place < 10, "{place} replies came first");
}

#[tokio::test(start_paused = true)]
async fn a_first_turn_that_gives_way_is_still_the_first() {
    let bot = bot().when(Trigger::welcome(), slow_echo("2s")).on_message(says("again"));
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    user.say("one").await;
    test.advance("3s").await;
    user.say("two").await;
    user.expect("one\ntwo").await;
}
