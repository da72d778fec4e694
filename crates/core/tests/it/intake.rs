use botmesh_core::{Call, EventKind, Location, Message, Part, Said, Status, prelude::*};
use botmesh_spi::{Blob, HostError, Note, Origin};
use botmesh_testing::{MockTransport, TestBot};
use futures_util::future::join_all;

use crate::support::*;

fn message(id: &str, text: &str) -> EventKind {
    EventKind::Message(Message::new(id, text))
}

#[tokio::test(start_paused = true)]
async fn several_accounts_of_one_kind_are_served_apart() {
    let second = MockTransport::new().with_account("second");
    let test = TestBot::start(bot().transport(second.clone()).on_message(echo)).await;
    let user = test.user("a");
    let mut event = user.event(message("1", "to the second"));
    event.account = "second".into();
    second.admit(vec![event]).await.unwrap();
    user.signal(message("1", "to the first")).await;
    user.expect("to the first").await;
    user.expect_silence("1s").await;
    assert_eq!(second.delivered()[0].text(), "to the second");
}

#[tokio::test(start_paused = true)]
async fn a_redelivery_is_dropped_at_once_after_a_restart_and_for_eight_days() {
    let disk = Disk::default();
    disk.faults.lock().latency = time("5ms");
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(echo)).await;
    let user = test.user("a");
    join_all([0; 3].map(|_| user.signal(message("1", "once")))).await;
    user.expect("once").await;
    test.bot().stop().await;
    test.advance("7d 23h").await;
    test.resume().await;
    user.signal(message("1", "once")).await;
    user.expect_silence("1h 2m").await;
    assert_eq!(metric(&test, "duplicate"), 3);

    user.signal(message("1", "forgotten")).await;
    user.expect("forgotten").await;
}

#[tokio::test(start_paused = true)]
async fn an_empty_id_or_another_chat_is_never_a_duplicate_and_dedupe_can_be_off() {
    let test = TestBot::start(bot().on_message(echo)).await;
    for user in [test.user("a"), test.user("b")] {
        for id in ["", "", "1"] {
            user.signal(message(id, "x")).await;
        }
        user.expect("x\nx\nx").await;
    }
    let user =
        TestBot::start(bot().config(Config::new().dedupe(false)).on_message(echo)).await.user("a");
    user.signal(message("1", "x")).await;
    user.signal(message("1", "x")).await;
    user.expect("x\nx").await;
}

#[tokio::test(start_paused = true)]
async fn the_memory_store_remembers_the_newest_hundred_thousand_ids() {
    let config = Config::new().quiet_window("1h").max_unread(1);
    let test = TestBot::start(Bot::builder(MemoryStore::new()).config(config)).await;
    let user = test.user("a");
    for id in 0..150_000 {
        test.transport().admit(vec![user.event(message(&id.to_string(), ""))]).await.unwrap();
    }
    user.signal(message("50000", "")).await;
    assert_eq!(metric(&test, "duplicate"), 1);
    user.signal(message("0", "")).await;
    assert_eq!(metric(&test, "duplicate"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_failing_store_refuses_the_event_and_remembers_nothing() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(echo)).await;
    let user = test.user("a");
    user.say("one").await;
    disk.faults.lock().is_down = true;
    let event = user.event(message("2", "two"));
    assert_eq!(test.transport().admit(vec![event.clone()]).await, Err(HostError::Store));
    assert!(!test.bot().is_ready().await);
    disk.faults.lock().is_down = false;
    test.transport().admit(vec![event]).await.unwrap();
    user.expect("one\ntwo").await;
}

#[tokio::test(start_paused = true)]
async fn a_chat_in_use_is_never_read_again() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(echo)).await;
    let user = test.user("a");
    let mut reads = Vec::new();
    for text in ["one", "two", "three"] {
        user.say(text).await;
        user.expect(text).await;
        reads.push(disk.faults.lock().reads);
    }
    assert_eq!(reads[0], reads[2]);
}

#[tokio::test(start_paused = true)]
async fn idle_chats_hold_no_task_and_are_forgotten() {
    let disk = Disk::default();
    let test =
        TestBot::start(Bot::builder(disk.clone()).config(Config::new().quiet_window("0s"))).await;
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    test.advance("1ms").await;
    let idle = tasks();
    for id in 0..10_000 {
        test.user(&id.to_string()).say("x").await;
    }
    test.advance("1s").await;
    assert_eq!(tasks(), idle);
    let reads = disk.faults.lock().reads;
    test.user("0").say("again").await;
    assert!(disk.faults.lock().reads > reads);
}

