use botmesh_core::{
    Attachment, Builder, Ending, EventKind, MediaKind, Message, Part, Quote, Scope, Status,
    prelude::*,
};
use botmesh_testing::TestBot;

use crate::support::*;

fn logging(bot: Builder, log: &Log, name: &'static str, trigger: Trigger) -> Builder {
    let log = log.clone();
    bot.when(trigger, async move |ctx: Ctx| {
        log.push(name);
        ctx.pass();
        Ok(())
    })
}

fn photo(caption: &str) -> Message {
    Message::new("", caption).with(Part::Attachment(Attachment::new(MediaKind::Image, "f")))
}

#[tokio::test(start_paused = true)]
async fn matchers_go_by_specificity_then_by_order_and_pass_hands_on() {
    let log = Log::default();
    let triggers = [
        ("media", Trigger::media()),
        ("image", MessageKind::Image.into()),
        ("predicate", Trigger::predicate(|turn: &Turn| turn.text().len() == 8)),
        ("contains", Trigger::contains("d l")),
        ("regex", Trigger::regex("^Red")),
        ("ends", Trigger::ends_with(vec!["shade".to_owned(), "LAMP".to_owned()])),
        ("starts", Trigger::starts_with(["red"])),
        ("equals", "red lamp".into()),
        ("equals too", ["lamp", "réd  lamp"].into()),
        ("welcome", Trigger::welcome()),
        ("not a start", Trigger::starts_with(["lamp"])),
        ("not an end", Trigger::ends_with(["red"])),
        ("not a video", MessageKind::Video.into()),
        ("not a group", Trigger::from("red lamp").scope(Scope::Group)),
    ];
    let bot = triggers
        .into_iter()
        .fold(bot().on_message(says("last")), |bot, (name, it)| logging(bot, &log, name, it));
    let user = TestBot::start(bot).await.user("a");
    user.send(photo("")).await;
    user.say("Red lamp").await;
    user.expect("last").await;
    let expected = [
        "welcome",
        "equals",
        "equals too",
        "starts",
        "ends",
        "regex",
        "contains",
        "predicate",
        "image",
        "media",
    ];
    assert_eq!(log.lines(), expected);
}

