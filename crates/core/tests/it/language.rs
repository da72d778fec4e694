use std::collections::BTreeSet;

use botmesh_core::{EventKind, Message, SendError, prelude::*};
use botmesh_testing::{MockTransport, Peer, TestBot};

use crate::support::*;

/// It detects Portuguese by one word.
fn polyglot() -> Builder {
    eager()
        .translations("en", "hello = Hello\nonly-english = Only English")
        .translations("es", "hello = Hola")
        .translations("pt-BR", "hello = Olá")
        .detect_language(|text| text.contains("obrigado").then(|| "pt".into()))
}

async fn which(ctx: Ctx) -> Outcome<Delivery> {
    let language = ctx.language();
    Ok(ctx.reply(format!("{} {:?}", language.tag, language.source)).await?)
}

async fn say_in(test: &TestBot, peer: &Peer, language: Option<&str>, text: &str) {
    let mut event = peer.event(EventKind::Message(Message::new("", text)));
    event.sender.as_mut().unwrap().language = language.map(Into::into);
    test.transport().admit(vec![event]).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_first_served_of_profile_platform_detector_and_default_wins() {
    let test = TestBot::start(polyglot().on_message(which)).await;
    for (n, (profile, platform, text, expected)) in [
        (Some("EN_gb"), Some("es"), "obrigado", "en Profile"),
        (Some("fr"), Some("es-MX"), "obrigado", "es Platform"),
        (Some("not a tag"), Some("de"), "obrigado", "pt-BR Detector"),
        (None, None, "danke", "en Default"),
    ]
    .into_iter()
    .enumerate()
    {
        let peer = test.user(&n.to_string());
        test.bot().profile(&peer.user()).set("lang", &profile).await.unwrap();
        say_in(&test, &peer, platform, text).await;
        peer.expect(expected).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_rewrite_is_detected_again_unless_something_firmer_had_won() {
    let builder = polyglot().on_message(which).before(async |ctx| {
        if ctx.text() == "set" {
            assert!(!ctx.set_language("fr") && ctx.set_language("es-AR"));
        }
        Ok(Next::Rewrite(if ctx.text() == "obrigado" { "thanks" } else { "obrigado" }.into()))
    });
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    for (platform, text, expected) in [
        (None, "a voice note", "pt-BR Detector"),
        (None, "obrigado", "en Default"),
        (None, "set", "es Set"),
        (Some("en"), "a voice note", "en Platform"),
    ] {
        say_in(&test, &peer, platform, text).await;
        peer.expect(expected).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_resumed_turn_keeps_its_language() {
    let slow = async |ctx: Ctx| {
        sleep("5s").await;
        which(ctx).await
    };
    let test = TestBot::start(polyglot().on_message(slow)).await;
    let peer = test.user("a");
    peer.say("obrigado").await;
    test.advance("1s").await;
    test.bot().profile(&peer.user()).set("lang", "es").await.unwrap();
    test.crash().await;
    peer.expect("pt-BR Detector").await;
    peer.say("obrigado").await;
    peer.expect("es Profile").await;
}

#[tokio::test(start_paused = true)]
async fn jobs_idle_handlers_and_plain_sends_speak_the_users_language() {
    let builder = polyglot()
        .on_message(async |ctx: Ctx| Ok(ctx.schedule(Job::new("greet").after("1m")).await?))
        .job("greet", async |job, ()| Ok(job.reply(t("hello")).await?))
        .on_idle("2m", async |ctx| Ok(ctx.reply(t("hello")).await?));
    let test = TestBot::start(builder).await;
    let (reported, detected) = (test.user("a"), test.user("b"));
    say_in(&test, &reported, Some("es"), "hi").await;
    detected.say("obrigado").await;
    test.advance("1s").await;
    test.crash().await;
    test.bot().send(&reported.chat(), t("hello")).await.unwrap();
    reported.expect("Hola").await;
    for _ in 0..2 {
        reported.expect("Hola").await;
        detected.expect("Olá").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_missing_message_falls_back_to_the_default_language_and_then_fails() {
    let test = TestBot::start(polyglot()).await;
    let peer = test.user("a");
    say_in(&test, &peer, Some("es"), "hi").await;
    test.bot().send(&peer.chat(), t("only-english")).await.unwrap();
    peer.expect("Only English").await;
    assert!(matches!(test.bot().send(&peer.chat(), t("none")).await, Err(SendError::Invalid(_))));
}

#[tokio::test(start_paused = true)]
async fn numbers_choose_plurals_and_texts_stay_text() {
    let source = "items = { $n ->\n [one] One item\n *[other] { $n } items\n} for { $name }";
    let test = TestBot::start(eager().translations("en", source)).await;
    let peer = test.user("a");
    for (n, expected) in [
        (1, "One item for { $n } *x*"),
        (2, "2 items for { $n } *x*"),
        (u64::MAX, "18446744073709551615 items for { $n } *x*"),
    ] {
        let phrase = t("items").with("n", n).with("name", "{ $n } *x*");
        test.bot().send(&peer.chat(), phrase).await.unwrap();
        peer.expect(expected).await;
    }
    test.bot().send(&peer.chat(), t("items").with("n", 1)).await.unwrap_err();
}

#[tokio::test(start_paused = true)]
async fn the_applications_wording_beats_a_plugins_which_beats_the_built_in_one() {
    struct Words;
    impl Plugin for Words {
        fn name(&self) -> &str {
            "words"
        }

        fn install(self, setup: Setup) -> Outcome<Setup> {
            Ok(setup.translations("en", "hello = Plugin\nbotmesh-cancelled = Plugin"))
        }
    }
    let test = TestBot::start(polyglot().plugin(Words)).await;
    for (id, expected) in [("hello", "Hello"), ("botmesh-cancelled", "Plugin")] {
        test.bot().send(&test.user("a").chat(), t(id)).await.unwrap();
        test.user("a").expect(expected).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_detector_that_panics_costs_one_turn_and_the_apology_is_translated() {
    let builder = (bot().config(Config::new().language("es")).translations("pt", ""))
        .detect_language(|text| (text == "boom").then(|| panic!("the detector broke")))
        .on_message(which);
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    peer.say("boom").await;
    assert!(peer.reply().await.text().starts_with("Lo siento"));
    peer.say("hola").await;
    peer.expect("es Default").await;
}

#[test]
fn bad_tags_and_files_fail_the_build() {
    for (builder, problem) in [
        (bot().translations("spanish", ""), "expected a language tag"),
        (bot().translations("es", "a = b\nno sign"), "line 2 of the es translations"),
        (bot().translations("es", "a = b\na = c"), "the es translations"),
        (bot().config(Config::new().language("")), "language: expected a language tag"),
    ] {
        let error = builder.transport(MockTransport::new()).build().unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn every_built_in_text_has_the_same_variables_in_english_spanish_and_portuguese() {
    let outline = |source: &'static str| {
        let (mut id, mut outline) = ("", BTreeSet::new());
        for word in source.split_whitespace() {
            id = if word.starts_with("botmesh-") { word } else { id };
            outline.extend((word == id || word.starts_with('$')).then_some((id, word)));
        }
        outline
    };
    let english = outline(include_str!("../../../internal/src/translate/en.ftl"));
    assert!(english.contains(&("botmesh-id", "$user")));
    assert_eq!(outline(include_str!("../../../internal/src/translate/es.ftl")), english);
    assert_eq!(outline(include_str!("../../../internal/src/translate/pt.ftl")), english);
}

#[tokio::test(start_paused = true)]
async fn built_in_texts_serve_no_language_by_themselves_and_fall_back_to_english() {
    let bot = (bot().config(Config::new().language("fr")))
        .built_in_texts("en", "hi = Hello")
        .built_in_texts("es", "hi = Hola")
        .built_in_texts("pt", "hi = Olá")
        .built_in_texts("de", "hi = Hallo")
        .translations("es", "")
        .translations("de", "hi = Servus")
        .on_message(async |ctx: Ctx| Ok(ctx.reply(t("hi")).await?));
    let test = TestBot::start(bot).await;
    for (language, expected) in [("es", "Hola"), ("pt", "Hello"), ("de", "Servus")] {
        let customer = test.user(language).speaking(language);
        customer.say("hi").await;
        customer.expect(expected).await;
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_known_before_the_hooks_and_to_a_flow_that_no_message_started() {
    let builder = polyglot().flow(flow("greet").manual().say(t("hello"))).before(async |ctx| {
        which(ctx).await?;
        Ok(Next::Stop)
    });
    let test = TestBot::start(builder).await;
    let peer = test.user("a").speaking("es");
    peer.say("hi").await;
    peer.expect("es Platform").await;
    test.bot().trigger("greet", &peer.chat()).await.unwrap();
    peer.expect("Hola").await;
}

fn with_labels() -> (Builder, Draft) {
    let bot = polyglot().translations("en", "yes = Agreed").translations("es", "yes = Vale");
    (bot, Draft::new(t("hello")).button("yes", t("yes")).link("https://example.com", "?"))
}

#[tokio::test(start_paused = true)]
async fn buttons_are_translated_in_a_reply_a_send_and_a_broadcast() {
    let (bot, draft) = with_labels();
    let reply = draft.clone();
    let test = TestBot::start(bot.on_message(async |ctx: Ctx| Ok(ctx.reply(reply).await?))).await;
    let peer = test.user("a").speaking("es");
    peer.say("hi").await;
    test.bot().send(&peer.chat(), draft.clone()).await.unwrap();
    test.bot().broadcast("all", Broadcast::to_everyone(draft)).await.unwrap();
    let spanish = Buttons::new("Hola").button("yes", "Vale").link("https://example.com", "?");
    for _ in 0..3 {
        assert_eq!(peer.reply().await.content, spanish.clone().into());
    }
}

#[tokio::test(start_paused = true)]
async fn a_questions_translated_button_answers_it_when_tapped_or_typed() {
    let (bot, prompt) = with_labels();
    let agree = flow("go").ask("ok", Question::yes_no(prompt)).say_with(|it| it.text("ok"));
    let test = TestBot::start(bot.flow(agree)).await;
    let (tapper, typist) = (test.user("a").speaking("es"), test.user("b"));
    for (peer, prompt) in [(&tapper, "Hola"), (&typist, "Hello")] {
        peer.say("go").await;
        peer.expect(prompt).await;
    }
    tapper.press("Vale").await;
    typist.say("agreed").await;
    tapper.expect("true").await;
    typist.expect("true").await;
}

#[tokio::test(start_paused = true)]
async fn a_button_with_no_translation_or_no_place_is_refused() {
    let missing = Draft::new("Sure?").button("yes", t("missing"));
    let bot = polyglot().transport(MockTransport::new()).flow(flow("go").say(missing.clone()));
    let error = bot.build().unwrap_err();
    assert!(error.to_string().contains("missing"), "{error}");

    let test = TestBot::start(polyglot()).await;
    let under_a_template = Draft::new(botmesh_core::Template::new("a", "en")).button("yes", "Yes");
    for draft in [missing, under_a_template] {
        let sent = test.bot().send(&test.user("a").chat(), draft).await;
        assert!(matches!(sent, Err(SendError::Invalid(_))), "{sent:?}");
    }
}
