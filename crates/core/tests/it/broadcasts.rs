use botmesh_core::{
    Broadcast, Call, ErrorClass, EventKind, GroupChange, Refusal, Tally, prelude::*,
};
use botmesh_spi::Rate;
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

fn chats(test: &TestBot, count: usize) -> Vec<ChatKey> {
    (0..count).map(|n| test.user(&format!("{n:03}")).chat()).collect()
}

/// On a platform that takes ten sends a second.
async fn paced(builder: Builder) -> TestBot {
    let rate = Some(Rate::new(time("100ms"), 1));
    TestBot::start_on(MockTransport::new().with(|it| it.rates.account = rate), builder).await
}

fn reached(test: &TestBot, text: &str) -> Vec<String> {
    let delivered = test.transport().delivered().into_iter().filter(|it| it.text() == text);
    let mut chats: Vec<_> = delivered.map(|it| it.chat.to_string()).collect();
    chats.sort();
    chats
}

/// The sent, queued, skipped and failed of a broadcast that is over.
async fn tally(test: &TestBot, id: &str) -> [u64; 4] {
    let progress = test.bot().broadcast_progress(id).await.unwrap().unwrap();
    assert!(progress.is_over, "{progress:?}");
    let Tally { sent, queued, skipped, failed, .. } = progress.tally;
    [sent, queued, skipped, failed]
}

async fn tell_everyone(test: &TestBot, text: &str) -> Vec<String> {
    assert!(test.bot().broadcast(text, Broadcast::to_everyone(text)).await.unwrap());
    test.advance("1m").await;
    reached(test, text)
}

