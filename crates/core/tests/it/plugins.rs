use botmesh_core::{Call, CallTrigger, ErrorClass, EventKind, Refusal, TransportError, prelude::*};
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

struct Kit {
    name: &'static str,
    version: &'static str,
    requires: Vec<(&'static str, &'static str)>,
    several: bool,
    install: Box<dyn FnOnce(Setup) -> Outcome<Setup>>,
}

fn kit(name: &'static str, install: impl FnOnce(Setup) -> Setup + 'static) -> Kit {
    let install = Box::new(|setup| Ok(install(setup)));
    Kit { name, version: "1.4.0", requires: Vec::new(), several: false, install }
}

fn commanding(name: &'static str) -> Kit {
    kit(name, move |setup| setup.command(name, says(name)))
}

impl Plugin for Kit {
    fn name(&self) -> &str {
        self.name
    }

    fn version(&self) -> &str {
        self.version
    }

    fn requires(&self) -> &[(&str, &str)] {
        &self.requires
    }

    fn allows_several(&self) -> bool {
        self.several
    }

    fn install(self, setup: Setup) -> Outcome<Setup> {
        (self.install)(setup)
    }
}

fn disposing(setup: Setup, log: &Log, line: &'static str) -> Setup {
    let log = log.clone();
    setup.on_dispose(move || log.push(line))
}

/// A plugin with one of everything, each of which shows in [`observe`].
fn everything(log: &Log) -> Kit {
    let (heard, ticks) = (log.clone(), log.clone());
    kit("everything", |setup| {
        setup
            .command("extra", says("extra"))
            .when("keyword", says("matched"))
            .flow(flow("tour").say("touring"))
            .before(async |ctx| Ok(Next::Rewrite(ctx.text().replace("tpyo", "typo"))))
            .after(async |ctx| Ok(ctx.reply("after").await.map(drop)?))
            .on_error(async |ctx, _| Ok(ctx.reply("oops").await.map(drop)?))
            .before_send(async |_, content| {
                Ok(Some(format!("[{}]", content.text().unwrap().plain).into()))
            })
            .on_idle("20s", async |ctx| Ok(ctx.reply("idle").await?))
            .on_call(CallTrigger::Ringing, async |call, _| Ok(call.reply("no calls").await?))
            .service(7_u32)
            .translations("es", "greeting = hola")
            .detect_language(|_| Some("es".into()))
            .job("tick", async move |_, ()| {
                ticks.push("tick");
                Ok(())
            })
            .schedule(Job::new("tick").every("10s"))
            .on_event(async move |_, event| {
                matches!(event, Event::Turn { .. }).then(|| heard.push("heard"));
                Ok(())
            })
            .plugin(commanding("nested"))
    })
}

fn host() -> Builder {
    let describe = async |ctx: Ctx| {
        let (language, service) = (ctx.language().tag, ctx.service::<u32>());
        Ok(ctx.reply(format!("{} {language} {service:?}", ctx.text())).await?)
    };
    eager()
        .command("own", says("own"))
        .when("fail", async |_: Ctx| Err::<(), _>("no".into()))
        .on_message(describe)
}

/// All that a new user, the platform and the application can see of a bot.
async fn observe(test: &TestBot, log: &Log, user: &str) -> Vec<String> {
    let (peer, logged) = (test.user(user), log.lines().len());
    for text in ["/extra", "/nested", "/own", "keyword", "tour", "tpyo", "fail"] {
        peer.say(text).await;
        test.advance("1s").await;
    }
    peer.signal(EventKind::Call(Call::default())).await;
    test.advance("2m").await;
    let mut seen: Vec<_> = rows(test, &peer).await.into_iter().map(|(text, _)| text).collect();
    seen.push(format!("menu {:?}", menus(test).pop().unwrap()));
    seen.push(format!("job {}", test.bot().schedule(Job::new("tick")).await.is_ok()));
    seen.extend(log.settled().await.split_off(logged));
    seen
}