#[tokio::test(start_paused = true)]
async fn own_messages_are_never_routed_and_an_agents_is_stored() {
    let log = Log::default();
    let bot = log.listen(bot(), |event| match event {
        Event::AgentMessage { message, .. } => Some(message.text),
        _ => None,
    });
    let test = TestBot::start(bot.on_message(echo)).await;
    let user = test.user("a");
    for (id, origin) in [("1", Origin::Bot), ("2", Origin::Agent), ("2", Origin::Agent)] {
        let mut event = user.event(message(id, "from us"));
        event.origin = origin;
        test.transport().admit(vec![event]).await.unwrap();
    }
    user.expect_silence("1m").await;
    assert_eq!(log.lines(), ["from us"]);
    let transcript = test.bot().transcript(&user.chat(), None, 10).await.unwrap();
    assert!(matches!(&transcript[..], [entry] if matches!(entry.said, Said::Agent(_))));
}

#[tokio::test(start_paused = true)]
async fn the_echo_filter_drops_the_first_echo_of_a_recent_send() {
    let config = Config::new().echo_filter(true).echo_capacity(2).echo_lifetime("1m");
    let test = TestBot::start(bot().config(config).on_message(echo)).await;
    let user = test.user("a");
    for text in ["1", "2", "3"] {
        test.bot().send(&user.chat(), text).await.unwrap();
        user.expect(text).await;
    }
    user.signal(message("out-1", "pushed out")).await;
    user.signal(message("out-3", "echo")).await;
    user.signal(message("out-3", "used up")).await;
    user.expect("pushed out\nused up").await;
    test.advance("61s").await;
    user.signal(message("out-4", "expired")).await;
    user.expect("expired").await;
    assert_eq!(metric(&test, "\"echo\""), 1);
}

#[tokio::test(start_paused = true)]
async fn a_blocked_sender_leaves_only_a_count_and_the_block_survives_a_restart() {
    let (disk, log) = (Disk::default(), Log::default());
    let test = TestBot::start(Bot::builder(disk.clone())).await;
    test.bot().block(test.user("a").user()).await.unwrap();
    test.bot().stop().await;

    let bot = log.listen(Bot::builder(disk), |event| {
        (!matches!(event, Event::Ready)).then(|| format!("{event:?}"))
    });
    let test = TestBot::start(bot.when(Trigger::welcome(), says("welcome"))).await;
    let user = test.user("a");
    user.signal(message("1", "hi")).await;
    let mut call = user.event(EventKind::Call(Call::default()));
    call.notes.push(("upload".into(), Blob("bytes".into())));
    test.transport().admit(vec![call.clone()]).await.unwrap();
    let host = test.transport().host().unwrap();
    assert_eq!(host.load(Note::of_chat("bot", "a", "upload")).await, Ok(None));
    user.expect_silence("1m").await;
    assert_eq!(
        (rows(&test, &user).await, log.lines(), metric(&test, "blocked")),
        (vec![], vec![], 2)
    );

    test.bot().unblock(user.user()).await.unwrap();
    user.signal(message("1", "hi")).await;
    user.expect("welcome").await;
    test.transport().admit(vec![call]).await.unwrap();
    assert_eq!(host.load(Note::of_chat("bot", "a", "upload")).await, Ok(Some("bytes".into())));
}

#[tokio::test(start_paused = true)]
async fn the_allow_list_admits_only_its_own_and_the_block_list_beats_it() {
    let config = Config::new().quiet_window("0s").group_mode(GroupMode::All);
    let test = TestBot::start(bot().config(config).on_message(echo)).await;
    let peers =
        [test.user("a"), test.user("b"), test.member("g", "b"), test.member("g#topic", "c")];
    let admitted = async || {
        let before = test.transport().delivered().len();
        for (index, peer) in peers.iter().enumerate() {
            peer.say(&index.to_string()).await;
            test.advance("1ms").await;
        }
        test.transport().delivered()[before..].iter().map(|it| it.text()).collect::<String>()
    };
    let bot = test.bot();
    bot.use_allow_list(true).await.unwrap();
    assert_eq!(admitted().await, "");
    bot.allow(peers[0].user()).await.unwrap();
    bot.allow(peers[2].chat()).await.unwrap();
    assert_eq!(admitted().await, "023");
    bot.block(peers[2].user()).await.unwrap();
    bot.disallow(peers[0].user()).await.unwrap();
    assert_eq!(admitted().await, "3");
    bot.use_allow_list(false).await.unwrap();
    bot.block(peers[2].chat()).await.unwrap();
    assert_eq!(admitted().await, "0");
}

