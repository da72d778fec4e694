use botmesh_core::{EventKind, Message, Timestamp, prelude::*};
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

pub(crate) async fn say(job: Errand, text: String) -> Outcome<Delivery> {
    Ok(job.reply(text).await?)
}

/// A job for the chat `a`, with this as its payload.
pub(crate) fn saying(text: &str) -> Job {
    Job::new("say").payload(text).chat(&ChatKey::new("mock", "bot", "a"))
}

fn utc(text: &str) -> Timestamp {
    let since_epoch = humantime::parse_rfc3339(text).unwrap().duration_since(std::time::UNIX_EPOCH);
    Timestamp::default() + since_epoch.unwrap()
}

/// What was delivered, each with its time.
fn timeline(transport: &MockTransport) -> Vec<String> {
    let delivered = transport.delivered();
    delivered
        .iter()
        .map(|it| format!("{} {}", humantime::format_duration(it.at), it.text()))
        .collect()
}

async fn downtime(test: &TestBot, length: &str) {
    test.bot().abort().await;
    test.advance(length).await;
    test.resume().await;
}

#[tokio::test(start_paused = true)]
async fn a_job_runs_but_does_not_reply_while_the_access_lists_shut_its_user_out() {
    let log = Log::default();
    let seen = log.clone();
    let remind = async move |job: Errand, (): ()| {
        seen.push(format!("{}", job.reply("ping").await? == Delivery::Stopped));
        Ok(())
    };
    let begin = async |ctx: Ctx| Ok(ctx.schedule(Job::new("remind").every("1m")).await?);
    let test = TestBot::start(eager().job("remind", remind).on_message(begin)).await;
    let (bot, user) = (test.bot(), test.user("a"));
    user.say("go").await;
    test.advance("1ms").await;
    bot.block(user.user()).await.unwrap();
    user.expect_silence("61s").await;
    bot.unblock(user.user()).await.unwrap();
    bot.use_allow_list(true).await.unwrap();
    user.expect_silence("1m").await;
    bot.allow(user.user()).await.unwrap();
    test.advance("1m").await;
    user.expect("ping").await;
    assert_eq!(log.lines(), ["true", "true", "false"]);
}

#[tokio::test(start_paused = true)]
async fn jobs_run_exactly_on_time() {
    let test = TestBot::start(bot().job("say", say)).await;
    let now = test.bot().now();
    for job in [
        saying("now"),
        saying("soon").after("250ms"),
        saying("later").after("20m 1ms"),
        saying("at").at(now + time("90s")),
        saying("every").every("8m"),
        saying("offset").after("1m").every("15m"),
    ] {
        test.bot().schedule(job).await.unwrap();
    }
    test.advance("1ms").await;
    test.bot().schedule(saying("past").at(Timestamp::default())).await.unwrap();
    test.advance("21m").await;
    let mut timeline = timeline(test.transport());
    timeline[6..8].sort();
    let expected = [
        "0s now",
        "1ms past",
        "250ms soon",
        "1m offset",
        "1m 30s at",
        "8m every",
        "16m every",
        "16m offset",
        "20m 1ms later",
    ];
    assert_eq!(timeline, expected);
}

#[tokio::test(start_paused = true)]
async fn a_turns_reminder_knows_its_user_and_is_not_moved_or_doubled_by_a_crash() {
    let remind = async |ctx: Ctx| {
        ctx.schedule(Job::new("remind").payload(ctx.args()).after("10m")).await?;
        sleep("10s").await;
        Ok(())
    };
    let builder = bot().command("remind", remind).job("remind", async |job, text: String| {
        Ok(job.reply(format!("{}: {text}", job.user().unwrap().id())).await?)
    });
    let test = TestBot::start(builder).await;
    test.member("group", "a").say("/remind tea").await;
    test.advance("5s").await;
    test.crash().await;
    test.advance("1h").await;
    assert_eq!(timeline(test.transport()), ["10m a: tea"]);
    assert_eq!(test.transport().delivered()[0].chat, "group");
}

#[tokio::test(start_paused = true)]
async fn what_fell_due_during_downtime_runs_once_and_keeps_its_rhythm() {
    for (job, expected) in [
        (saying("x").after("5m"), &["45m x"][..]),
        (saying("x").every("10m"), &["45m x", "50m x", "1h x"]),
        (saying("x").cron("*/20 * * * *", "UTC"), &["45m x", "1h x"]),
    ] {
        let builder = bot().clock_at(utc("2030-01-01T00:00:00Z")).job("say", say);
        let test = TestBot::start(builder).await;
        test.bot().schedule(job).await.unwrap();
        downtime(&test, "45m").await;
        test.advance("16m").await;
        assert_eq!(timeline(test.transport()), expected);
        test.bot().stop().await;
    }
}