fn menus(test: &TestBot) -> Vec<Vec<String>> {
    let names = |menu: Vec<botmesh_spi::Command>| menu.into_iter().map(|it| it.name).collect();
    test.transport().menus().into_iter().map(names).collect()
}

#[tokio::test(start_paused = true)]
async fn an_unplugged_plugin_might_never_have_been_there() {
    let log = Log::default();
    let without = observe(&TestBot::start(host()).await, &log, "a").await;
    for is_built_in in [true, false] {
        let builder = if is_built_in { host().plugin(everything(&log)) } else { host() };
        let test = TestBot::start(builder).await;
        let plugged = match is_built_in {
            true => test.bot().plugin("everything").unwrap(),
            false => test.bot().plug(everything(&log)).unwrap(),
        };
        let with = observe(&test, &log, "a").await;
        for line in [
            "[extra]",
            "[nested]",
            "[matched]",
            "[touring]",
            "[typo es Some(7)]",
            "[after]",
            "[oops]",
            "[idle]",
            "[no calls]",
            r#"menu ["own", "extra", "nested"]"#,
            "job true",
            "tick",
            "heard",
        ] {
            assert!(with.iter().any(|it| it == line), "{line} is not in {with:?}");
            assert!(without.iter().all(|it| it != line), "{line} is in {without:?}");
        }

        // This leaves a quiet spell running.
        test.user("a").say("keyword").await;
        test.advance("1s").await;
        let said = rows(&test, &test.user("a")).await;
        plugged.unplug().unwrap();
        assert_eq!(observe(&test, &log, "b").await, without);
        test.crash().await;
        assert_eq!(observe(&test, &log, "c").await, without);
        assert_eq!(rows(&test, &test.user("a")).await, said);
        assert!(test.bot().plugin("everything").is_none());
        test.bot().stop().await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_has_begun_finishes_with_its_plugin() {
    let slow = async |ctx: Ctx| {
        sleep("5s").await;
        Ok(ctx.reply(format!("{:?}", ctx.service::<u32>())).await?)
    };
    let test = TestBot::start(eager()).await;
    let plugged = test.bot().plug(kit("slow", move |it| it.service(7_u32).on_message(slow)));
    let peer = test.user("a");
    peer.say("one").await;
    peer.say("two").await;
    test.advance("1s").await;
    plugged.unwrap().unplug().unwrap();
    peer.expect("Some(7)").await;
    peer.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn dispose_callbacks_run_once_last_first_and_may_use_the_bot() {
    let (test, log) = (TestBot::start(eager()).await, Log::default());
    let (bot, outer, inner) = (test.bot().clone(), log.clone(), log.clone());
    let plugin = kit("outer", move |setup| {
        let setup = disposing(setup, &outer, "first")
            .plugin(kit("inner", move |setup| disposing(setup, &inner, "inner")));
        setup.on_dispose(move || outer.push(format!("{}", bot.plugin("outer").is_some())))
    });
    let plugged = test.bot().plug(plugin).unwrap();
    assert!(log.lines().is_empty());
    plugged.unplug().unwrap();
    plugged.unplug().unwrap();
    assert_eq!(log.lines(), ["false", "inner", "first"]);
}

#[tokio::test(start_paused = true)]
async fn a_failed_install_leaves_nothing_behind() {
    let log = Log::default();
    let test = TestBot::start(host()).await;
    let before = observe(&test, &log, "a").await;
    type Finish = fn(Setup) -> Outcome<Setup>;
    let failing: [(&str, Finish); 5] = [
        ("failed to install: no licence", |_| Err("no licence".into())),
        ("/own has a handler already", |it| Ok(it.command("own", echo))),
        ("a service u32 already", |it| Ok(it.service(8_u32))),
        ("line 1 of the pt translations", |it| Ok(it.translations("pt", "no sign"))),
        ("\"nested\" is plugged already", |it| Ok(it.plugin(commanding("nested")))),
    ];
    for (problem, finish) in failing {
        let (disposed, inner) = (Log::default(), everything(&log));
        let noted = disposed.clone();
        let install = Box::new(move |it| finish(disposing(it, &noted, "disposed").plugin(inner)));
        let error = test.bot().plug(Kit { install, ..commanding("outer") }).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
        assert!(error.to_string().contains(file!()), "{error}");
        assert_eq!(disposed.lines(), ["disposed"]);
    }
    assert_eq!(observe(&test, &log, "b").await, before);
    test.bot().plug(everything(&log)).unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_name_is_plugged_once_unless_every_instance_allows_several() {
    let named = |several| Kit { several, ..kit("twin", |setup| setup) };
    for (first, second) in [(false, false), (true, false), (false, true), (true, true)] {
        let test = TestBot::start(eager().plugin(named(first))).await;
        assert_eq!(test.bot().plug(named(second)).is_ok(), first && second);
        test.bot().plugin("twin").unwrap().unplug().unwrap();
        assert_eq!(test.bot().plugin("twin").is_some(), first && second);
    }
}

#[tokio::test(start_paused = true)]
async fn a_requirement_is_a_semver_range_and_holds_its_plugin_in_place() {
    let needing = |range| Kit { requires: vec![("base", range)], ..commanding("user") };
    let test = TestBot::start(eager()).await;
    let refusal = |plugin| test.bot().plug(plugin).unwrap_err().to_string();
    assert!(refusal(needing("^1.2")).ends_with("requires \"base\" ^1.2, found none"));
    let base = test.bot().plug(commanding("base")).unwrap();
    assert!(refusal(needing("^2")).ends_with("requires \"base\" ^2, found 1.4.0"));
    assert!(refusal(needing("newest")).contains("requires base \"newest\""));
    assert!(refusal(Kit { version: "1", ..commanding("odd") }).contains("has the version \"1\""));

    let user = test.bot().plug(needing("^1.2")).unwrap();
    assert!(base.unplug().is_err());
    test.user("a").say("/base").await;
    test.user("a").expect("base").await;
    user.unplug().unwrap();
    base.unplug().unwrap();

    let any_order = eager().plugin(needing("^1")).plugin(commanding("base"));
    any_order.transport(MockTransport::new()).build().unwrap();
}

#[tokio::test(start_paused = true)]
async fn platforms_hear_of_each_change_to_the_menu_and_of_nothing_else() {
    let test = TestBot::start(host()).await;
    let plugged = test.bot().plug(commanding("extra")).unwrap();
    test.advance("2s").await;
    test.bot().plug(kit("quiet", |setup| setup.service(1_u8))).unwrap();
    test.advance("2s").await;
    plugged.unplug().unwrap();
    test.advance("2s").await;
    assert_eq!(menus(&test), [vec!["own"], vec!["own", "extra"], vec!["own"]]);
}

#[tokio::test(start_paused = true)]
async fn a_menu_that_did_not_get_through_is_tried_again_unless_it_was_refused() {
    let log = Log::default();
    let errors = |event| matches!(event, Event::Error { .. }).then(String::new);
    let test = TestBot::start(log.listen(host(), errors)).await;
    test.advance("2s").await;
    test.transport().refuse_next_menu(TransportError::new(ErrorClass::Retry, "down"));
    let plugged = test.bot().plug(commanding("extra")).unwrap();
    test.advance("5m").await;
    test.transport().refuse_next_menu(TransportError::permanent(Refusal::Invalid, "no"));
    plugged.unplug().unwrap();
    test.advance("5m").await;
    assert_eq!(menus(&test), [vec!["own"], vec!["own", "extra"]]);
    assert_eq!(log.lines().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_standing_job_that_is_plugged_into_a_calm_bot_begins_at_once() {
    let test = TestBot::start(eager()).await;
    test.advance("10m 17s").await;
    let tick = Job::new("tick").chat(&test.user("a").chat()).every("5s");
    let ticking = kit("ticking", |setup| {
        setup.job("tick", async |job, ()| Ok(job.reply("tick").await?)).schedule(tick)
    });
    test.bot().plug(ticking).unwrap();
    assert_eq!(test.user("a").expect("tick").await.at, time("10m 22s"));
}
