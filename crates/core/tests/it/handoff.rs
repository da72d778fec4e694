use botmesh_core::{Author, Ending, ErrorClass, EventKind, Message, Said, Status, prelude::*};
use botmesh_spi::Origin;
use botmesh_testing::{Peer, Shown, TestBot};

use crate::support::*;

fn changes(event: Event) -> Option<String> {
    match event {
        Event::HandedOff(it) => Some(format!("{}: {}", it.chat.id(), it.reason)),
        Event::Resumed { chat, expired, .. } => Some(format!("{} back, {expired}", chat.id())),
        _ => None,
    }
}

async fn listed(test: &TestBot) -> Vec<String> {
    let handoffs = test.bot().handoffs(None, 100).await.unwrap();
    handoffs.iter().map(|it| it.chat.id().to_owned()).collect()
}

async fn agent_writes(test: &TestBot, peer: &Peer) {
    let mut event = peer.event(EventKind::Message(Message::new("", "an agent here")));
    event.origin = Origin::Agent;
    test.transport().admit(vec![event]).await.unwrap();
}

async fn merge(test: &TestBot, new: &str, old: &str) {
    let mut event = test.user(new).event(EventKind::TypingStopped);
    event.chat.aliases = vec![old.into()];
    test.transport().admit(vec![event]).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_person_has_the_chat_until_it_is_resumed_even_across_a_crash() {
    let log = Log::default();
    let test = TestBot::start(log.listen(eager().on_message(echo), changes)).await;
    let (peer, other) = (test.user("a"), test.user("b"));
    test.bot().handoff(&peer.chat(), "angry").await.unwrap();
    test.crash().await;
    peer.say("hello?").await;
    other.say("hi").await;
    other.expect("hi").await;
    peer.expect_silence("1h").await;
    assert_eq!(endings(&test, &peer).await, [Ending::HandedOff]);
    assert_eq!(metric(&test, "reason=\"handoff\""), 1);

    test.bot().send(&peer.chat(), Draft::new("Sam here").by_agent("Sam")).await.unwrap();
    peer.expect("Sam here").await;
    let row = test.bot().transcript(&peer.chat(), None, 1).await.unwrap().remove(0);
    assert!(matches!(row.said, Said::Bot(it) if it.author == Author::Agent("Sam".into())));

    assert!(test.bot().resume(&peer.chat()).await.unwrap());
    assert!(!test.bot().resume(&peer.chat()).await.unwrap());
    peer.say("thanks").await;
    peer.expect("thanks").await;
    assert_eq!(log.settled().await, ["a: angry", "a back, false"]);
}

#[tokio::test(start_paused = true)]
async fn hooks_events_and_the_commands_let_through_still_run() {
    let log = Log::default();
    let (before, after) = (log.clone(), log.clone());
    let back = async |ctx: Ctx| {
        ctx.resume().await?;
        Ok(ctx.reply("back").await?)
    };
    let builder = eager()
        .before(async move |ctx| {
            before.push(format!("before {}", ctx.is_handed_off()));
            Ok(Next::Continue)
        })
        .after(async move |_| {
            after.push("after");
            Ok(())
        })
        .command("held", echo)
        .command(Command::new("bot").during_handoff(), back)
        .when("keyword", echo)
        .on_message(echo);
    let turns = |event| matches!(event, Event::Turn { .. }).then(|| "event".to_owned());
    let test = TestBot::start(log.listen(builder, turns)).await;
    let peer = test.user("a");
    test.bot().handoff(&peer.chat(), "").await.unwrap();
    peer.say("keyword").await;
    assert_eq!(log.settled().await, ["before true", "after", "event"]);
    for text in ["/held", "/bot", "/held"] {
        peer.say(text).await;
    }
    peer.expect("back").await;
    peer.expect("/held").await;
    peer.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_hook_that_hands_off_closes_the_gate_on_its_own_turn() {
    let builder = eager().on_message(echo).before(async |ctx| {
        ctx.handoff("swore").await?;
        ctx.reply("One moment").await?;
        Ok(Next::Continue)
    });
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    peer.say("!!!").await;
    peer.expect("One moment").await;
    assert_eq!(endings(&test, &peer).await, [Ending::HandedOff]);
}

#[tokio::test(start_paused = true)]
async fn the_turn_that_asks_can_reply_and_after_a_crash_neither_stops_nor_asks_again() {
    let ask = async |ctx: Ctx| {
        ctx.handoff("asked").await?;
        sleep("5s").await;
        Ok(ctx.reply("Fetching someone").await?)
    };
    for is_resumed in [false, true] {
        let test = TestBot::start(eager().on_message(ask)).await;
        let peer = test.user("a");
        peer.say("human").await;
        test.advance("1s").await;
        if is_resumed {
            test.bot().resume(&peer.chat()).await.unwrap();
        }
        test.crash().await;
        peer.expect("Fetching someone").await;
        assert_eq!(listed(&test).await.is_empty(), is_resumed);
    }
}

#[tokio::test(start_paused = true)]
async fn it_drops_a_running_plan_and_stops_the_typing() {
    let test = TestBot::start(bot().on_message(slow_echo("20s"))).await;
    let peer = test.user("a");
    peer.say("hi").await;
    test.advance("3s").await;
    test.bot().handoff(&peer.chat(), "").await.unwrap();
    assert_eq!(endings(&test, &peer).await, [Ending::HandedOff]);
    peer.expect_silence("1m").await;
    let shown = [(time("2500ms"), Shown::Typing), (time("3s"), Shown::TypingStopped)];
    assert_eq!(test.transport().shown(), shown);
}

#[tokio::test(start_paused = true)]
async fn it_silences_a_running_handler_even_after_a_crash() {
    let log = Log::default();
    let noted = log.clone();
    let slow = async move |ctx: Ctx| {
        sleep("20s").await;
        noted.push(format!("{:?}", ctx.reply("late").await?));
        Ok(())
    };
    let test = TestBot::start(eager().on_message(slow)).await;
    let peer = test.user("a");
    peer.say("hi").await;
    test.advance("100ms").await;
    test.bot().handoff(&peer.chat(), "").await.unwrap();
    test.crash().await;
    peer.expect_silence("1m").await;
    assert_eq!(log.lines(), ["Stopped"]);
    assert_eq!(test.transport().shown(), []);
}

#[tokio::test(start_paused = true)]
async fn it_cancels_what_earlier_turns_queued_and_nothing_else() {
    let ask = async |ctx: Ctx| {
        ctx.reply("before").await?;
        ctx.handoff("").await?;
        Ok(ctx.reply("after").await?)
    };
    let test = TestBot::start(eager().when("human", ask).on_message(echo)).await;
    let peer = test.user("a");
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("10m"))));
    peer.say("stale").await;
    test.advance("20s").await;
    test.bot().send(&peer.chat(), "notice").await.unwrap();
    peer.say("human").await;
    for text in ["notice", "before", "after"] {
        peer.expect(text).await;
    }
    peer.expect_silence("20m").await;
    assert!(rows(&test, &peer).await.contains(&("stale".into(), Status::Cancelled)));
}

