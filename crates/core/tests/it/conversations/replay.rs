//! Hand-written conversations: what they record, and what they may not do.

use std::time::Duration;

use botmesh_core::NoAnswer;
use tokio::{
    io::AsyncReadExt as _,
    net::{TcpListener, TcpStream},
};

use super::*;
use crate::support::{APOLOGY, Disk, bot, eager, sleep, store_faults, time};

async fn reason(test: &TestBot) -> String {
    test.advance("10ms").await;
    test.bot().dead_letters(None, 1).await.unwrap().remove(0).reason
}

/// Adds numbers up, and logs each in a `once`.
fn sum(log: &Log) -> botmesh_core::Script {
    let log = log.clone();
    conversation("sum", async move |mut c: Conversation| {
        c.say("Hello.").await;
        let mut total = 0;
        loop {
            let number = c.ask("number", Question::integer(format!("{total} +?"))).await;
            if number == 0 {
                c.say(format!("= {total}")).await;
                return Ok(());
            }
            c.once("log", async |_| Ok(log.push(number.to_string()))).await?;
            total += number;
        }
    })
}

#[tokio::test(start_paused = true)]
async fn it_says_and_does_nothing_twice_with_a_crash_after_every_step() {
    let done = Log::default();
    let (test, user, log) = start(bot().conversation(sum(&done).timeout("30m"))).await;
    talk(&user, &[("sum", "Hello.")]).await;
    user.expect("0 +?").await;
    for (said, reply) in [("1", "1 +?"), ("1", "2 +?"), ("5", "7 +?"), ("0", "= 7")] {
        test.advance("1s").await;
        test.crash().await;
        user.say(said).await;
        test.crash().await;
        user.expect(reply).await;
    }
    user.expect_silence("1h").await;
    assert_eq!(done.lines(), ["1", "1", "5"]);
    assert_eq!(log.lines(), ["sum: Completed"]);
}

#[tokio::test(start_paused = true)]
async fn crashes_and_store_faults_at_any_moment_leave_the_total_right() {
    for seed in 0..60 {
        let (mut rng, disk) = (fastrand::Rng::with_seed(seed), Disk::default());
        let config = Config::new().quiet_window("0s").max_crashes(100);
        let (test, user, _) =
            start(Bot::builder(disk.clone()).config(config).conversation(sum(&Log::default())))
                .await;
        for said in ["sum", "1", "20", "x", "300", "0"] {
            disk.faults.lock().chaos = None;
            user.say(said).await;
            disk.faults.lock().chaos = Some(store_faults(rng.u64(..)));
            test.advance(Duration::from_millis(rng.u64(0..120))).await;
            test.bot().abort().await;
            disk.faults.lock().chaos = None;
            test.resume().await;
            disk.faults.lock().chaos = Some(store_faults(rng.u64(..)));
            test.advance("30s").await;
        }
        // The one send that was in flight may repeat, under its own key.
        let mut sent = test.transport().delivered();
        sent.dedup_by_key(|it| it.idempotency_key);
        let texts: Vec<_> = sent.iter().map(|it| it.text()).collect();
        assert_eq!(
            texts,
            ["Hello.", "0 +?", "1 +?", "21 +?", NEED_INTEGER, "321 +?", "= 321"],
            "seed {seed}"
        );
    }
}

#[tokio::test]
async fn awaiting_a_socket_outside_once_fails_on_the_first_run_and_names_the_fix() {
    let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = server.local_addr().unwrap();
    let careless = conversation("go", async move |mut c: Conversation| {
        let price = TcpStream::connect(address).await?.read_u8().await?;
        c.say(price.to_string()).await;
        Ok(())
    });
    let (test, user, log) = start(eager().conversation(careless)).await;
    talk(&user, &[("go", APOLOGY)]).await;
    let reason = reason(&test).await;
    assert!(reason.contains("\"go\" awaited something") && reason.contains("c.once("), "{reason}");
    assert_eq!(log.lines(), ["go: Failed"]);
}