#[tokio::test(start_paused = true)]
async fn cron_runs_once_in_the_night_of_each_daylight_saving_change() {
    // Madrid's clocks change at 01:00 UTC, and 02:30 is skipped in March and repeated in October.
    for (midnight, expected) in [
        ("2030-03-31T00:00:00Z", ["1h night", "2h morning", "1day 30m night"]),
        ("2030-10-27T00:00:00Z", ["30m night", "3h morning", "1day 1h 30m night"]),
    ] {
        let builder = (bot().clock_at(utc(midnight)).job("say", say))
            .schedule(saying("night").cron("30 2 * * *", "Europe/Madrid"))
            .schedule(saying("morning").key("sunday").cron("0 4 * * SUN", "Europe/Madrid"));
        let test = TestBot::start(builder).await;
        test.advance("4h").await;
        downtime(&test, "20h").await;
        test.advance("2h").await;
        assert_eq!(timeline(test.transport()), expected);
        test.bot().stop().await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_key_cancels_or_replaces_a_job_of_its_own_chat_even_at_the_last_moment() {
    let test = TestBot::start(bot().job("say", say)).await;
    let (bot, chat) = (test.bot(), test.user("a").chat());
    let unnamed = bot.schedule(saying("cancelled").every("1m")).await.unwrap();
    bot.schedule(saying("replaced").key("k").after("1m")).await.unwrap();
    bot.schedule(saying("other").chat(&test.user("b").chat()).key("k").after("1m")).await.unwrap();
    test.advance("59999ms").await;
    assert!(!bot.cancel_job(None, &unnamed).await.unwrap());
    assert!(bot.cancel_job(Some(&chat), &unnamed).await.unwrap());
    assert!(!bot.cancel_job(Some(&chat), &unnamed).await.unwrap());
    bot.schedule(saying("new").key("k").after("501ms")).await.unwrap();
    test.advance("10m").await;
    assert_eq!(timeline(test.transport()), ["1m other", "1m 500ms new"]);
}

#[tokio::test(start_paused = true)]
async fn a_turn_cancels_once_however_often_it_is_replayed() {
    let cancel = async |ctx: Ctx| {
        ctx.cancel_job("k").await?;
        sleep("10s").await;
        Ok(())
    };
    let test = TestBot::start(eager().job("say", say).on_message(cancel)).await;
    test.bot().schedule(saying("old").key("k").after("2s")).await.unwrap();
    test.user("a").say("stop").await;
    test.advance("5s").await;
    test.bot().schedule(saying("new").key("k").after("1m")).await.unwrap();
    test.crash().await;
    test.advance("5m").await;
    assert_eq!(timeline(test.transport()), ["1m 5s new"]);
}

#[tokio::test(start_paused = true)]
async fn a_key_means_the_same_job_under_every_id_of_a_chat() {
    let change = async |ctx: Ctx| {
        ctx.cancel_job("cancelled inside").await?;
        Ok(ctx.schedule(Job::new("say").payload("inside").key("inside").after("2m")).await?)
    };
    let test = TestBot::start(eager().job("say", say).on_message(change)).await;
    let (bot, peer) = (test.bot(), test.user("scoped"));
    for key in ["cancelled inside", "cancelled outside", "inside", "outside"] {
        bot.schedule(saying("old").key(key).after("1m")).await.unwrap();
    }
    let mut event = peer.event(EventKind::Message(Message::new("1", "hi")));
    event.chat.aliases = vec!["a".into()];
    test.transport().admit(vec![event]).await.unwrap();
    let cancelled = bot.cancel_job(Some(&test.user("a").chat()), "cancelled outside").await;
    bot.schedule(saying("outside").key("outside").after("3m")).await.unwrap();
    test.advance("5m").await;
    assert_eq!(timeline(test.transport()), ["2m inside", "3m outside"]);
    assert!(cancelled.unwrap());
}

#[tokio::test(start_paused = true)]
async fn a_run_that_has_begun_finishes_and_never_overlaps_the_next() {
    let slow = async |job: Errand, text| {
        sleep("90s").await;
        say(job, text).await
    };
    let test = TestBot::start(bot().job("say", slow)).await;
    let key = test.bot().schedule(saying("x").every("1m")).await.unwrap();
    test.advance("4m").await;
    assert!(test.bot().cancel_job(Some(&test.user("a").chat()), &key).await.unwrap());
    test.advance("10m").await;
    assert_eq!(timeline(test.transport()), ["2m 30s x", "4m 30s x"]);
}

#[tokio::test(start_paused = true)]
async fn a_deploy_moves_a_standing_job_only_if_its_schedule_changed() {
    let (disk, transport) = (Disk::default(), MockTransport::new());
    for (job, uptime) in [
        (Some(saying("first").every("10m")), "15m"),
        (Some(saying("first").every("10m")), "10m"),
        (Some(saying("reworded").every("10m")), "10m"),
        (Some(saying("faster").every("7m")), "10m"),
        (None, "30m"),
    ] {
        let now = Timestamp::default() + transport.elapsed();
        let builder = Bot::builder(disk.clone()).clock_at(now).job("say", say);
        let builder = job.into_iter().fold(builder, Builder::schedule);
        let test = TestBot::start_on(transport.clone(), builder).await;
        test.advance(uptime).await;
        test.bot().stop().await;
    }
    assert_eq!(timeline(&transport), ["10m first", "20m first", "30m reworded", "42m faster"]);
}

#[tokio::test(start_paused = true)]
async fn more_jobs_than_have_tasks_all_run_when_they_are_due() {
    let log = Log::default();
    let noted = log.clone();
    let builder = bot().job("note", async move |job, ()| {
        noted.push(job.id());
        Ok(())
    });
    let test = TestBot::start(builder).await;
    test.bot().stop().await;
    for _ in 0..12_000 {
        test.bot().schedule(Job::new("note").after("5500ms")).await.unwrap();
    }
    test.resume().await;
    test.advance("5500ms").await;
    let ids = log.settled().await;
    assert_eq!(
        (ids.len(), ids.iter().collect::<std::collections::HashSet<_>>().len()),
        (12_000, 12_000)
    );
}

#[tokio::test(start_paused = true)]
async fn mistakes_are_refused_where_they_are_made() {
    let test = TestBot::start(bot().job("say", say)).await;
    for (job, problem) in [
        (Job::new("missing"), "it has no handler"),
        (saying("").after("soon"), "soon"),
        (saying("").every("0s"), "more than zero"),
        (saying("").cron("61 * * * *", "UTC"), "61"),
        (saying("").cron("0 9 * * *", "Mars/Olympus"), "Mars/Olympus"),
    ] {
        let error = test.bot().schedule(job.clone()).await.unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
        let builder = bot().transport(MockTransport::new()).job("say", say).schedule(job);
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(problem) && error.contains(file!()), "{error}");
    }
    let base = || bot().transport(MockTransport::new()).job("say", say);
    for (builder, problem) in [
        (base().job("say", say), "has a handler already"),
        (base().job("botmesh.say", say), "cannot be empty or start with"),
        (base().schedule(saying("")), "needs `every` or `cron`"),
        (base().schedule(saying("").every("1m")).schedule(saying("").every("2m")), "its own `key`"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_calm_bot_seldom_reads_its_store_and_still_keeps_time() {
    let disk = Disk::default();
    let ring = async |job: Errand, ()| Ok(job.reply("ring").await?);
    let survey = flow("survey").ask("age", "Age?").timeout("5h 7s").timeout_text("late");
    let test = TestBot::start(Bot::builder(disk.clone()).job("ring", ring).flow(survey)).await;
    let user = test.user("a");
    let after = async |wait: &str, text: &str| {
        user.expect_silence(time(wait) - time("50ms")).await;
        test.advance("100ms").await;
        assert_eq!(test.transport().delivered().pop().unwrap().text(), text, "after {wait}");
        user.expect(text).await;
    };
    for wait in ["3s", "61s", "3h 13s"] {
        test.advance("10m 17s").await;
        test.bot().schedule(Job::new("ring").chat(&user.chat()).after(wait)).await.unwrap();
        after(wait, "ring").await;
    }
    user.say("survey").await;
    user.expect("Age?").await;
    disk.faults.lock().polls = 0;
    after("5h 7s", "late").await;
    let polls = disk.faults.lock().polls;
    assert!(polls < 5 * 3600 / 4, "{polls} polls");
}

#[tokio::test(start_paused = true)]
async fn a_job_is_on_time_though_the_bot_grew_calm_while_it_was_being_stored() {
    let disk = Disk::default();
    let chat = ChatKey::new("mock", "bot", "a");
    let ring = async move |job: Errand, ()| Ok(job.send(&chat, "ring").await?);
    let test = TestBot::start(Bot::builder(disk.clone()).job("ring", ring)).await;
    test.advance("500ms").await;
    // Only the one write is slow.
    disk.faults.lock().latency = time("70s");
    let recovers = async {
        sleep("1ms").await;
        disk.faults.lock().latency = time("0s");
    };
    tokio::join!(test.bot().schedule(Job::new("ring").after("80s")), recovers).0.unwrap();
    assert_eq!(test.user("a").expect("ring").await.at, time("80500ms"));
}