#[tokio::test(start_paused = true)]
async fn it_expires_on_time_and_during_downtime() {
    let log = Log::default();
    let test = TestBot::start(log.listen(eager().on_message(echo), changes)).await;
    let (first, second) = (test.user("a"), test.user("b"));
    assert!(test.bot().handoff(&first.chat(), Handoff::new("").lasting("soon")).await.is_err());
    test.bot().handoff(&first.chat(), Handoff::new("short").lasting("10m")).await.unwrap();
    test.bot().handoff(&second.chat(), Handoff::new("long").lasting("20m")).await.unwrap();
    test.advance("599999ms").await;
    assert_eq!(listed(&test).await, ["a", "b"]);
    test.advance("2ms").await;
    assert_eq!(listed(&test).await, ["b"]);

    test.bot().abort().await;
    test.advance("1h").await;
    test.resume().await;
    second.say("hi").await;
    second.expect("hi").await;
    assert_eq!(log.settled().await, ["a: short", "b: long", "a back, true", "b back, true"]);
}

#[tokio::test(start_paused = true)]
async fn handing_off_again_replaces_the_reason_and_the_expiry() {
    let test = TestBot::start(eager()).await;
    let (chat, since) = (test.user("a").chat(), test.bot().now());
    test.bot().handoff(&chat, Handoff::new("first").lasting("1m")).await.unwrap();
    test.advance("30s").await;
    test.bot().handoff(&chat, "second").await.unwrap();
    test.advance("1h").await;
    let it = test.bot().handoffs(None, 1).await.unwrap().remove(0);
    assert_eq!((it.reason.as_str(), it.since, it.until), ("second", since, None));
}