#[tokio::test(start_paused = true)]
async fn plain_text_means_the_whole_turn_however_it_is_typed() {
    let user =
        TestBot::start(eager().when("hola", says("match")).on_message(says("no"))).await.user("a");
    for (text, reply) in
        [("Hóla ", "match"), ("/hola", "no"), ("hola amigo", "no"), ("@test_bot, hola", "match")]
    {
        user.say(text).await;
        user.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_tap_matches_by_its_id_and_never_as_text() {
    let bot = eager()
        .command("ping", says("pong"))
        .when("menu", says("text"))
        .when(Trigger::tap("red"), says("red"));
    let user = TestBot::start(bot.on_message(says("other"))).await.user("a");
    for (id, label, reply) in
        [("red", "", "red"), ("menu", "menu", "other"), ("x", "/ping", "other")]
    {
        user.send(Message::new("", label).with(Part::Tap(botmesh_core::Tap::new(id)))).await;
        user.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn commands_take_any_case_and_arguments_and_those_for_other_bots_are_ignored() {
    let args = async |ctx: Ctx| Ok(ctx.reply(format!("[{}]", ctx.args())).await?);
    let test = TestBot::start(bot().command("/find", args).on_message(echo)).await;
    let user = test.user("a");
    for (text, reply) in
        [("/find", "[]"), (" /FIND  red lamp ", "[red lamp]"), ("/find@Test_Bot\nx", "[x]")]
    {
        user.say(text).await;
        user.expect(reply).await;
    }
    user.say("/find@other_bot x").await;
    user.say("/finder").await;
    user.expect("/finder").await;
    assert_eq!(statuses(&test, &user).await[6], Status::Ignored);
}

#[tokio::test(start_paused = true)]
async fn in_a_group_only_what_is_meant_for_the_bot_is_routed() {
    let mut reply = Message::new("", "a reply");
    let mut quote = Quote::default();
    quote.from_bot = true;
    reply.quote = Some(quote.into());
    for (mode, expected) in [
        (GroupMode::Mentions, &["look\n@test_bot", "a reply", "command", "tap"][..]),
        (GroupMode::Commands, &["command", "tap"]),
        (GroupMode::All, &["chatter", "look\n@test_bot", "a reply", "command", "tap"]),
    ] {
        let bot = bot().config(Config::new().group_mode(mode)).command("go", says("command"));
        let test = TestBot::start(bot.when(MessageKind::Tap, says("tap")).on_message(echo)).await;
        let user = test.member("g", "a");
        let mut from_bot =
            test.member("g", "robot").event(EventKind::Message(Message::new("r", "/go")));
        from_bot.sender.as_mut().unwrap().is_bot = true;
        test.transport().admit(vec![from_bot]).await.unwrap();
        user.say("chatter").await;
        test.advance("3s").await;
        user.say("look").await;
        user.say("@test_bot").await;
        test.advance("3s").await;
        user.send(reply.clone()).await;
        user.say("/go").await;
        user.tap("x").await;
        for text in expected {
            user.expect(text).await;
        }
        user.expect_silence("1m").await;
        let ignored =
            endings(&test, &user).await.iter().filter(|it| **it == Ending::Ignored).count();
        assert_eq!(ignored, 5 - expected.len());
    }
}

#[tokio::test(start_paused = true)]
async fn a_user_is_welcomed_once_whichever_chat_comes_first() {
    let disk = Disk::default();
    disk.faults.lock().latency = time("3ms");
    let test = TestBot::start(
        Bot::builder(disk).when(Trigger::welcome(), says("welcome")).on_message(says("again")),
    )
    .await;
    // Chatter that the bot ignores is not a first contact.
    test.member("g", "a").say("hello all").await;
    test.advance("5s").await;
    let (direct, group) = (test.user("a"), test.member("g", "a"));
    tokio::join!(direct.say("hi"), group.say("@test_bot hi"));
    let mut replies = [direct.reply().await, group.reply().await].map(|it| it.text().to_owned());
    replies.sort();
    assert_eq!(replies, ["again", "welcome"]);
}

#[tokio::test(start_paused = true)]
async fn before_hooks_run_by_priority_and_can_rewrite_or_stop() {
    let log = Log::default();
    let bot = log
        .listen(eager(), |event| matches!(event, Event::Turn { .. }).then(|| "event".into()))
        .before(async |ctx| Ok(Next::Rewrite(format!("{} low", ctx.text()))))
        .before_with_priority(5, async |ctx| {
            Ok(if ctx.text() == "spam" {
                Next::Stop
            } else {
                Next::Rewrite(format!("{} high", ctx.text()))
            })
        })
        .when("hi high low", says("rewritten"))
        .after(async |ctx| Ok(ctx.reply(format!("after {}", ctx.text())).await.map(drop)?));
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    for text in ["spam", "hi", "other"] {
        user.say(text).await;
    }
    for text in ["rewritten", "after hi high low", "after other high low"] {
        user.expect(text).await;
    }
    let consumed = Ending::Consumed("equals hi high low".into());
    assert_eq!(endings(&test, &user).await, [Ending::Stopped, consumed, Ending::Unconsumed]);
    assert_eq!(log.lines(), ["event", "event"]);
}

#[tokio::test(start_paused = true)]
async fn triggers_see_the_joined_text_unless_every_fragment_is_a_keyword() {
    let user =
        TestBot::start(bot().when("hi", says("Hello")).when("menu", says("Menu")).on_message(echo))
            .await
            .user("a");
    user.say("hi").await;
    user.say("cancel my order").await;
    user.expect("hi\ncancel my order").await;
    for text in ["hi", "menu", "HI"] {
        user.say(text).await;
    }
    for text in ["Hello", "Menu", "Hello"] {
        user.expect(text).await;
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_taker_the_newest_fragment_is_tried_alone_and_never_an_older_one() {
    let user = TestBot::start(bot().when("yes", echo)).await.user("a");
    user.say("hmm").await;
    user.say("Yes").await;
    user.expect("Yes").await;
    user.say("yes").await;
    user.say("wait, don't").await;
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_built_regex_keeps_its_flags_and_a_hook_can_make_a_command() {
    let order = regex::RegexBuilder::new(r"order (\d+)").case_insensitive(true).build().unwrap();
    let bot = eager()
        .before(async |ctx| Ok(Next::Rewrite(ctx.text().replace("/buscar", "/find"))))
        .command("find", async |ctx: Ctx| Ok(ctx.reply(ctx.args()).await?))
        .when(order, async |ctx: Ctx| Ok(ctx.reply(ctx.capture(1).unwrap()).await?));
    let user = TestBot::start(bot).await.user("a");
    for (text, reply) in [("ORDER 1", "1"), ("/buscar lamp", "lamp")] {
        user.say(text).await;
        user.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn after_a_rewrite_the_newest_fragment_is_still_the_whole_of_that_message() {
    let bot = bot().before(async |ctx| Ok(Next::Rewrite(ctx.text().to_lowercase())));
    let user = TestBot::start(bot.when("cancel", echo)).await.user("a");
    user.say("Hi").await;
    user.say("Do not\ncancel").await;
    user.expect_silence("1m").await;
    user.say("Hi\nthere").await;
    user.say("CANCEL").await;
    user.expect("cancel").await;
}

#[tokio::test(start_paused = true)]
async fn an_ignored_turn_stays_stored_and_neither_it_nor_a_failed_one_gets_what_follows_a_turn() {
    let log = Log::default();
    let (before, after) = (log.clone(), log.clone());
    let bot = log
        .listen(eager(), |event| matches!(event, Event::Turn { .. }).then(|| "event".into()))
        .before(async move |ctx| {
            before.push(format!("before {}", ctx.text()));
            Ok(Next::Continue)
        })
        .after(async move |_| {
            after.push("after");
            Ok(())
        })
        .when("fail", async |_: Ctx| Err::<(), _>("no".into()));
    let test = TestBot::start(bot).await;
    let member = test.member("g", "a");
    member.say("chatter").await;
    assert_eq!(endings(&test, &member).await, [Ending::Ignored]);
    assert_eq!(rows(&test, &member).await[0].0, "chatter");
    test.user("a").say("fail").await;
    test.user("a").say("fine").await;
    assert_eq!(log.settled().await, ["before fail", "before fine", "after", "event"]);
}

#[tokio::test(start_paused = true)]
async fn a_scope_keeps_a_trigger_to_direct_chats_or_to_groups() {
    let bot = (bot().config(Config::new().group_mode(GroupMode::All)))
        .when(Trigger::contains(["help"]).scope(Scope::Direct), says("direct"))
        .when(Trigger::contains(["help"]).scope(Scope::Group), says("group"));
    let test = TestBot::start(bot).await;
    for (peer, reply) in [(test.user("a"), "direct"), (test.member("g", "a"), "group")] {
        peer.say("please help").await;
        peer.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_command_that_passes_hands_its_turn_to_the_matchers() {
    let unsure = async |ctx: Ctx| {
        ctx.pass();
        Ok(())
    };
    let bot = bot().command("find", unsure).when(Trigger::contains(["lamp"]), says("a lamp"));
    let user = TestBot::start(bot.on_message(says("last"))).await.user("a");
    for (text, reply) in [("/find lamp", "a lamp"), ("/find rug", "last")] {
        user.say(text).await;
        user.expect(reply).await;
    }
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_tap_prefix_comes_after_a_whole_id_and_gives_the_rest() {
    let rest = async |ctx: Ctx| Ok(ctx.reply(format!("rest {}", ctx.args())).await?);
    let bot = eager()
        .when(MessageKind::Tap, says("any tap"))
        .when(Trigger::tap_prefix("buy:"), rest)
        .when(Trigger::tap("buy:all"), says("all"))
        .on_message(says("text"));
    let user = TestBot::start(bot).await.user("a");
    for (id, reply) in [("buy:Lamp 2", "rest Lamp 2"), ("buy:all", "all"), ("rebuy:1", "any tap")] {
        user.tap(id).await;
        user.expect(reply).await;
    }
    user.say("buy:lamp").await;
    user.expect("text").await;
}