#[tokio::test(start_paused = true)]
async fn a_timer_between_beside_or_around_steps_is_caught() {
    async fn between(mut c: Conversation) -> Outcome {
        c.once("first", async |_| Ok(())).await?;
        sleep("1s").await;
        Ok(())
    }
    async fn around(mut c: Conversation) -> Outcome {
        let slow = c.once("slow", async |_| Ok(sleep("9s").await));
        let _ = tokio::time::timeout(time("1s"), slow).await;
        c.say("Too late.").await;
        Ok(())
    }
    async fn beside(mut c: Conversation) -> Outcome {
        tokio::join!(c.once("slow", async |_| Ok(sleep("2s").await)), sleep("1s")).0
    }
    async fn around_a_wait(mut c: Conversation) -> Outcome {
        Ok(tokio::time::timeout(time("1s"), c.sleep("nap", "1m")).await?)
    }
    for script in [
        conversation("go", between),
        conversation("go", around),
        conversation("go", beside),
        conversation("go", around_a_wait),
    ] {
        let (test, user, _) = start(bot().conversation(script)).await;
        talk(&user, &[("go", APOLOGY)]).await;
        assert!(reason(&test).await.contains("c.sleep("));
    }
}

#[tokio::test(start_paused = true)]
async fn many_awaits_that_are_ready_at_once_are_not_taken_for_foreign_ones() {
    async fn busy(mut c: Conversation) -> Outcome {
        let lock = tokio::sync::Mutex::new(0);
        for _ in 0..1000 {
            *lock.lock().await += 1;
        }
        c.say("Done.").await;
        Ok(())
    }
    let (_test, user, _) = start(bot().conversation(conversation("go", busy))).await;
    talk(&user, &[("go", "Done.")]).await;
}

