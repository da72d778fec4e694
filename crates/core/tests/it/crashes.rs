use botmesh_core::{Ending, prelude::*};
use botmesh_testing::TestBot;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn an_open_window_and_a_running_plan_survive_with_their_deadline() {
    let test = TestBot::start(bot().on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    user.say("one").await;
    test.advance("1s").await;
    test.crash().await;
    user.say("two").await;
    test.advance("2500ms").await;
    test.crash().await;
    assert_eq!(user.expect("one\ntwo").await.at, time("4500ms"));
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_sealed_turn_resumes_first_with_its_id_text_plan_and_effects() {
    let log = Log::default();
    let (hook, planner, actor) = (log.clone(), log.clone(), log.clone());
    let handler = plan(async move |_: Turn| {
        planner.push("plan");
        Ok(planner.lines().len())
    })
    .act(async move |ctx, planned| {
        let first = ctx.reply("one").await?;
        let was_new = ctx.profile().get::<u32>("n").await?.is_none();
        let count = ctx.profile().update("n", |n: u32| n + 1).await?;
        let work = ctx.once("work", async {
            ctx.reply("nested").await?;
            Ok(actor.lines().len())
        });
        let work = work.await?;
        actor.push(format!(
            "{} {} {planned} {first:?} {was_new} {count} {work} {}",
            ctx.id(),
            ctx.text(),
            ctx.is_first_contact()
        ));
        sleep("10s").await;
        Ok(ctx.reply("two").await?)
    });
    let bot = bot().before(async move |ctx| {
        Ok(Next::Rewrite(format!("{} #{}", ctx.text(), hook.lines().len())))
    });
    let test = TestBot::start(bot.command("later", says("later")).on_message(handler)).await;
    let user = test.user("a");
    user.say("x").await;
    test.advance("5s").await;
    user.say("/later").await;
    test.crash().await;
    for text in ["one", "nested", "two", "later"] {
        user.expect(text).await;
    }
    let [plan, before, after] = &log.lines()[..] else { panic!("{:?}", log.lines()) };
    assert_eq!((plan.as_str(), before), ("plan", after));
    assert!(before.ends_with(" x #0 1 Sent([\"out-1\"]) true 1 1 true"), "{before}");
}

#[tokio::test(start_paused = true)]
async fn plain_writes_commit_with_the_turn_or_not_at_all() {
    let count = async |ctx: Ctx| {
        let count = ctx.chat_state().get::<u32>("n").await?.unwrap_or(0) + 1;
        ctx.chat_state().set("n", &count)?;
        sleep("1s").await;
        Ok(ctx.reply(count.to_string()).await?)
    };
    let test = TestBot::start(eager().on_message(count)).await;
    for expected in ["1", "2"] {
        test.user("a").say("x").await;
        test.advance("500ms").await;
        test.crash().await;
        test.user("a").expect(expected).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_send_in_flight_is_repeated_once_under_its_key_or_by_choice_never() {
    for (repeat, crashes, copies) in [(true, 1, 2), (true, 3, 2), (false, 1, 1)] {
        let config = Config::new().quiet_window("0s").repeat_unknown_sends(repeat);
        let test = TestBot::start(bot().config(config).on_message(echo)).await;
        test.transport().set_latency(time("1s"));
        test.user("a").say("x").await;
        for _ in 0..crashes {
            test.advance("500ms").await;
            test.crash().await;
        }
        test.advance("1m").await;
        let delivered = test.transport().delivered();
        assert_eq!(delivered.len(), copies);
        assert!(delivered.iter().all(|it| it.idempotency_key == delivered[0].idempotency_key));
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_keeps_killing_the_process_is_given_up_and_bystanders_are_not() {
    for kills_in_plan in [false, true] {
        let (kill, mut killed) = tokio::sync::mpsc::unbounded_channel();
        let die = move || async move {
            sleep("1s").await;
            kill.send(()).unwrap();
            std::future::pending::<Outcome>().await
        };
        let bot = match kills_in_plan {
            true => eager().when("poison", plan(move |_: Turn| die()).act(async |_, ()| Ok(()))),
            false => eager().when("poison", move |_: Ctx| die()),
        };
        let test = TestBot::start(bot.on_message(slow_echo("5s"))).await;
        let (victim, bystanders) = (test.user("m"), ["a", "z"].map(|id| test.user(id)));
        victim.say("poison").await;
        victim.say("next").await;
        for bystander in &bystanders {
            bystander.say("innocent").await;
        }
        let mut crashes = 0;
        while tokio::time::timeout(time("1m"), killed.recv()).await.is_ok() {
            crashes += 1;
            test.crash().await;
        }
        assert_eq!(crashes, 5);
        victim.expect(APOLOGY).await;
        victim.expect("next").await;
        for bystander in &bystanders {
            bystander.expect("innocent").await;
        }
        let reason = "the process died 5 times before this turn could finish";
        assert_eq!(endings(&test, &victim).await[0], Ending::Failed(reason.into()));
        let [letter] = &test.bot().dead_letters(None, 10).await.unwrap()[..] else { panic!() };
        assert_eq!(letter.chat, Some(victim.chat()));

        // An operator's retry starts with a clean record.
        test.bot().retry(&letter.id).await.unwrap();
        assert!(tokio::time::timeout(time("1m"), killed.recv()).await.is_ok());
    }
}

#[tokio::test(start_paused = true)]
async fn concurrent_effects_and_a_failed_one_replay_as_they_happened() {
    let log = Log::default();
    let work = log.clone();
    let refund = async move |ctx: Ctx| {
        let (ctx, work) = (&ctx, &work);
        let refund = |item: &'static str, delay| async move {
            let done = ctx.once("refund", async {
                sleep(delay).await;
                work.push(item);
                if item == "rug" { Err("declined".into()) } else { Ok(item.to_owned()) }
            });
            done.await.unwrap_or_else(|error| error.to_string())
        };
        let results =
            tokio::join!(biased; refund("lamp", "2s"), refund("desk", "1s"), refund("rug", "3s"));
        ctx.reply(format!("{results:?}")).await?;
        sleep("10s").await;
        Ok(ctx.reply(format!("still {results:?}")).await?)
    };
    let test = TestBot::start(eager().on_message(refund)).await;
    let user = test.user("a");
    user.say("x").await;
    test.advance("5s").await;
    test.crash().await;
    user.expect(r#"("lamp", "desk", "declined")"#).await;
    user.expect(r#"still ("lamp", "desk", "declined")"#).await;
    assert_eq!(log.lines(), ["desk", "lamp", "rug"]);
}

#[tokio::test(start_paused = true)]
async fn a_resumed_turn_is_not_turned_aside_by_a_hook_or_a_predicate_that_changes_its_mind() {
    let log = Log::default();
    let (hook, predicate) = (log.clone(), log.clone());
    let bot = eager()
        .before(async move |ctx| match hook.lines().is_empty() {
            true => Ok(ctx.reply("hook").await.map(|_| Next::Continue)?),
            false => Ok(Next::Stop),
        })
        .when(
            Trigger::predicate(move |_: &Turn| predicate.lines().is_empty()),
            async move |ctx: Ctx| {
                log.push("entered");
                sleep("1s").await;
                Ok(ctx.reply("first choice").await?)
            },
        );
    let test = TestBot::start(bot.on_message(says("second choice"))).await;
    test.user("a").say("x").await;
    test.user("a").expect("hook").await;
    test.advance("500ms").await;
    test.crash().await;
    test.user("a").expect("first choice").await;
}

#[tokio::test(start_paused = true)]
async fn deeply_nested_input_can_be_read_back() {
    let mut form = botmesh_core::Form::default();
    form.data = serde_json::from_str(&format!("{}{}", "[".repeat(127), "]".repeat(127))).unwrap();
    let recall = async |ctx: Ctx| Ok(ctx.reply(ctx.history(9).await.len().to_string()).await?);
    let user = TestBot::start(bot().on_message(recall)).await.user("a");
    user.send(botmesh_core::Message::default().with(botmesh_core::Part::Form(form))).await;
    user.expect("0").await;
    user.say("x").await;
    user.expect("2").await;
}

#[tokio::test(start_paused = true)]
async fn what_a_once_wrote_is_there_after_a_replay_that_skips_it() {
    let credit = async |ctx: Ctx| {
        ctx.profile().set("balance", &5)?;
        ctx.once("credit", async {
            ctx.profile().update("balance", |balance: u32| balance + 10).await?;
            Ok(ctx.chat_state().set("order", &7)?)
        })
        .await?;
        sleep("1s").await;
        let state = (
            ctx.profile().get::<u32>("balance").await?,
            ctx.chat_state().get::<u32>("order").await?,
        );
        Ok(ctx.reply(format!("{state:?}")).await?)
    };
    let test = TestBot::start(eager().on_message(credit)).await;
    test.user("a").say("x").await;
    test.advance("500ms").await;
    test.crash().await;
    test.user("a").expect("(Some(15), Some(7))").await;
}

#[tokio::test(start_paused = true)]
async fn a_fragment_that_acted_alone_does_so_again() {
    let slow = async |ctx: Ctx| {
        sleep("1s").await;
        echo(ctx).await
    };
    let test =
        TestBot::start(bot().when(Trigger::predicate(|turn: &Turn| turn.text() == "yes"), slow))
            .await;
    test.user("a").say("hmm").await;
    test.user("a").say("yes").await;
    test.advance("2500ms").await;
    test.crash().await;
    test.user("a").expect("yes").await;
}

#[tokio::test(start_paused = true)]
async fn a_welcome_that_a_crash_cuts_short_is_finished_and_not_given_again() {
    let welcome = async |ctx: Ctx| {
        ctx.reply("Hello.").await?;
        sleep("5s").await;
        Ok(ctx.reply("Welcome.").await?)
    };
    let test = TestBot::start(eager().when(Trigger::welcome(), welcome).on_message(echo)).await;
    let user = test.user("a");
    user.say("one").await;
    user.say("two").await;
    test.advance("1s").await;
    test.crash().await;
    for text in ["Hello.", "Welcome.", "two"] {
        user.expect(text).await;
    }
}

#[tokio::test(start_paused = true)]
async fn hooks_and_the_once_under_way_repeat_and_a_listener_does_not() {
    let log = Log::default();
    let (hook, work) = (log.clone(), log.clone());
    let order = async move |ctx: Ctx| {
        for step in ["reserve", "charge"] {
            let step = ctx.once(step, async {
                work.push(step);
                sleep("2s").await;
                Ok(())
            });
            step.await?;
        }
        Ok(())
    };
    let bot = log.listen(eager(), |event| match event {
        Event::UnknownCommand { .. } => Some("arrived".into()),
        Event::Turn { .. } => Some("finished".into()),
        _ => None,
    });
    let bot = bot.on_message(order).before(async move |_| {
        sleep("1ms").await;
        hook.push("hook");
        Ok(Next::Continue)
    });
    let test = TestBot::start(bot).await;
    test.user("a").say("/order").await;
    for _ in 0..2 {
        test.advance("3s").await;
        test.crash().await;
    }
    test.advance("1m").await;
    assert_eq!(log.lines(), ["arrived", "hook", "reserve", "charge", "hook", "charge", "finished"]);
}

#[tokio::test(start_paused = true)]
async fn a_conversations_step_and_a_hooks_writes_commit_together() {
    let slow = async |_: Ctx, _| {
        sleep("5s").await;
        Ok(())
    };
    let survey = flow("survey").ask("a", "A?").run("slow", slow).ask("b", "B?");
    let test = TestBot::start(eager().flow(survey).before(async |ctx| {
        ctx.profile().set("said", ctx.text())?;
        Ok(Next::Continue)
    }))
    .await;
    let user = test.user("a");
    let stored = async || {
        let found = test.bot().inspect(&user.chat(), &user.user()).await.unwrap();
        format!("{} {}", found.profile["said"], found.conversation.unwrap().question.unwrap())
    };
    user.say("survey").await;
    user.say("answer").await;
    test.advance("1s").await;
    test.crash().await;
    assert_eq!(stored().await, r#""survey" a"#);
    test.advance("6s").await;
    assert_eq!(stored().await, r#""answer" b"#);
}