#[tokio::test(start_paused = true)]
async fn it_is_paced_behind_replies_and_reports_its_progress() {
    let log = Log::default();
    let progress = |event| match event {
        Event::Broadcast(it) => Some(format!("{} {} {}", it.id, it.tally.sent, it.is_over)),
        _ => None,
    };
    let test = paced(log.listen(eager().on_message(echo), progress)).await;
    let twice = [chats(&test, 100), chats(&test, 100)].concat();
    assert!(test.bot().broadcast("sale", Broadcast::to(twice.clone(), "news")).await.unwrap());
    test.advance("1s").await;
    test.user("a").say("hi").await;
    assert!(test.user("a").expect("hi").await.at <= time("1200ms"));
    test.advance("1m").await;
    assert_eq!(test.transport().delivered().pop().unwrap().at, time("10s"));
    assert_eq!(log.lines(), ["sale 64 false", "sale 100 false", "sale 100 true"]);

    assert!(!test.bot().broadcast("sale", Broadcast::to(twice, "news")).await.unwrap());
    test.advance("1m").await;
    assert_eq!(reached(&test, "news").len(), 100);
    assert_eq!(test.bot().broadcast_progress("other").await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn it_reaches_each_chat_once_across_crashes_stops_and_store_faults() {
    for is_listed in [true, false] {
        let disk = Disk::default();
        let test = paced(Bot::builder(disk.clone())).await;
        let chats = chats(&test, 200);
        for chat in &chats {
            test.user(chat.id()).say("hi").await;
        }
        let broadcast = match is_listed {
            true => Broadcast::to(chats.clone(), "news"),
            false => Broadcast::to_everyone("news"),
        };
        // On a store that answers at once, the run would get to tidy up as it is dropped.
        disk.faults.lock().latency = time("1ms");
        test.bot().broadcast("sale", broadcast).await.unwrap();
        test.advance("3050ms").await;
        test.crash().await;
        test.advance("17050ms").await;
        test.bot().stop().await;
        assert!(reached(&test, "news").len() < 200);
        test.resume().await;
        disk.faults.lock().chaos = Some(store_faults(1));
        test.advance("10m").await;
        disk.faults.lock().chaos = None;
        assert_eq!(reached(&test, "news"), chats.iter().map(ChatKey::id).collect::<Vec<_>>());
        assert_eq!(tally(&test, "sale").await.iter().sum::<u64>(), 200);
        test.bot().stop().await;
    }
}

#[tokio::test(start_paused = true)]
async fn it_skips_those_who_should_not_get_it_until_that_changes() {
    let test = TestBot::start(eager()).await;
    let ids = ["blocked", "gone", "held", "left", "out", "platform", "plain"];
    let peers = ids.map(|id| test.user(id));
    for peer in &peers {
        peer.say("hi").await;
    }
    let (bot, [blocked, gone, held, left, out, platform, _]) = (test.bot(), &peers);
    bot.block(blocked.user()).await.unwrap();
    test.transport().answer_next(failure(ErrorClass::Permanent(Refusal::Unreachable)));
    bot.send(&gone.chat(), "there?").await.unwrap_err();
    bot.handoff(&held.chat(), "").await.unwrap();
    left.signal(EventKind::Group(GroupChange::BotRemoved)).await;
    bot.opt_out(&out.chat(), true).await.unwrap();
    platform.signal(EventKind::OptOut).await;
    out.say("still out").await;
    test.crash().await;
    assert_eq!(tell_everyone(&test, "first").await, ["plain"]);
    assert_eq!(tally(&test, "first").await, [1, 0, 6, 0]);
    assert!(bot.send(&out.chat(), "your receipt").await.unwrap().id().is_some());

    bot.unblock(blocked.user()).await.unwrap();
    gone.say("back").await;
    bot.resume(&held.chat()).await.unwrap();
    left.signal(EventKind::Group(GroupChange::BotAdded)).await;
    bot.opt_out(&out.chat(), false).await.unwrap();
    platform.signal(EventKind::OptIn).await;
    assert_eq!(tell_everyone(&test, "second").await.len(), 7);
}

#[tokio::test(start_paused = true)]
async fn everyone_is_each_person_once_and_no_group() {
    let test = TestBot::start(eager()).await;
    test.member("group", "a").say("hi").await;
    test.member("called", "a").signal(EventKind::Call(Call::default())).await;
    for id in ["old", "new", "old out", "new out"] {
        test.user(id).say("hi").await;
        test.advance("1s").await;
    }
    test.bot().opt_out(&test.user("new out").chat(), true).await.unwrap();
    for (new, old) in [("new", "old"), ("new out", "old out")] {
        let mut event = test.user(new).event(EventKind::TypingStopped);
        event.chat.aliases = vec![old.into()];
        test.transport().admit(vec![event]).await.unwrap();
    }
    assert_eq!(tell_everyone(&test, "news").await, ["new"]);
}

#[tokio::test(start_paused = true)]
async fn a_chat_that_fails_or_is_slow_holds_up_nobody() {
    let test = TestBot::start(eager()).await;
    test.transport().answer_next(failure(ErrorClass::Permanent(Refusal::Invalid)));
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("10m"))));
    let chats = chats(&test, 70).into_iter().chain([ChatKey::new("other", "bot", "a")]);
    test.bot().broadcast("sale", Broadcast::to(chats, "news")).await.unwrap();
    test.advance("20s").await;
    assert_eq!(tally(&test, "sale").await, [68, 1, 0, 2]);
    test.advance("10m").await;
    assert_eq!(reached(&test, "news").len(), 69);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_one_stops_within_a_page() {
    let test = paced(eager()).await;
    test.bot().broadcast("sale", Broadcast::to(chats(&test, 200), "news")).await.unwrap();
    test.advance("1s").await;
    assert!(test.bot().cancel_broadcast("sale").await.unwrap());
    assert!(!test.bot().cancel_broadcast("sale").await.unwrap());
    test.advance("1m").await;
    test.crash().await;
    test.advance("1m").await;
    assert_eq!(reached(&test, "news").len(), 64);
    assert_eq!(tally(&test, "sale").await, [64, 0, 0, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_translation_goes_out_in_each_chats_language_and_a_missing_one_not_at_all() {
    let builder = eager().translations("en", "off = {$n}% off").translations("es", "off = -{$n}%");
    let test = TestBot::start(builder).await;
    test.bot().profile(&test.user("001").user()).set("lang", "es").await.unwrap();
    let send =
        async |phrase| test.bot().broadcast("sale", Broadcast::to(chats(&test, 2), phrase)).await;
    send(t("missing")).await.unwrap_err();
    assert!(send(t("off").with("n", 20)).await.unwrap());
    test.user("000").expect("20% off").await;
    test.user("001").expect("-20%").await;
}