#[tokio::test(start_paused = true)]
async fn the_time_the_profile_plans_and_errors_replay_as_they_were() {
    async fn remember(mut c: Conversation) -> Outcome {
        let (began, language) = (c.now().await, c.language().await);
        let before: Option<u32> = c.profile("n").await?;
        let opening = c.plan("opening", async |turn| Ok(turn.text().to_owned())).await?;
        c.once("write", async |ctx| Ok(ctx.profile().set("n", &5)?)).await?;
        let failed = c.once("fail", async |_| Err::<(), _>("no luck".into())).await.unwrap_err();
        c.ask("any", "?").await;
        let (after, waited) = (c.profile::<u32>("n").await?, c.now().await.since(began));
        c.say(format!("{before:?} {after:?} {opening} {failed} {language} {waited:?}")).await;
        Ok(())
    }
    let (test, user, _) = start(eager().conversation(conversation("go", remember))).await;
    talk(&user, &[("Go", "?")]).await;
    test.advance("1m").await;
    talk(&user, &[("x", "None Some(5) Go no luck en 60s")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_plan_gives_way_until_the_conversation_has_said_something() {
    async fn think(mut c: Conversation) -> Outcome {
        c.ask("what", "What?").await;
        for key in ["first", "second"] {
            let slow = async |turn: Turn| {
                sleep("3s").await;
                Ok(turn.text().to_owned())
            };
            let heard = c.plan(key, slow).await?;
            c.say(format!("{key}: {heard}")).await;
        }
        Ok(())
    }
    let (test, user, _) = start(bot().conversation(conversation("go", think))).await;
    talk(&user, &[("go", "What?")]).await;
    user.say("a").await;
    test.advance("3s").await;
    talk(&user, &[("b", "first: a\nb"), ("c", "second: a\nb")]).await;
    user.expect("c").await;
}

#[tokio::test(start_paused = true)]
async fn a_plan_that_has_been_acted_on_keeps_its_result_through_a_crash() {
    let runs = Log::default();
    let dice = conversation("go", async move |mut c: Conversation| {
        let roll = async |_| {
            runs.push("");
            Ok(runs.lines().len())
        };
        let roll = c.plan("roll", roll).await?;
        c.say(format!("rolled {roll}")).await;
        c.once("slow", async |_| Ok(sleep("5s").await)).await?;
        c.say(format!("still {roll}")).await;
        Ok(())
    });
    let (test, user, _) = start(bot().conversation(dice)).await;
    talk(&user, &[("go", "rolled 1")]).await;
    test.advance("1s").await;
    test.crash().await;
    user.expect("still 1").await;
}

#[tokio::test(start_paused = true)]
async fn a_full_record_fails_and_a_checkpoint_starts_a_fresh_one() {
    async fn fill(mut c: Conversation) -> Outcome {
        let round: u32 = c.data()?.unwrap_or(0);
        for _ in 0..600 * (1 + round / 3) {
            c.now().await;
        }
        c.ask("more", format!("round {round}")).await;
        c.checkpoint(round + 1)
    }
    let (test, user, _) = start(bot().conversation(conversation("go", fill))).await;
    talk(&user, &[("go", "round 0"), ("x", "round 1"), ("x", "round 2"), ("x", APOLOGY)]).await;
    assert!(reason(&test).await.contains("recorded 1000 steps"));
}

#[tokio::test(start_paused = true)]
async fn a_loop_that_never_waits_fails_its_turn() {
    let endless = conversation("go", async |c: Conversation| c.checkpoint(()));
    for bot in [bot().conversation(endless), bot().flow(flow("go").label("top").go_to("top"))] {
        let (test, user, _) = start(bot).await;
        talk(&user, &[("go", APOLOGY)]).await;
        assert!(reason(&test).await.contains("went round 1000 times"));
    }
}

#[tokio::test(start_paused = true)]
async fn it_goes_to_a_flow_with_data_or_ends_early() {
    async fn door(mut c: Conversation) -> Outcome {
        match c.try_ask("in", Question::yes_no("In?").attempts(1)).await {
            Ok(true) => c.go_to(Start::new("hall").data(serde_json::json!({ "name": "A" }))),
            Ok(false) => c.end(),
            Err(why) => {
                assert_eq!(why, NoAnswer::TooManyAttempts);
                c.say("Never mind.").await;
                Ok(())
            }
        }
    }
    let hall = flow("hall").manual().say_with(|it| format!("Hello {}", it.text("name")));
    let (_test, user, log) = start(bot().conversation(conversation("door", door)).flow(hall)).await;
    talk(
        &user,
        &[
            ("hall", "hall"),
            ("door", "In?"),
            ("yes", "Hello A"),
            ("door", "In?"),
            ("eh", "Never mind."),
            ("door", "In?"),
        ],
    )
    .await;
    user.say("no").await;
    user.expect_silence("1m").await;
    assert_eq!(
        log.lines(),
        ["door: Completed", "hall: Completed", "door: Completed", "door: Ended"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_retry_picks_a_failed_conversation_up_where_it_failed() {
    let tries = Log::default();
    let save = async move |_, _| {
        tries.push("");
        if tries.lines().len() == 1 { Err("the database is down".into()) } else { Ok(()) }
    };
    let form = flow("go")
        .ask("name", "Name?")
        .run("save", save)
        .ask_with("ok", |it| format!("OK, {}?", it.text("name")))
        .say("Bye.");
    let (test, user, log) = start(bot().flow(form)).await;
    talk(&user, &[("go", "Name?"), ("A", APOLOGY), ("free", "free")]).await;
    let letter = test.bot().dead_letters(None, 1).await.unwrap().remove(0);
    test.bot().retry(&letter.id).await.unwrap();
    user.expect("OK, A?").await;
    talk(&user, &[("yes", "Bye.")]).await;
    assert_eq!(log.settled().await, ["go: Failed", "go: Completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_finishes_leaves_the_users_newer_conversation_alone() {
    let tries = Log::default();
    let save = async move |_, _| {
        tries.push("");
        if tries.lines().len() == 1 { Err("the database is down".into()) } else { Ok(()) }
    };
    let form = flow("go").ask("it", "?").run("save", save).say("Done.");
    let (test, user, _) = start(bot().flow(form).flow(signup())).await;
    talk(&user, &[("go", "?"), ("x", APOLOGY), ("signup", "Name?")]).await;
    let letter = test.bot().dead_letters(None, 1).await.unwrap().remove(0);
    test.bot().retry(&letter.id).await.unwrap();
    user.expect("Done.").await;
    talk(&user, &[("A", "Age?")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_handler_starts_and_cancels_conversations() {
    let bot = bot()
        .flow(signup().manual())
        .command("join", async |ctx: Ctx| {
            ctx.once("begin", async { Ok(ctx.start("signup")?) }).await?;
            ctx.reply(format!("was in {:?}", ctx.conversation())).await?;
            sleep("1s").await;
            Ok(())
        })
        .command("leave", async |ctx: Ctx| Ok(ctx.cancel_conversation()))
        .command("lost", async |ctx: Ctx| {
            Ok(ctx.reply(ctx.start("nope").unwrap_err().to_string()).await?)
        });
    let (test, user, log) = start(bot).await;
    talk(
        &user,
        &[("/lost", "there is no flow or conversation \"nope\""), ("/join", "was in None")],
    )
    .await;
    test.advance("10ms").await;
    test.crash().await;
    user.expect("Name?").await;
    talk(&user, &[("/join", "was in Some(\"signup\")")]).await;
    user.expect("Name?").await;
    user.say("/leave").await;
    talk(&user, &[("A", "A")]).await;
    assert_eq!(log.lines(), ["signup: Cancelled", "signup: Cancelled"]);
}

#[tokio::test(start_paused = true)]
async fn a_conversation_that_hands_off_finishes_its_turn_through_a_crash() {
    let help = flow("go")
        .ask("what", "What?")
        .run("call", async |ctx: Ctx, _| Ok(ctx.handoff("help").await?))
        .run("slow", async |_, _| Ok(sleep("5s").await))
        .ask("more", "Someone is coming. More?");
    let (test, user, log) = start(eager().flow(help)).await;
    talk(&user, &[("go", "What?")]).await;
    user.say("it broke").await;
    test.advance("1s").await;
    test.crash().await;
    user.expect("Someone is coming. More?").await;
    assert_eq!(log.settled().await, ["go: Cancelled"]);
    test.bot().resume(&user.chat()).await.unwrap();
    talk(&user, &[("x", "x")]).await;
}

#[tokio::test(start_paused = true)]
async fn it_chooses_and_sleeps_and_keeps_the_language_that_it_read() {
    async fn brew(mut c: Conversation) -> Outcome {
        let language = c.language().await;
        let drink = c.choose("drink", "Which?", [("tea", "Tea"), ("mate", "Mate")]).await;
        c.sleep("brewing", "3m").await;
        let now = c.language().await;
        c.say(format!("{drink} {language} {now}")).await;
        Ok(())
    }
    let bot = eager().translations("es", "").conversation(conversation("go", brew));
    let (test, user, _) = start(bot).await;
    talk(&user, &[("go", "Which?")]).await;
    user.say("2").await;
    test.advance("1m").await;
    test.bot().profile(&user.user()).set("lang", "es").await.unwrap();
    test.crash().await;
    assert_eq!(user.expect("mate en es").await.at, time("3m"));
}

#[tokio::test(start_paused = true)]
async fn a_go_to_starts_a_fresh_record() {
    async fn fill(mut c: Conversation) -> Outcome {
        for _ in 0..600 {
            c.now().await;
        }
        c.ask("more", "More?").await;
        c.go_to("go")
    }
    let (_test, user, _) = start(bot().conversation(conversation("go", fill))).await;
    talk(&user, &[("go", "More?"), ("x", "More?"), ("x", "More?")]).await;
}