#[tokio::test(start_paused = true)]
async fn an_event_that_breaks_the_contract_is_reported_and_costs_nothing_else() {
    let log = Log::default();
    let bot = log.listen(bot(), |event| match event {
        Event::Error { error, turn: None, .. } => Some(error.to_string()),
        _ => None,
    });
    let test = TestBot::start(bot.on_message(echo)).await;
    let user = test.user("a");
    let mut events =
        [0, 1, 2, 3, 4, 5].map(|id| user.event(message(&id.to_string(), &id.to_string())));
    events[1].sender = None;
    events[2].chat.id = "".into();
    events[3].account = "nobody".into();
    events[4].kind =
        EventKind::Message(Message::default().with(Part::Location(Location::new(f64::NAN, 0.0))));
    test.transport().admit(events.into()).await.unwrap();
    user.expect("0\n5").await;
    assert_eq!((log.lines().len(), metric(&test, "invalid")), (4, 4));
    assert!(log.lines().contains(&"mock gave an invalid event: it has no sender".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn other_events_reach_listeners_once_and_no_handler() {
    let log = Log::default();
    let bot = log.listen(eager(), |event| match event {
        Event::Platform { kind: EventKind::Reaction(_), sender, chat, .. } => {
            Some(format!("{} in {chat}", sender?.id))
        }
        _ => None,
    });
    let test = TestBot::start(bot.on_message(says("routed"))).await;
    let user = test.user("a");
    let mut event = user.event(EventKind::Reaction(Default::default()));
    event.id = "1".into();
    test.transport().admit(vec![event.clone(), event]).await.unwrap();
    user.expect_silence("1m").await;
    assert_eq!(log.lines(), ["a in mock/bot/a"]);
}

#[tokio::test(start_paused = true)]
async fn one_senders_flood_is_stored_as_overflow_and_a_full_backlog_is_refused() {
    let test =
        TestBot::start(bot().config(Config::new().max_unread(2).max_backlog(3)).on_message(echo))
            .await;
    let (flooder, other) = (test.user("a"), test.user("b"));
    for text in ["1", "2", "3"] {
        flooder.say(text).await;
    }
    assert_eq!(statuses(&test, &flooder).await, [Status::Unread, Status::Unread, Status::Overflow]);
    other.say("fits").await;
    let late = other.event(message("late", "late"));
    assert_eq!(test.transport().admit(vec![late.clone()]).await, Err(HostError::Backlog));
    flooder.expect("1\n2").await;
    other.expect("fits").await;
    test.transport().admit(vec![late]).await.unwrap();
    other.expect("late").await;
}

#[tokio::test(start_paused = true)]
async fn a_flooder_can_still_cancel() {
    let bot = bot().config(Config::new().max_unread(1)).command("cancel", says("Cancelled."));
    let test = TestBot::start(bot.on_message(echo)).await;
    let user = test.user("a");
    user.say("one").await;
    user.say("/cancel").await;
    user.expect("Cancelled.").await;
}

#[tokio::test(start_paused = true)]
async fn a_run_of_duplicates_does_not_reload_the_chat_each_time_and_leaves_the_window_alone() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(echo)).await;
    let user = test.user("a");
    user.signal(message("1", "x")).await;
    test.advance("1s").await;
    user.signal(EventKind::Typing).await;
    let reads = disk.faults.lock().reads;
    for _ in 0..100 {
        user.signal(message("1", "x")).await;
    }
    assert!(disk.faults.lock().reads - reads < 220);
    assert_eq!(user.expect("x").await.at, time("3s"));
}

#[tokio::test(start_paused = true)]
async fn what_comes_while_another_application_has_the_chat_is_kept_and_not_answered() {
    let test = TestBot::start(eager().on_message(echo)).await;
    let user = test.user("a");
    for kind in
        [EventKind::Message(Message::new("1", "hi")), EventKind::Edit(Message::new("1", "ho"))]
    {
        let mut event = user.event(kind);
        event.standby = true;
        test.transport().admit(vec![event]).await.unwrap();
    }
    user.expect_silence("1m").await;
    assert_eq!(statuses(&test, &user).await, [Status::Ignored, Status::Ignored]);
}

#[tokio::test(start_paused = true)]
async fn news_from_outside_any_chat_reaches_listeners() {
    let log = Log::default();
    let bot = log.listen(eager(), |event| match event {
        Event::Announcement { account, news, .. } => {
            Some(format!("{account} {news:?} {}", news.data))
        }
        _ => None,
    });
    let test = TestBot::start(bot).await;
    let news = botmesh_core::Other::new("comment", "private".into());
    test.transport().host().unwrap().announce("business", news);
    assert_eq!(log.settled().await, [r#"business Other { name: "comment", .. } "private""#]);
}

#[tokio::test(start_paused = true)]
async fn one_users_batch_shares_its_writes_and_is_still_deduplicated() {
    let disk = Disk::default();
    disk.faults.lock().latency = time("10ms");
    let config =
        Config::new().quiet_window("1m").max_wait("1m").max_turn_messages(1000).max_unread(260);
    let test = TestBot::start(Bot::builder(disk).config(config).on_message(echo)).await;
    let user = test.user("a");
    let admit = async |ids: Vec<u32>| {
        let event = |id: u32| user.event(message(&id.to_string(), &id.to_string()));
        test.transport().admit(ids.into_iter().map(event).collect()).await.unwrap();
    };
    let began = tokio::time::Instant::now();
    admit((0..250).collect()).await;
    assert!(began.elapsed() < time("100ms"), "{:?}", began.elapsed());

    // One repeats within the batch, and two repeat what is stored.
    admit(vec![250, 251, 251, 252, 7, 253, 8]).await;
    admit((254..263).collect()).await;
    assert_eq!((metric(&test, "duplicate"), metric(&test, "overflow")), (3, 3));
    let rows = test.bot().transcript(&user.chat(), None, 999).await.unwrap();
    assert!(rows.iter().map(|row| row.text().parse::<u32>().unwrap()).eq(0..263));
}

#[tokio::test(start_paused = true)]
async fn the_same_ids_on_another_kind_of_transport_are_another_chat_and_user() {
    let second = MockTransport::telegram();
    let count = async |ctx: Ctx| {
        let count = ctx.profile().update("count", |count: u32| count + 1).await?;
        Ok(ctx.reply(format!("{} {count}", ctx.text())).await?)
    };
    let first = MockTransport::new();
    let bot = bot().transport(first.clone()).transport(second.clone()).on_message(count);
    let bot = bot.build().unwrap();
    bot.start().await.unwrap();
    for (transport, text) in [(&first, "first"), (&second, "second")] {
        let chat = botmesh_spi::Chat::new("a", Default::default());
        let sender = Some(botmesh_core::Sender::new("a"));
        let event = botmesh_spi::Event::new("bot".into(), chat, sender, message("1", text));
        transport.admit(vec![event]).await.unwrap();
    }
    sleep("3s").await;
    assert_eq!(
        [first, second].map(|it| it.delivered()[0].text().to_owned()),
        ["first 1", "second 1"]
    );
    let snapshot = bot.metrics_snapshot();
    assert_eq!(["mock", "telegram"].map(|name| snapshot[name].turns), [1, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_event_is_counted_at_the_first_check_that_it_fails() {
    let test = TestBot::start(bot().config(Config::new().echo_filter(true))).await;
    let user = test.user("a");
    user.signal(message("seen", "x")).await;
    test.bot().send(&user.chat(), "news").await.unwrap();
    test.bot().block(user.user()).await.unwrap();
    let mut own = user.event(message("seen", "x"));
    own.origin = Origin::Bot;
    for (event, counts) in [
        (own, [1, 0, 0]),
        (user.event(message("out-1", "news")), [2, 0, 0]),
        (user.event(message("seen", "x")), [2, 1, 0]),
    ] {
        test.transport().admit(vec![event]).await.unwrap();
        assert_eq!(["\"echo\"", "blocked", "duplicate"].map(|it| metric(&test, it)), counts);
    }
}

#[tokio::test(start_paused = true)]
async fn the_acknowledgement_and_the_hooks_wait_for_the_store_and_not_for_each_other() {
    let (disk, log) = (Disk::default(), Log::default());
    let hook = log.clone();
    let bot = Bot::builder(disk.clone()).config(Config::new().quiet_window("0s"));
    let test = TestBot::start(bot.before(async move |ctx| {
        hook.push(ctx.text());
        sleep("1m").await;
        Ok(Next::Continue)
    }))
    .await;
    let user = test.user("a");
    user.say("first").await;
    test.advance("2m").await;

    disk.faults.lock().latency = time("1s");
    let early = async {
        sleep("990ms").await;
        log.lines()
    };
    assert_eq!(tokio::join!(user.say("second"), early).1, ["first"]);
    assert_eq!(test.transport().elapsed(), time("2m 1s"));
    test.advance("5s").await;
    assert_eq!(log.lines(), ["first", "second"]);
    user.say("third").await;
    assert_eq!(test.transport().elapsed(), time("2m 7s"));
}

#[tokio::test(start_paused = true)]
async fn a_message_its_chat_and_its_contact_are_one_write() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone())).await;
    let user = test.user("a").named("A customer");
    test.advance("1s").await;
    let (writes, arrived) = (disk.faults.lock().writes, test.bot().now());
    user.say("one").await;
    assert_eq!(disk.faults.lock().writes - writes, 1);
    test.crash().await;
    let chat = test.bot().chat(&user.chat()).await.unwrap().unwrap();
    assert_eq!(chat.sender.unwrap().name.as_deref(), Some("A customer"));

    test.advance("1s").await;
    test.user("b").say("elsewhere").await;
    user.say("two").await;
    let rows = test.bot().transcript(&user.chat(), None, 9).await.unwrap();
    assert_eq!(
        rows.into_iter().map(|row| (row.seq, row.at, row.status)).collect::<Vec<_>>(),
        [(1, arrived, Status::Unread), (2, arrived + time("1s"), Status::Unread)]
    );
}

#[tokio::test(start_paused = true)]
async fn the_echo_filter_is_off_unless_asked_for_and_forgets_at_a_restart() {
    for is_on in [false, true] {
        let config = if is_on { Config::new().echo_filter(true) } else { Config::new() };
        let test = TestBot::start(bot().config(config).on_message(echo)).await;
        let user = test.user("a");
        test.bot().send(&user.chat(), "news").await.unwrap();
        user.expect("news").await;
        if is_on {
            test.crash().await;
        }
        user.signal(message("out-1", "heard")).await;
        user.expect("heard").await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_allow_list_holds_in_the_next_process() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone())).await;
    test.bot().use_allow_list(true).await.unwrap();
    test.bot().allow(test.user("friend").user()).await.unwrap();
    test.bot().stop().await;

    let test = TestBot::start(Bot::builder(disk).on_message(echo)).await;
    for id in ["stranger", "friend"] {
        test.user(id).say("hi").await;
    }
    test.user("friend").expect("hi").await;
    test.user("stranger").expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn every_other_kind_of_event_is_told_to_listeners_and_makes_no_turn() {
    use botmesh_core::{GroupChange, Other, Progress, Receipt};

    let log = Log::default();
    let bot = log.listen(bot(), |event| match event {
        Event::Platform { kind, .. } => Some(format!("{kind:?}")),
        Event::Turn { .. } | Event::Error { .. } => Some("a turn or an error".into()),
        _ => None,
    });
    let test = TestBot::start(bot.on_message(echo)).await;
    let user = test.user("a");
    test.bot().send(&user.chat(), "news").await.unwrap();
    let id = user.say("soon deleted").await;
    let kinds = [
        EventKind::Edit(Message::new(&id, "edited")),
        EventKind::Delete(id),
        EventKind::Reaction(Default::default()),
        EventKind::PollVote(Default::default()),
        EventKind::Receipt(Receipt::new("out-1", Progress::Read)),
        EventKind::Typing,
        EventKind::TypingStopped,
        EventKind::Group(GroupChange::Renamed("Lamps".into())),
        EventKind::Call(Call::default()),
        EventKind::Other(Other::new("something new", 1.into())),
    ];
    for kind in &kinds {
        user.signal(kind.clone()).await;
        test.advance("1ms").await;
    }
    test.advance("1m").await;
    assert_eq!(log.lines(), kinds.map(|kind| format!("{kind:?}")));
}

#[tokio::test(start_paused = true)]
async fn an_id_may_have_512_bytes_and_no_more() {
    let test = TestBot::start(bot()).await;
    for (length, counts) in [(512, [3, 0]), (513, [3, 3])] {
        let long = "x".repeat(length);
        test.member(&long, "a").signal(message("1", "chat")).await;
        test.member("g", &long).signal(message("", "sender")).await;
        test.user("a").signal(message(&long, "message")).await;
        assert_eq!(["botmesh_messages", "invalid"].map(|it| metric(&test, it)), counts);
    }
}
