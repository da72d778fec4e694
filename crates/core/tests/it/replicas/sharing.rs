//! What holds whichever replica takes which message, with notices or without.

use botmesh_core::{ErrorClass, EventKind, Job, Message, Refusal, SendError, Timestamp, Triggered};
use botmesh_spi::Rate;
use botmesh_testing::Shown;

use super::*;

#[tokio::test(start_paused = true)]
async fn fragments_on_different_replicas_are_one_turn_whatever_their_clocks_say() {
    for notices_are_lost in [false, true] {
        let clock = |index| Timestamp::from_secs([0, 4_000_000_000, 1_000_000_000][index]);
        let cluster =
            Cluster::start(3, |bot, index| bot.clock_at(clock(index)).on_message(echo)).await;
        cluster.lose_notices(notices_are_lost);
        for (replica, text) in ["a", "b", "c"].into_iter().enumerate() {
            sleep("1900ms").await;
            cluster.via(replica).say(text).await;
        }
        let last = cluster.elapsed();
        assert_eq!(cluster.via(0).expect("a\nb\nc").await.at - last, time("2s"));
        cluster.via(0).expect_silence("1m").await;
        assert_eq!(cluster.replicas.iter().map(|it| metric(it, "give_ways")).sum::<u64>(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_message_on_another_replica_makes_a_plan_give_way() {
    for notices_are_lost in [false, true] {
        let cluster = Cluster::start(2, |bot, _| bot.on_message(slow_echo("500ms"))).await;
        cluster.lose_notices(notices_are_lost);
        cluster.via(0).say("a").await;
        sleep("2400ms").await;
        cluster.via(1).say("b").await;
        sleep("10ms").await;
        assert_eq!(metric(&cluster.replicas[0], "give_ways"), u64::from(!notices_are_lost));
        cluster.via(0).expect("a\nb").await;
        cluster.via(0).expect_silence("1m").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_conversation_moves_at_every_step_and_times_out_once() {
    for notices_are_lost in [false, true] {
        let build = |bot: Builder, index| {
            let here = move |what: &str| format!("{what} from {index}");
            bot.flow(
                flow("go")
                    .timeout("1m")
                    .timeout_text("late")
                    .ask("a", here("A"))
                    .ask("b", here("B"))
                    .ask("c", here("C"))
                    .ask("d", here("D")),
            )
        };
        let cluster = Cluster::start(3, build).await;
        cluster.lose_notices(notices_are_lost);
        for (replica, said, reply) in [
            (0, "go", "A from 0"),
            (1, "x", "B from 1"),
            (2, "x", "C from 2"),
            (0, "x", "D from 0"),
        ] {
            cluster.via(replica).say(said).await;
            cluster.via(replica).expect(reply).await;
            sleep("1ms").await;
        }
        cluster.via(0).expect("late").await;
        cluster.via(0).expect_silence("5m").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_redelivery_to_another_replica_is_dropped_and_a_welcome_comes_once() {
    let cluster = Cluster::start(2, |bot, _| {
        bot.config(Config::new().group_mode(GroupMode::All))
            .when(Trigger::welcome(), says("welcome"))
            .on_message(echo)
    })
    .await;
    let same = || Message::new("same", "hi");
    let (first, second) = (cluster.via(0), cluster.via(1));
    tokio::join!(first.send(same()), second.send(same()));
    cluster.replicas[1].member("g", "u").say("hi").await;
    sleep("1m").await;
    let mut texts = cluster.texts();
    texts.sort();
    assert_eq!(texts, ["hi", "welcome"]);
}

#[tokio::test(start_paused = true)]
async fn what_one_replica_changes_holds_on_another_at_once_without_a_notice() {
    let cluster = Cluster::start(2, |bot, _| bot.config(at_once()).on_message(echo)).await;
    cluster.lose_notices(true);
    let user = cluster.via(1);
    user.say("seen").await;
    user.expect("seen").await;

    cluster.bot(0).block(user.user()).await.unwrap();
    user.say("blocked").await;
    cluster.bot(0).unblock(user.user()).await.unwrap();
    user.say("free").await;
    user.expect("free").await;
    sleep("1ms").await;

    cluster.bot(0).handoff(&user.chat(), "why").await.unwrap();
    assert!(cluster.bot(1).resume(&user.chat()).await.unwrap());
    cluster.bot(0).handoff(&user.chat(), "why").await.unwrap();
    user.say("held").await;
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_delete_on_a_replica_that_has_not_heard_of_the_message_removes_it() {
    let cluster = Cluster::start(2, |bot, _| bot.on_message(echo)).await;
    cluster.lose_notices(true);
    cluster.via(1).say("first").await;
    cluster.via(1).expect("first").await;
    sleep("1ms").await;
    let id = cluster.via(0).say("oops").await;
    cluster.via(1).signal(EventKind::Delete(id)).await;
    cluster.via(0).expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn ids_that_one_replica_links_are_one_user_on_another() {
    let count = async |ctx: Ctx| {
        Ok(ctx.reply(ctx.profile().update("n", |n: u32| n + 1).await?.to_string()).await?)
    };
    let cluster = Cluster::start(2, |bot, _| {
        bot.config(at_once().group_mode(GroupMode::All)).on_message(count)
    })
    .await;
    cluster.lose_notices(true);
    let (old, new) = (cluster.replicas[0].user("old"), cluster.replicas[1].member("g", "new"));
    for (peer, reply) in [(&old, "1"), (&old, "2"), (&new, "1")] {
        peer.say("x").await;
        peer.expect(reply).await;
        sleep("1s").await;
    }
    let mut link = old.event(EventKind::Typing);
    link.sender.as_mut().unwrap().aliases.push("new".into());
    cluster.replicas[0].transport().admit(vec![link]).await.unwrap();
    new.say("x").await;
    new.expect("3").await;
}

#[tokio::test(start_paused = true)]
async fn a_send_or_a_trigger_in_a_chat_that_another_replica_holds_gets_its_outcome() {
    for notices_are_lost in [false, true] {
        let slow = async |_: Ctx| {
            sleep("20s").await;
            Ok(())
        };
        let cluster = Cluster::start(2, |bot, _| {
            bot.config(at_once()).flow(flow("f").say("flow")).on_message(slow)
        })
        .await;
        cluster.lose_notices(notices_are_lost);
        let (chat, platform) = (cluster.via(0).chat(), cluster.replicas[0].transport());
        cluster.via(0).say("work").await;

        assert_eq!(
            cluster.bot(1).send(&chat, "note").await.unwrap(),
            Delivery::Sent(vec!["out-1".into()])
        );
        platform.answer_next(failure(ErrorClass::Permanent(Refusal::Invalid)));
        assert!(matches!(cluster.bot(1).send(&chat, "bad").await, Err(SendError::Refused { .. })));
        let ticket = cluster.bot(1).trigger("f", &chat).await.unwrap();
        assert_eq!(ticket.outcome().await.unwrap(), Triggered::Started);
        assert_eq!(cluster.texts(), ["note", "flow"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_transport_follows_a_chat_whose_turn_runs_elsewhere() {
    for (notices_are_lost, within) in [(false, "10ms"), (true, "1s")] {
        let platform = MockTransport::new().with(|it| it.typing_is_local = true);
        let cluster =
            Cluster::start_on(platform, 2, |bot, _| bot.on_message(slow_echo("1300ms"))).await;
        cluster.lose_notices(notices_are_lost);
        cluster.via(0).say("hi").await;
        let watcher = cluster.replicas[1].transport();
        let rows = watcher.host().unwrap().follow("bot", "u", 1).await.unwrap();
        assert_eq!(rows[0].text(), "hi");
        assert!(cluster.elapsed() - watcher.delivered()[0].at <= time(within));
        assert_eq!(watcher.shown().iter().any(|(_, it)| *it == Shown::Typing), !notices_are_lost);
    }
}

#[tokio::test(start_paused = true)]
async fn typing_on_another_replica_keeps_the_window_open() {
    let cluster = Cluster::start(2, |bot, _| bot.on_message(echo)).await;
    cluster.via(0).say("a").await;
    for _ in 0..3 {
        sleep("1500ms").await;
        cluster.via(1).signal(EventKind::Typing).await;
    }
    cluster.via(1).say("b").await;
    cluster.via(0).expect("a\nb").await;
}

#[tokio::test(start_paused = true)]
async fn the_platforms_rates_are_shared() {
    let limited =
        |change: fn(&mut botmesh_spi::Rates)| MockTransport::new().with(|it| change(&mut it.rates));
    let by_account = limited(|it| it.account = Some(Rate::new(time("1s"), 2)));
    let by_chat = limited(|it| it.direct = Some(Rate::new(time("1s"), 2)));
    for (platform, chats) in [(by_account, ["a", "b", "c", "d", "e", "f"]), (by_chat, ["a"; 6])] {
        let cluster = Cluster::start_on(platform, 3, |bot, _| bot).await;
        let began = cluster.elapsed();
        for (index, chat) in chats.into_iter().enumerate() {
            cluster.bot(index % 3).send(&cluster.replicas[0].user(chat).chat(), "x").await.unwrap();
        }
        let sent = cluster.replicas[0].transport().delivered();
        assert_eq!(
            sent.iter().map(|it| (it.at - began).as_secs()).collect::<Vec<_>>(),
            [0, 0, 1, 2, 3, 4]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_job_runs_once_in_the_cluster_however_long_it_takes() {
    let runs = Log::default();
    let build = |bot: Builder, _| {
        let runs = runs.clone();
        let tick = async move |_: Errand, ()| {
            runs.push("run");
            sleep("50s").await;
            Ok(())
        };
        bot.job("tick", tick).schedule(Job::new("tick").every("1m"))
    };
    let _cluster = Cluster::start(3, build).await;
    sleep("5m 30s").await;
    assert_eq!(runs.lines().len(), 5);
}

#[tokio::test(start_paused = true)]
async fn an_order_to_slow_down_holds_back_every_replica() {
    let cluster = Cluster::start(2, |bot, _| bot.config(Config::new().send_wait("0s"))).await;
    let began = cluster.elapsed();
    cluster.replicas[0].transport().answer_next(failure(ErrorClass::SlowDownAccount(time("30s"))));
    for (replica, user) in ["a", "b"].into_iter().enumerate() {
        cluster.bot(replica).send(&cluster.replicas[0].user(user).chat(), "x").await.unwrap();
        sleep("1s").await;
    }
    assert_eq!(cluster.replicas[0].user("b").expect("x").await.at - began, time("30s"));
}

#[tokio::test(start_paused = true)]
async fn a_job_is_left_to_the_replica_that_has_its_handler() {
    let build = |bot: Builder, index| match index {
        2 => bot.job("new", async |job: Errand, ()| Ok(job.reply("ran").await?)),
        _ => bot,
    };
    let cluster = Cluster::start(3, build).await;
    let began = cluster.elapsed();
    cluster
        .bot(2)
        .schedule(Job::new("new").after("10s").chat(&cluster.via(0).chat()))
        .await
        .unwrap();
    assert_eq!(cluster.via(0).expect("ran").await.at - began, time("10s"));
}

#[tokio::test(start_paused = true)]
async fn an_id_that_another_replica_has_linked_to_an_allowed_one_is_let_in() {
    let cluster = Cluster::start(2, |bot, _| bot.config(at_once()).on_message(echo)).await;
    cluster.lose_notices(true);
    cluster.bot(0).use_allow_list(true).await.unwrap();
    cluster.bot(0).allow(cluster.replicas[0].user("phone").chat()).await.unwrap();
    cluster.via(1).say("kept out").await;

    let mut link = cluster.via(0).event(EventKind::Typing);
    link.chat.aliases.push("phone".into());
    cluster.replicas[0].transport().admit(vec![link]).await.unwrap();
    cluster.via(1).say("let in").await;
    cluster.via(1).expect("let in").await;
}

#[tokio::test(start_paused = true)]
async fn a_stop_in_typing_on_another_replica_closes_the_turn_only_if_it_follows_the_message() {
    for (stops_first, wait) in [(false, "0s"), (true, "2s")] {
        let cluster = Cluster::start(2, |bot, _| bot.on_message(echo)).await;
        cluster.via(0).say("a").await;
        sleep("1s").await;
        let (user, said) = (cluster.via(1), cluster.elapsed());
        let mut events = [EventKind::Message(Message::new("b", "b")), EventKind::TypingStopped];
        events.rotate_left(stops_first.into());
        cluster.replicas[1]
            .transport()
            .admit(events.map(|it| user.event(it)).into())
            .await
            .unwrap();
        assert_eq!(user.expect("a\nb").await.at - said, time(wait));
    }
}

#[tokio::test(start_paused = true)]
async fn a_replica_that_has_long_been_alone_tells_a_newcomer_at_once() {
    let build = |bot: Builder, _| bot.on_message(echo);
    let cluster = Cluster::start(1, build).await;
    sleep("61s").await;
    let newcomer = Bot::builder(cluster.disk.clone()).coordinator(cluster.lines[0].connection());
    let newcomer = cluster.replicas[0].replica(build(newcomer, 1)).await;
    sleep("10ms").await;
    cluster.via(0).say("hi").await;
    let watcher = newcomer.transport();
    sleep("300ms").await;
    watcher.host().unwrap().follow("bot", "u", 1).await.unwrap();
    assert!(cluster.elapsed() - watcher.delivered()[0].at <= time("10ms"));
}

#[tokio::test(start_paused = true)]
async fn a_replica_tells_the_others_until_a_renewal_has_shown_that_there_are_none() {
    let cluster = Cluster::start(1, |bot, _| bot.config(Config::new().send_wait("0s"))).await;
    let (first, line) = (&cluster.replicas[0], &cluster.lines[0]);
    // It misses the other's joining, and its first renewal fails.
    line.set_down(true);
    let second = Bot::builder(cluster.disk.clone()).coordinator(line.connection());
    let second = first.replica(second).await;
    sleep("5100ms").await;
    line.set_down(false);

    let began = cluster.elapsed();
    first.transport().answer_next(failure(ErrorClass::SlowDownAccount(time("30s"))));
    first.bot().send(&first.user("a").chat(), "x").await.unwrap();
    sleep("100ms").await;
    second.bot().send(&second.user("b").chat(), "x").await.unwrap();
    assert_eq!(second.user("b").expect("x").await.at - began, time("30s"));
}

#[tokio::test(start_paused = true)]
async fn a_hand_written_conversation_moves_and_does_its_work_once() {
    let log = Log::default();
    let build = |bot: Builder, index: usize| {
        let log = log.clone();
        bot.conversation(conversation("go", async move |mut c: Conversation| {
            let first = c.ask("first", "First?").await;
            let noted = c.once("note", async |_| {
                log.push("noted");
                Ok(index)
            });
            let noted = noted.await?;
            let second = c.ask("second", "Second?").await;
            c.say(format!("{first} on {noted}, {second} on {index}")).await;
            Ok(())
        }))
    };
    let cluster = Cluster::start(3, build).await;
    let steps = [("go", "First?"), ("a", "Second?"), ("b", "a on 1, b on 2")];
    for (replica, (said, reply)) in steps.into_iter().enumerate() {
        cluster.via(replica).say(said).await;
        cluster.via(replica).expect(reply).await;
        sleep("1ms").await;
    }
    assert_eq!(log.lines(), ["noted"]);
}

#[tokio::test(start_paused = true)]
async fn an_edit_or_a_cancel_on_another_replica_drops_the_plan() {
    for notices_are_lost in [false, true] {
        let build = |bot: Builder, _| bot.command("cancel", says("no")).on_message(slow_echo("5s"));
        let cluster = Cluster::start(2, build).await;
        cluster.lose_notices(notices_are_lost);
        let id = cluster.via(0).say("lmap").await;
        sleep("3s").await;
        cluster.via(1).edit(&id, "lamp").await;
        sleep("1m").await;
        cluster.via(0).say("rug").await;
        sleep("3s").await;
        cluster.via(1).say("/cancel").await;
        sleep("1m").await;
        assert_eq!(cluster.texts(), ["lamp", "no"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_chats_sends_keep_their_order_and_their_keys_across_replicas() {
    let cluster = Cluster::start(3, |bot, _| bot.config(Config::new().send_wait("0s"))).await;
    let chat = cluster.via(0).chat();
    cluster.replicas[0].transport().answer_next(failure(ErrorClass::SlowDown(time("10s"))));
    for (replica, text) in [(0, "1"), (1, "2"), (2, "3"), (0, "2"), (1, "4")] {
        cluster.bot(replica).send(&chat, Draft::new(text).idempotency_key(text)).await.unwrap();
    }
    sleep("1m").await;
    assert_eq!(cluster.texts(), ["1", "2", "3", "4"]);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_spell_and_a_handoffs_end_are_told_once_in_the_cluster() {
    let log = Log::default();
    let build = |bot: Builder, _| {
        let bot = log.listen(bot, |event| matches!(event, Event::Resumed { .. }).then(String::new));
        bot.on_idle("1m", async |ctx| Ok(ctx.reply("Still there?").await?))
    };
    let cluster = Cluster::start(3, build).await;
    cluster.via(0).say("hi").await;
    let other = cluster.replicas[0].user("other").chat();
    cluster.bot(1).handoff(&other, Handoff::new("").lasting("1m")).await.unwrap();
    sleep("5m").await;
    assert_eq!((cluster.texts(), log.lines().len()), (vec!["Still there?".to_owned()], 1));
}

#[tokio::test(start_paused = true)]
async fn a_closed_window_that_two_replicas_hear_of_sends_one_fallback() {
    for (latency, notices_are_lost) in [("0s", false), ("0s", true), ("1s", false), ("1s", true)] {
        let platform = MockTransport::new().with(|it| it.template = true);
        let cluster = Cluster::start_on(platform, 2, |bot, _| bot).await;
        cluster.lose_notices(notices_are_lost);
        let (first, peers) = (&cluster.replicas[0], [0, 1].map(|index| cluster.via(index)));
        first.transport().set_latency(time(latency));
        let template = botmesh_core::Template::new("update", "en");
        let (chat, draft) = (peers[0].chat(), Draft::new("closed").or_template(template.clone()));
        let closed = failure(ErrorClass::Permanent(Refusal::WindowClosed)).unwrap_err();
        let receipt = botmesh_core::Receipt::new("out-1", botmesh_core::Progress::Failed(closed));
        let (sent, _) = tokio::join!(first.bot().send(&chat, draft), async {
            sleep("500ms").await;
            let report = |index: usize| peers[index].signal(EventKind::Receipt(receipt.clone()));
            tokio::join!(report(1), report(0))
        });
        sent.unwrap();
        sleep("1m").await;
        let contents =
            Vec::from_iter(first.transport().delivered().into_iter().map(|it| it.content));
        assert_eq!(contents, ["closed".into(), template.into()]);
    }
}
