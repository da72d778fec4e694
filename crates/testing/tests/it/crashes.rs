use botmesh_core::prelude::*;
use botmesh_testing::{Crash, crash_everywhere};

fn till(crash: &Crash) -> Builder<Crash> {
    Bot::builder(MemoryStore::new()).state(crash.clone()).when("pay", async |ctx: Ctx<Crash>| {
        ctx.state().note("entered");
        let paid = ctx.profile().update("paid", |count: u32| count + 1).await?;
        ctx.once("charge", async {
            ctx.state().note("charged");
            Ok(())
        })
        .await?;
        ctx.reply(format!("Payment {paid}")).await?;
        Ok(ctx.reply("Thanks").await?)
    })
}

async fn pay(crash: Crash) {
    let customer = crash.start(till(&crash)).await.user("customer");
    customer.say("pay").await;
    customer.expect("Payment 1").await;
    customer.expect("Thanks").await;
    customer.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn the_report_has_what_was_in_flight_and_where() {
    let report = crash_everywhere(pay).await;
    let places = |deed: &str| -> Vec<_> {
        report.repeats.iter().filter(|it| it.deed == deed).map(|it| it.place.as_str()).collect()
    };
    let [first, second] =
        ["Payment 1", "Thanks"].map(|text| format!("sending {text:?} to customer"));
    assert_eq!(report.repeated(), ["entered", "charged", &first, &second], "{report}");
    assert_eq!(places("charged"), ["before writing chat, effect"]);
    assert_eq!(places(&first), [&format!("after {first}"), "before writing chat, message"]);
    // Seven writes: the message, the seal, the update, the once, two sends, and the commit.
    assert_eq!(report.points, 2 * (7 + 2));
    assert!(report.to_string().contains("a crash before writing chat, effect repeats: charged"));
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "with a crash before writing chat; repeat it with `Crash::at(4)`")]
async fn a_handler_that_a_crash_breaks_fails_with_the_point() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    crash_everywhere(async |crash| {
        let bot = Bot::builder(MemoryStore::new()).state(AtomicU32::new(0));
        let count = async |ctx: Ctx<AtomicU32>| {
            Ok(ctx.reply(ctx.state().fetch_add(1, Relaxed).to_string()).await?)
        };
        let customer = crash.start(bot.on_message(count)).await.user("customer");
        customer.say("count").await;
        customer.expect("0").await;
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn one_point_can_be_run_by_itself() {
    let crash = Crash::at(5);
    let test = crash.start(till(&crash)).await;
    test.user("customer").say("pay").await;
    test.user("customer").expect("Payment 1").await;
    assert!(test.transcript().await.to_string().contains("restart"));
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "start its bot with `crash.start`")]
async fn a_scenario_that_cannot_be_crashed_is_refused() {
    crash_everywhere(async |_| ()).await;
}

#[tokio::test(start_paused = true)]
async fn a_flow_with_a_timeout_and_a_job_survives_every_crash() {
    let report = crash_everywhere(async |crash| {
        let remind = async |ctx: Ctx, _| Ok(ctx.schedule(Job::new("remind").after("1h")).await?);
        let age = Question::integer("Age?").timeout("5m").timeout_text("Too late");
        let bot = Bot::builder(MemoryStore::new())
            .job("remind", async |job: Errand, ()| Ok(job.reply("Reminder").await?))
            .flow(flow("signup").ask("name", "Name?").run("remind", remind).ask("age", age));
        let test = crash.start(bot).await;
        let customer = test.user("customer");
        for (said, reply) in [("signup", "Name?"), ("me", "Age?")] {
            customer.say(said).await;
            customer.expect(reply).await;
        }
        customer.expect("Too late").await;
        test.advance("1h").await;
        customer.expect("Reminder").await;
        customer.expect_silence("2h").await;
    })
    .await;
    assert_eq!(report.repeated().len(), 4, "{report}");
}

#[tokio::test(start_paused = true)]
async fn a_scenario_can_stop_and_crash_its_own_bot() {
    let scenario = async |crash: Crash| {
        let remind = async |ctx: Ctx| {
            ctx.schedule(Job::new("remind").after("5m")).await?;
            ctx.reply("One").await?;
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            Ok(ctx.reply("Two").await?)
        };
        let bot = Bot::builder(MemoryStore::new())
            .job("remind", async |job: Errand, ()| Ok(job.reply("Reminder").await?))
            .on_message(remind);
        let test = crash.start(bot).await;
        let customer = test.user("customer");
        customer.say("hi").await;
        test.crash().await;
        customer.expect("One").await;
        test.bot().stop().await;
        test.advance("10m").await;
        assert!(!test.bot().is_ready().await, "the crash undid the stop");
        test.resume().await;
        test.advance("1m").await;
        let mut rest =
            [customer.reply().await, customer.reply().await].map(|it| it.text().to_owned());
        rest.sort();
        assert_eq!(rest, ["Reminder", "Two"]);
    };
    let year = std::time::Duration::from_hours(365 * 24);
    tokio::time::timeout(year, crash_everywhere(scenario)).await.expect("it hung");
}
