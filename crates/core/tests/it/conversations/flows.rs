//! The steps of a flow.

use botmesh_testing::MockTransport;
use serde::Deserialize;

use super::*;
use crate::support::{APOLOGY, bot};

#[tokio::test(start_paused = true)]
async fn a_flow_finishes_with_a_crash_after_every_step() {
    let (test, user, log) = start(bot().flow(signup().timeout("30m"))).await;
    for (said, reply) in
        [("signup", "Name?"), ("A", "Age?"), ("x", NEED_INTEGER), ("41", "Saved A, 41")]
    {
        user.say(said).await;
        test.crash().await;
        user.expect(reply).await;
        test.advance("1ms").await;
        test.crash().await;
    }
    user.expect_silence("1h").await;
    assert_eq!(log.lines(), ["signup: Completed"]);
}

#[tokio::test(start_paused = true)]
async fn going_back_to_a_question_waits_for_a_new_answer_each_time() {
    let quiz = flow("quiz")
        .ask("sum", Question::integer("4+4?"))
        .only_if(|it| it.text("sum") != "8", |wrong| wrong.go_to("sum"))
        .say("Right.");
    let (_test, user, _) = start(bot().flow(quiz)).await;
    for step in [("quiz", "4+4?"), ("7", "4+4?"), ("9", "4+4?"), ("8", "Right.")] {
        talk(&user, &[step]).await;
        user.expect_silence("1m").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_branch_that_is_not_taken_the_second_time_forgets_its_answers() {
    let plan = flow("go")
        .choose("plan", "Plan?", [("free", "Free"), ("team", "Team")])
        .branch("team", |team| team.ask("seats", "Seats?"))
        .ask_with("sure", |it| {
            Question::yes_no(format!("{}/{}?", it.text("plan"), it.text("seats")))
        })
        .branch(false, |no| no.go_to("plan"));
    let (_test, user, _) = start(bot().flow(plan)).await;
    talk(
        &user,
        &[
            ("go", "Plan?"),
            ("team", "Seats?"),
            ("5", "team/5?"),
            ("no", "Plan?"),
            ("free", "free/?"),
        ],
    )
    .await;
}

fn order() -> Flow {
    let address = || {
        flow("address")
            .ask("city", "City?")
            .say_with(|it| format!("{}{}.", it.text("city"), it.text("how")))
    };
    flow("order")
        .choose("how", "How?", [("post", "By post"), ("shop", "In the shop"), ("no", "Not at all")])
        .branch("post", |post| {
            post.sub_flow("to", address())
                .ask("gift", Question::yes_no("Gift?"))
                .branch(true, |it| it.sub_flow("from", address()))
        })
        .branch("no", |no| no.say("Bye.").end())
        .run("total", async |_, _| Ok(12.5))
        .run("show", async |ctx: Ctx, answers: Answers| {
            #[derive(Debug, Deserialize)]
            struct Address {
                city: String,
            }
            #[derive(Deserialize)]
            struct Order {
                to: Option<Address>,
                from: Option<Address>,
                total: f64,
            }
            let Order { to, from, total } = answers.read()?;
            let (to, from, gift) = (
                to.map(|it| it.city),
                from.map(|it| it.city),
                answers.get::<Option<bool>>("gift")?,
            );
            ctx.reply(format!("{to:?} {from:?} {gift:?} {total}")).await?;
            Ok(())
        })
}

#[tokio::test(start_paused = true)]
async fn branches_and_sub_flows_gather_typed_answers() {
    let (_test, user, log) = start(bot().flow(order())).await;
    talk(
        &user,
        &[("order", "How?"), ("shop", "None None None 12.5"), ("order", "How?"), ("no", "Bye.")],
    )
    .await;
    talk(&user, &[("order", "How?"), ("post", "City?"), ("Lima", "Lima.")]).await;
    user.expect("Gift?").await;
    talk(&user, &[("yes", "City?"), ("Porto", "Porto.")]).await;
    user.expect("Some(\"Lima\") Some(\"Porto\") Some(true) 12.5").await;
    assert_eq!(log.settled().await, ["order: Completed", "order: Ended", "order: Completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_missing_answer_is_named_and_a_wrong_one_is_not_quoted() {
    #[derive(Debug, Deserialize)]
    #[expect(dead_code)]
    struct Wanted<T> {
        pin: T,
    }
    let show = async |ctx: Ctx, answers: Answers| {
        ctx.reply(answers.read::<Wanted<u32>>().unwrap_err().to_string()).await?;
        Ok(())
    };
    let (_test, user, _) =
        start(bot().flow(flow("go").run("a", show).ask("pin", "?").run("b", show))).await;
    talk(
        &user,
        &[(
            "go",
            "the flow has no answer \"pin\"; make that field an `Option` if it may be missing",
        )],
    )
    .await;
    user.expect("?").await;
    user.say("hunter2").await;
    let error = user.reply().await;
    assert!(error.text().contains("\"pin\"") && !error.text().contains("hunter2"));
}

#[tokio::test(start_paused = true)]
async fn a_guard_turns_the_user_away_and_a_go_to_carries_the_answers_on() {
    let bar = flow("bar")
        .command("bar")
        .on(["drink", "beer"])
        .ask("age", Question::integer("Age?"))
        .guard(|_, it| it.get("age").is_ok_and(|age: u8| age >= 18), "Too young.")
        .go_to("inside");
    let inside = flow("inside").manual().say_with(|it| format!("In at {}.", it.text("age")));
    let (_test, user, log) = start(bot().flow(bar).flow(inside)).await;
    talk(
        &user,
        &[
            ("bar", "bar"),
            ("beer", "Age?"),
            ("9", "Too young."),
            ("/bar", "Age?"),
            ("41", "In at 41."),
        ],
    )
    .await;
    assert_eq!(log.settled().await, ["bar: Guarded", "bar: Completed", "inside: Completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_a_step_costs_only_that_flow() {
    let (_test, user, log) =
        start(bot().flow(flow("go").ask("it", "?").say_with(|_| -> String { panic!("oops") })))
            .await;
    talk(&user, &[("go", "?"), ("x", APOLOGY), ("x", "x")]).await;
    assert_eq!(log.lines(), ["go: Failed"]);
}

#[test]
fn mistakes_fail_the_build_and_name_their_line() {
    let sure = || flow("f").ask("a", Question::yes_no("?"));
    let colours = || flow("f").choose("c", "?", [("red", "Red")]);
    for (line, flow, problem) in [
        (line!(), flow("f").go_to("nowhere"), "no step or conversation \"nowhere\""),
        (line!(), flow("f").ask("a", "?").ask("a", "?"), "the key \"a\" is used twice"),
        (line!(), flow("f").ask(" ", "?"), "the key is empty"),
        (line!(), flow("f").on(" "), "the trigger is empty"),
        (line!(), flow("f").command("a").command("A"), "/a has a handler already"),
        (line!(), flow("f").delay("d", "soon"), "got \"soon\""),
        (line!(), flow("f").timeout("5"), "got \"5\""),
        (line!(), flow("f").branch("red", |it| it), "has to follow a question"),
        (line!(), colours().branch("rde", |it| it), "one of [\"red\"], got \"rde\""),
        (line!(), colours().branch("red", |it| it.label("")), "the key is empty"),
        (line!(), flow("f").choose("c", "?", [("a", "A"); 2]), "\"a\" is there twice"),
        (line!(), sure().branch("yes", |it| it), "not of the type"),
        (line!(), flow("f").say(t("typo")), "no translation \"typo\""),
        (line!(), sure().branch(true, |it| it.ask("b", t("typo"))), "no translation"),
        (line!(), flow("signup"), "there is a conversation \"signup\" already"),
    ] {
        let built = bot().transport(MockTransport::new()).flow(signup()).flow(flow).build();
        let error = built.unwrap_err().to_string();
        assert!(error.contains(problem) && error.contains(&format!("flows.rs:{line}:")), "{error}");
    }
}

#[test]
fn a_flow_prints_itself_as_mermaid() {
    let quiz: Flow = flow("quiz")
        .ask("sure", Question::yes_no("Say \"yes\" <b>now</b>"))
        .branch(false, |no| no.delay("pause", "5s").go_to("sure"))
        .run("save", async |_, _| Ok(()))
        .say(t("done"));
    let expected = r#"flowchart TD
    start(["quiz"]) --> s0
    s0[/"sure: Say #34;yes#34; #60;b#62;now#60;/b#62;"/]
    s0 --> s1
    s1{"sure is false"}
    s1 -->|yes| s2
    s1 -->|no| s4
    s2(["wait 5s"])
    s2 --> s3
    s3(["go to sure"])
    s3 --> s0
    s4[["save"]]
    s4 --> s5
    s5["done"]
    s5 --> s6
    s6(["done"])
"#;
    assert_eq!(quiz.mermaid(), expected);
}

#[tokio::test(start_paused = true)]
async fn a_step_can_send_media() {
    let map = Media::image(Source::url("https://example.com/map.png"));
    let (_test, user, _) = start(bot().flow(flow("go").say(map.clone()).say("Here."))).await;
    user.say("go").await;
    assert_eq!(user.reply().await.content, map.into());
    user.expect("Here.").await;
}

#[tokio::test(start_paused = true)]
async fn each_start_is_an_event_and_each_ending_has_its_own_count() {
    use crate::support::{Disk, metric};

    let asking = |name| flow(name).ask("n", Question::integer("?").attempts(1).timeout("1m"));
    let disk = Disk::default();
    let (test, _, _) = start(Bot::builder(disk.clone()).flow(asking("gone"))).await;
    talk(&test.user("interrupted"), &[("gone", "?")]).await;
    test.bot().stop().await;

    let starts = Log::default();
    let bot = starts.listen(Bot::builder(disk), |event| match event {
        Event::ConversationStarted { name, user, .. } => Some(format!("{name} {}", user.id())),
        _ => None,
    });
    let bot = (bot.config(Config::new().quiet_window("0s").dedupe(false)))
        .plugin(SlashCommands::new())
        .flow(asking("ask"))
        .flow(flow("end").end())
        .flow(flow("guard").guard(|_, _| false, "No."))
        .flow(flow("fail").run("it", async |_, _| Err::<(), _>("no".into())));
    let (test, _, _) = start(bot).await;
    let runs = [
        ("interrupted", &["1"][..]),
        ("completed", &["ask", "1"]),
        ("ended", &["end"]),
        ("guarded", &["guard"]),
        ("cancelled", &["ask", "/cancel"]),
        ("timed_out", &["ask"]),
        ("too_many_attempts", &["ask", "x"]),
        ("failed", &["fail"]),
    ];
    for (ending, said) in runs {
        let count = || metric(&test, &format!("ending=\"{ending}\""));
        assert_eq!(count(), 0, "{ending}");
        for text in said {
            test.user(ending).say(text).await;
            test.advance("1s").await;
        }
        test.advance("2m").await;
        assert_eq!(count(), 1, "{ending}");
    }
    let started = runs[1..].iter().map(|(user, said)| format!("{} {user}", said[0]));
    assert_eq!(starts.lines(), started.collect::<Vec<_>>());
}
