use botmesh_core::{Builder, Ending, ErrorClass, Refusal, prelude::*};
use botmesh_testing::TestBot;

use crate::support::*;

fn reporting(log: &Log) -> Builder {
    log.listen(eager(), |event| match event {
        Event::Error { error, turn: Some(_), .. } => Some(error.to_string()),
        Event::Turn { .. } => Some("finished".into()),
        _ => None,
    })
}

#[tokio::test(start_paused = true)]
async fn an_error_a_panic_or_a_timeout_costs_that_turn_only() {
    let log = Log::default();
    let bot = reporting(&log)
        .when("error", async |ctx: Ctx| -> Outcome {
            ctx.chat_state().set("kept", "kept")?;
            Err("no stock".into())
        })
        .when("panic", async |_: Ctx| -> Outcome { panic!("at {}", 3) })
        .when("hang", async |_: Ctx| std::future::pending::<Outcome>().await)
        .when(
            Trigger::predicate(|turn: &Turn| turn.text() == "predicate" && panic!("in a test")),
            echo,
        )
        .on_message(async |ctx: Ctx| {
            Ok(ctx.reply(ctx.chat_state().get::<String>("kept").await?.unwrap()).await?)
        });
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    for (text, at) in [("error", "0s"), ("panic", "0s"), ("predicate", "0s"), ("hang", "2m")] {
        user.say(text).await;
        assert_eq!(user.expect(APOLOGY).await.at, time(at));
    }
    user.say("fine").await;
    user.expect("kept").await;
    assert_eq!(
        log.settled().await,
        ["no stock", "panicked: at 3", "panicked: in a test", "timed out after 2m", "finished"]
    );
    assert_eq!(endings(&test, &user).await[0], Ending::Failed("no stock".into()));
    assert_eq!(test.bot().dead_letters(None, 10).await.unwrap().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn there_is_no_apology_if_the_turn_or_an_error_hook_sent_or_tried_to() {
    let log = Log::default();
    let bot = reporting(&log)
        .on_error(async |ctx, error| match ctx.text() {
            "hooked" => Ok(ctx.reply(format!("Oh: {error}")).await.map(drop)?),
            _ => panic!("a hook can fail too"),
        })
        .when("hooked", async |_: Ctx| -> Outcome { Err("no".into()) })
        .on_message(echo);
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    test.transport().answer_next(failure(ErrorClass::Permanent(Refusal::Invalid)));
    user.say("refused").await;
    user.say("hooked").await;
    user.expect("Oh: no").await;
    user.expect_silence("1m").await;
    assert_eq!(log.lines(), ["the send failed: it failed", "no"]);
}

#[tokio::test(start_paused = true)]
async fn a_failed_plan_is_tried_twice_more() {
    for (failures, reply) in [(2, "planned"), (3, APOLOGY)] {
        let tries = Log::default();
        let log = tries.clone();
        let flaky = plan(async move |_: Turn| {
            log.push("try");
            if log.lines().len() > failures { Ok(()) } else { Err("not yet".into()) }
        });
        let user = TestBot::start(
            eager().on_message(flaky.act(async |ctx, ()| Ok(ctx.reply("planned").await?))),
        )
        .await
        .user("a");
        user.say("x").await;
        user.expect(reply).await;
        assert_eq!(tries.lines().len(), 3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_plan_can_decline_its_retries() {
    let tries = Log::default();
    let log = tries.clone();
    let hopeless = plan(async move |_: Turn| -> Outcome {
        log.push("try");
        Err(Failure::from("a bad key").without_retry())
    });
    let bot = eager().on_message(hopeless.act(async |_, ()| Ok(())));
    let user = TestBot::start(bot).await.user("a");
    user.say("x").await;
    user.expect(APOLOGY).await;
    assert_eq!(tries.lines(), ["try"]);
}

#[tokio::test(start_paused = true)]
async fn an_after_hooks_error_is_reported_and_does_not_fail_the_turn() {
    let log = Log::default();
    let test = TestBot::start(reporting(&log).after(async |_| Err("no audit".into()))).await;
    test.user("a").say("x").await;
    test.user("a").expect_silence("1s").await;
    assert_eq!(log.lines(), ["no audit", "finished"]);
}

#[tokio::test(start_paused = true)]
async fn a_retried_turn_keeps_its_id_and_repeats_only_what_failed() {
    let log = Log::default();
    let seen = log.clone();
    let order = async move |ctx: Ctx| {
        seen.push(ctx.id());
        ctx.once("charge", async {
            seen.push("charged");
            Ok(())
        })
        .await?;
        ctx.reply("paid").await?;
        Ok(ctx.reply("receipt").await?)
    };
    let test = TestBot::start(eager().on_message(order)).await;
    let user = test.user("a");
    test.transport().answer_next(Ok(botmesh_spi::Sent::new("1")));
    test.transport().answer_next(failure(ErrorClass::Permanent(Refusal::Invalid)));
    user.say("x").await;
    user.expect("paid").await;
    user.expect_silence("1m").await;

    test.bot().retry(&test.bot().dead_letters(None, 1).await.unwrap()[0].id).await.unwrap();
    user.expect("receipt").await;
    let [id, charged, same_id] = &log.lines()[..] else { panic!("{:?}", log.lines()) };
    assert_eq!((id, charged.as_str()), (same_id, "charged"));
    assert_eq!(endings(&test, &user).await, [Ending::Consumed("catch-all".into())]);
    assert!(test.bot().dead_letters(None, 1).await.unwrap().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_retry_does_not_take_the_apology_for_its_reply() {
    let log = Log::default();
    let second_time_lucky = async move |ctx: Ctx| {
        log.push("run");
        if log.lines().len() == 1 { Err("not yet".into()) } else { echo(ctx).await }
    };
    let test = TestBot::start(eager().on_message(second_time_lucky)).await;
    let user = test.user("a");
    user.say("x").await;
    user.expect(APOLOGY).await;
    test.advance("1s").await;
    test.bot().retry(&test.bot().dead_letters(None, 1).await.unwrap()[0].id).await.unwrap();
    user.expect("x").await;
}

#[tokio::test(start_paused = true)]
async fn a_store_outage_is_an_interruption_and_not_the_handlers_error() {
    let (disk, log) = (Disk::default(), Log::default());
    let runs = log.clone();
    let handler = async move |ctx: Ctx| {
        runs.push("run");
        sleep("1s").await;
        echo(ctx).await
    };
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(handler)).await;
    let user = test.user("a");
    user.say("x").await;
    test.advance("2500ms").await;
    disk.faults.lock().is_down = true;
    user.expect_silence("10m").await;
    disk.faults.lock().is_down = false;
    user.expect("x").await;
    assert_eq!(
        (log.lines().len(), endings(&test, &user).await),
        (1, vec![Ending::Consumed("catch-all".into())])
    );
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_takes_another_path_repeats_nothing_and_tries_failed_work_again() {
    let log = Log::default();
    let work = log.clone();
    let order = async move |ctx: Ctx| {
        if ctx.chat_state().get::<bool>("greeted").await?.is_none() {
            ctx.reply("hello").await?;
            ctx.chat_state().set("greeted", &true)?;
        }
        for step in ["refund", "label"] {
            let step = ctx.once(step, async {
                work.push(step);
                if work.lines().len() == 2 { Err("no printer".into()) } else { Ok(step.to_owned()) }
            });
            ctx.reply(step.await?).await?;
        }
        Ok(())
    };
    let test = TestBot::start(eager().on_message(order)).await;
    let user = test.user("a");
    user.say("x").await;
    test.advance("1s").await;
    test.bot().retry(&test.bot().dead_letters(None, 1).await.unwrap()[0].id).await.unwrap();
    for text in ["hello", "refund", "label"] {
        user.expect(text).await;
    }
    assert_eq!(log.lines(), ["refund", "label", "label"]);
}

#[tokio::test(start_paused = true)]
async fn a_retry_repeats_neither_a_queued_send_nor_failed_work_that_was_made_up_for() {
    let log = Log::default();
    let work = log.clone();
    let order = async move |ctx: Ctx| {
        for provider in ["first", "second"] {
            let charge = ctx.once("charge", async {
                work.push(provider);
                if work.lines().len() == 1 { Err("declined".into()) } else { Ok(()) }
            });
            if charge.await.is_ok() {
                break;
            }
        }
        ctx.reply("paid").await?;
        work.push("end");
        if work.lines().len() == 3 { Err("no printer".into()) } else { Ok(()) }
    };
    let test = TestBot::start(eager().on_message(order)).await;
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("5m"))));
    test.user("a").say("x").await;
    test.advance("1m").await;
    test.bot().retry(&test.bot().dead_letters(None, 1).await.unwrap()[0].id).await.unwrap();
    test.user("a").expect("paid").await;
    test.user("a").expect_silence("1m").await;
    assert_eq!(log.lines(), ["first", "second", "end", "end"]);
}

#[tokio::test(start_paused = true)]
async fn error_hooks_hear_of_a_panic_a_timeout_and_a_before_hooks_error() {
    let bot = eager()
        .on_error(async |ctx, error| Ok(ctx.reply(error.to_string()).await.map(drop)?))
        .before(async |ctx| match ctx.text() {
            "hook" => Err("the hook failed".into()),
            _ => Ok(Next::Continue),
        })
        .when("panic", async |_: Ctx| -> Outcome { panic!("oops") })
        .when("hang", async |_: Ctx| std::future::pending::<Outcome>().await);
    let user = TestBot::start(bot.on_message(echo)).await.user("a");
    for (text, told) in
        [("panic", "panicked: oops"), ("hang", "timed out after 2m"), ("hook", "the hook failed")]
    {
        user.say(text).await;
        user.expect(told).await;
    }
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_listener_that_fails_or_hangs_costs_neither_a_turn_nor_another_listener() {
    let log = Log::default();
    let bot = eager()
        .on_event(async |_, _| panic!("the listener broke"))
        .on_event(async |_, _| std::future::pending().await);
    let bot = log.listen(bot, |event| matches!(event, Event::Turn { .. }).then(String::new));
    let user = TestBot::start(bot.on_message(echo)).await.user("a");
    for text in ["one", "two"] {
        user.say(text).await;
        assert_eq!(user.expect(text).await.at, time("0s"));
    }
    assert_eq!(log.settled().await.len(), 2);
}
