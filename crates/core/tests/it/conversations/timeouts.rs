//! Questions that time out, and sleeps.

use botmesh_core::{ErrorClass, NoAnswer};

use super::*;
use crate::support::{bot, eager, failure, says, time};

fn quick() -> Flow {
    flow("go").ask("n", Question::integer("?").timeout("1m")).say("Thanks.")
}

#[tokio::test(start_paused = true)]
async fn a_question_times_out_exactly_23_hours_after_it_was_sent_and_holds_no_task_meanwhile() {
    let (test, user, log) = start(bot().flow(signup())).await;
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    test.advance("1s").await;
    let idle = tasks();
    user.say("signup").await;
    let asked = user.expect("Name?").await.at;
    test.advance("1s").await;
    assert_eq!(tasks(), idle);
    test.crash().await;
    test.advance("22h 59m").await;
    assert_eq!(user.expect(TIMED_OUT).await.at - asked, time("23h"));
    talk(&user, &[("A", "A")]).await;
    assert_eq!(log.lines(), ["signup: TimedOut"]);
}

#[tokio::test(start_paused = true)]
async fn the_question_its_flow_and_the_bot_decide_in_that_order() {
    let handler = |text: &'static str| {
        async move |ctx: Ctx| Ok(ctx.reply(format!("{text} {}", ctx.messages().len())).await?)
    };
    let bot = bot()
        .config(Config::new().question_timeout("30s"))
        .on_question_timeout(handler("bot"))
        .flow(flow("a").ask("q", "?"))
        .flow(flow("b").timeout("20s").timeout_text("flow").ask("q", "?"))
        .flow(
            flow("c")
                .timeout("20s")
                .timeout_text("flow")
                .ask("q", Question::text("?").timeout("500ms").on_timeout(handler("own"))),
        )
        .flow(
            flow("d")
                .timeout("20s")
                .sub_flow("in", flow("inner").timeout_text("inner").ask("q", "?")),
        );
    let (_test, user, _) = start(bot).await;
    for (name, text, after) in [
        ("a", "bot 0", "30s"),
        ("b", "flow", "20s"),
        ("c", "own 0", "500ms"),
        ("d", "inner", "20s"),
    ] {
        user.say(name).await;
        let asked = user.expect("?").await.at;
        assert_eq!(user.expect(text).await.at - asked, time(after));
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_that_fell_in_downtime_fires_once_and_before_a_late_answer() {
    let (test, user, _) = start(eager().flow(quick())).await;
    talk(&user, &[("go", "?")]).await;
    test.bot().stop().await;
    test.advance("1h").await;
    test.resume().await;
    talk(&user, &[("5", TIMED_OUT)]).await;
    user.expect("5").await;
    test.advance("1s").await;
    test.crash().await;
    user.expect_silence("1h").await;
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_came_in_time_beats_the_timeout_even_after_downtime() {
    for downtime in ["0s", "1h"] {
        let (test, user, _) = start(bot().flow(quick())).await;
        talk(&user, &[("go", "?")]).await;
        test.advance("59s").await;
        user.say("5").await;
        test.bot().abort().await;
        test.advance(downtime).await;
        test.resume().await;
        user.expect("Thanks.").await;
        user.expect_silence("1h").await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_time_counts_from_when_a_held_up_question_went_out() {
    for wait in ["10s", "5m"] {
        let (test, user, _) = start(eager().flow(quick())).await;
        test.transport().answer_next(failure(ErrorClass::SlowDown(time(wait))));
        user.say("go").await;
        let asked = user.expect("?").await.at;
        assert_eq!(user.expect(TIMED_OUT).await.at - asked, time("1m"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_conversation_can_nudge_and_a_handler_can_start_another() {
    async fn patient(mut c: Conversation) -> Outcome {
        let question = |text| Question::text(text).timeout("1m");
        assert_eq!(c.try_ask("name", question("Name?")).await, Err(NoAnswer::TimedOut));
        c.ask("name", question("Still there?").on_timeout(async |ctx: Ctx| Ok(ctx.start("go")?)))
            .await;
        Ok(())
    }
    let (_test, user, _) =
        start(bot().conversation(conversation("hi", patient)).flow(quick())).await;
    talk(&user, &[("hi", "Name?")]).await;
    user.expect("Still there?").await;
    user.expect("?").await;
    talk(&user, &[("5", "Thanks.")]).await;
}

#[tokio::test(start_paused = true)]
async fn someone_who_was_blocked_meanwhile_hears_of_no_timeout() {
    let (test, user, log) = start(bot().flow(quick())).await;
    talk(&user, &[("go", "?")]).await;
    test.bot().block(user.user()).await.unwrap();
    user.expect_silence("1h").await;
    assert_eq!(log.lines(), ["go: Cancelled"]);
}

fn nap() -> Builder {
    let nap = flow("nap")
        .say("Wait.")
        .delay("nap", "1m")
        .ask("then", "Then?")
        .say_with(|it| format!("got {}", it.text("then")));
    bot().flow(nap).command("ping", says("pong")).command("cancel", says("Stopped."))
}

#[tokio::test(start_paused = true)]
async fn messages_wait_for_the_end_of_a_sleep_and_commands_pass_them() {
    let (test, user, _) = start(nap()).await;
    user.say("nap").await;
    let began = user.expect("Wait.").await.at;
    talk(&user, &[("early", "early")]).await;
    test.crash().await;
    test.advance("50s").await;
    user.say("late").await;
    test.advance("3s").await;
    user.say("/ping").await;
    assert_eq!(user.expect("pong").await.at - began, time("55s"));
    assert_eq!(user.expect("Then?").await.at - began, time("1m"));
    user.expect("got late").await;
}

#[tokio::test(start_paused = true)]
async fn cancelling_a_sleep_cancels_what_waited_for_it() {
    let (test, user, _) = start(nap()).await;
    talk(&user, &[("nap", "Wait.")]).await;
    test.advance("52s").await;
    user.say("late").await;
    test.advance("3s").await;
    talk(&user, &[("/cancel", "Stopped."), ("free", "free")]).await;
    user.expect_silence("1h").await;
}

#[tokio::test(start_paused = true)]
async fn a_bot_on_the_memory_store_stops_without_waiting_for_a_sleep() {
    let bot = Bot::builder(MemoryStore::new())
        .flow(flow("nap").say("Wait.").delay("nap", "9s").say("Up."));
    let (test, user, _) = start(bot).await;
    talk(&user, &[("nap", "Wait.")]).await;
    user.say("held").await;
    test.advance("3s").await;
    let before = test.transport().elapsed();
    test.bot().stop().await;
    assert_eq!(user.expect("held").await.at, before);
}

#[tokio::test(start_paused = true)]
async fn no_message_waits_for_a_sleep_aside() {
    let countdown = conversation("go", async |mut c: Conversation| {
        c.say("Go.").await;
        c.sleep_aside("limit", "5s").await;
        c.say("Time is up.").await;
        Ok(())
    });
    let (test, user, _) = start(eager().conversation(countdown)).await;
    talk(&user, &[("go", "Go."), ("early", "early")]).await;
    test.crash().await;
    test.advance("4s").await;
    talk(&user, &[("late", "late")]).await;
    assert_eq!(user.expect("Time is up.").await.at, time("5s"));
}