#[tokio::test(start_paused = true)]
async fn the_list_comes_in_pages() {
    let test = TestBot::start(eager()).await;
    for id in ["c", "a", "b"] {
        test.bot().handoff(&test.user(id).chat(), id).await.unwrap();
    }
    let first = test.bot().handoffs(None, 2).await.unwrap();
    let rest = test.bot().handoffs(Some(&first[1].chat), 2).await.unwrap();
    assert_eq!(first.iter().chain(&rest).map(|it| &it.reason).collect::<Vec<_>>(), ["a", "b", "c"]);
}

#[tokio::test(start_paused = true)]
async fn an_agents_message_starts_or_extends_one_if_asked_and_never_shortens_one() {
    let test = TestBot::start(eager()).await;
    agent_writes(&test, &test.user("a")).await;
    assert!(listed(&test).await.is_empty());

    let test = TestBot::start(bot().config(Config::new().agent_handoff("10m"))).await;
    test.bot().handoff(&test.user("b").chat(), "for good").await.unwrap();
    for _ in 0..2 {
        agent_writes(&test, &test.user("a")).await;
        agent_writes(&test, &test.user("b")).await;
        test.advance("9m").await;
        assert_eq!(listed(&test).await, ["a", "b"]);
    }
    test.advance("61s").await;
    assert_eq!(listed(&test).await, ["b"]);
}

#[tokio::test(start_paused = true)]
async fn only_a_command_that_is_let_through_interrupts() {
    let builder = bot()
        .command("cancel", says("cancelled"))
        .command(Command::new("reset").during_handoff(), says("reset"));
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    test.bot().handoff(&peer.chat(), "").await.unwrap();
    for text in ["for the agent", "/cancel", "never mind", "/reset"] {
        peer.say(text).await;
        test.advance("1s").await;
    }
    let expected = [Status::Taken, Status::Taken, Status::Cancelled, Status::Taken, Status::Sent];
    assert_eq!(statuses(&test, &peer).await, expected);
}

#[tokio::test(start_paused = true)]
async fn it_holds_for_both_of_two_chats_that_turn_out_to_be_one() {
    for (handed_off, stuck) in [("old", "new"), ("new", "old")] {
        let test = TestBot::start(eager().on_message(echo)).await;
        for id in ["old", "new"] {
            test.user(id).say("hi").await;
            test.user(id).expect("hi").await;
            test.advance("1s").await;
        }
        test.transport().answer_next(failure(ErrorClass::SlowDown(time("1m"))));
        test.user(stuck).say("stale").await;
        test.advance("1s").await;
        test.bot().handoff(&test.user(handed_off).chat(), "").await.unwrap();
        merge(&test, "new", "old").await;
        test.crash().await;
        for id in ["old", "new"] {
            test.user(id).say("anyone?").await;
        }
        test.advance("5m").await;
        assert_eq!(test.transport().delivered().len(), 2, "{handed_off} was handed off");
        assert_eq!(listed(&test).await, ["old"]);
        assert!(test.bot().resume(&test.user("new").chat()).await.unwrap());
        assert!(listed(&test).await.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn extending_starts_no_handoff_and_shortens_none() {
    let test = TestBot::start(bot()).await;
    let (bot, chat) = (test.bot(), test.user("a").chat());
    assert!(!bot.extend_handoff(&chat, "10m").await.unwrap());
    bot.handoff(&chat, Handoff::new("asked").lasting("1m")).await.unwrap();
    for time in ["10m", "1s"] {
        assert!(bot.extend_handoff(&chat, time).await.unwrap());
    }
    test.advance("9m").await;
    assert_eq!(listed(&test).await, ["a"]);
    test.advance("61s").await;
    assert!(listed(&test).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn it_ends_every_members_waiting_conversation() {
    let log = Log::default();
    let bot = log.listen(eager(), |event| match event {
        Event::ConversationEnded { user, ending, .. } => Some(format!("{} {ending:?}", user.id())),
        _ => None,
    });
    let survey = flow("survey").timeout("1m").ask("age", "Age?");
    let test = TestBot::start(bot.flow(survey).on_message(echo)).await;
    let members = ["a", "b"].map(|id| test.member("g", id));
    for member in &members {
        member.say("@test_bot survey").await;
        member.expect("Age?").await;
    }
    test.advance("1s").await;
    test.bot().handoff(&members[0].chat(), "").await.unwrap();
    let mut ended = log.settled().await;
    ended.sort();
    assert_eq!(ended, ["a Cancelled", "b Cancelled"]);

    test.bot().resume(&members[0].chat()).await.unwrap();
    members[0].say("@test_bot 41").await;
    members[0].expect("@test_bot 41").await;
    members[0].expect_silence("1h").await;
}
