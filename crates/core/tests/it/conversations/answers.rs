//! What a question takes for an answer.

use botmesh_core::{Attachment, Location, MediaKind, Message, Part, Tap};
use botmesh_spi::{ChoiceLimits, EventKind};
use botmesh_testing::MockTransport;
use serde::de::DeserializeOwned;

use super::*;
use crate::support::{bot, eager, endings, metric, sleep, time};

/// A flow that asks one question and shows the answer.
fn asking<T: DeserializeOwned>(question: Question<T>) -> Flow {
    flow("go").ask("it", question).say_with(|answers| format!("got {}", answers.text("it")))
}

async fn asked<T: DeserializeOwned>(question: Question<T>) -> (TestBot, Peer, Log) {
    let (test, user, log) = start(bot().flow(asking(question))).await;
    talk(&user, &[("go", "?")]).await;
    (test, user, log)
}

async fn reply_to<T: DeserializeOwned>(question: Question<T>, fragments: &[&str]) -> String {
    let (_test, user, _) = asked(question).await;
    for fragment in fragments {
        user.say(fragment).await;
    }
    user.reply().await.text().to_owned()
}

#[tokio::test(start_paused = true)]
async fn answers_are_read_as_people_mean_them() {
    assert_eq!(reply_to(Question::integer("?"), &[" 41 "]).await, "got 41");
    assert_eq!(reply_to(Question::decimal("?"), &["41,5"]).await, "got 41.5");
    assert_eq!(reply_to(Question::decimal("?"), &["41"]).await, "got 41");
    assert_eq!(reply_to(Question::integer("?"), &["41,5"]).await, NEED_INTEGER);
    assert_eq!(reply_to(Question::yes_no("?"), &["YES"]).await, "got true");
    assert_eq!(reply_to(Question::yes_no("?"), &["sí"]).await, "got true");
    assert_eq!(reply_to(Question::email("?"), &["Me@Example.com "]).await, "got me@example.com");
    assert_eq!(reply_to(Question::phone("?"), &["+34 600 12 34 56"]).await, "got +34600123456");
    assert_eq!(reply_to(Question::text("?"), &[" two", "lines "]).await, "got two\nlines");
}

#[tokio::test(start_paused = true)]
async fn the_whole_turn_is_tried_and_then_only_its_newest_message() {
    assert_eq!(reply_to(Question::integer("?"), &["let me think", "41"]).await, "got 41");
    assert_eq!(reply_to(Question::integer("?"), &["41", "no wait"]).await, NEED_INTEGER);
    assert_eq!(reply_to(Question::yes_no("?"), &["yes", "wait, don't"]).await, NEED_YES_NO);
    assert_eq!(reply_to(Question::yes_no("?"), &["yes", "no"]).await, "got false");
}

#[tokio::test(start_paused = true)]
async fn an_ambiguous_answer_is_asked_for_again_with_the_cause() {
    let (_test, user, _) = asked(Question::decimal("?")).await;
    let again = "Do you mean 1500 or 1.5? Please type it again in one of those forms.";
    talk(&user, &[("1,500", again), ("1500", "got 1500")]).await;
    let again = "That could be 1500 or a fraction. Please type a whole number, with digits only.";
    assert_eq!(reply_to(Question::integer("?"), &["1.500"]).await, again);
}

#[tokio::test(start_paused = true)]
async fn a_date_is_read_in_the_order_of_the_users_locale() {
    for (locale, reply) in [
        ("en-US", "got 2030-03-04"),
        ("en-GB", "got 2030-04-03"),
        ("en", "Do you mean"),
        ("de", "Do you mean"),
    ] {
        let (test, user, _) = asked(Question::date("?")).await;
        let mut event = user.event(EventKind::Message(Message::new("date", "03/04/2030")));
        event.sender.as_mut().unwrap().language = Some(locale.into());
        test.transport().admit(vec![event]).await.unwrap();
        assert!(user.reply().await.text().starts_with(reply), "{locale}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_third_bad_answer_ends_it_also_across_restarts() {
    let (test, user, log) = asked(Question::integer("?")).await;
    for reply in [NEED_INTEGER, NEED_INTEGER, GAVE_UP, "x"] {
        test.advance("1s").await;
        test.crash().await;
        talk(&user, &[("x", reply)]).await;
    }
    assert_eq!(log.settled().await, ["go: TooManyAttempts"]);
    assert_eq!(metric(&test, "ending=\"too_many_attempts\""), 1);
    assert_eq!(metric(&test, "conversations_started"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_question_can_have_its_own_parser_checks_and_complaints() {
    let (_test, user, _) =
        asked(Question::integer("?").invalid("Digits!").check(|n| n % 2 == 0, "Even!")).await;
    talk(&user, &[("x", "Digits!"), ("3", "Even!"), ("4", "got 4")]).await;

    let hex = Question::parse("?", |text| u8::from_str_radix(text, 16).map_err(|_| "Hex!"));
    let (_test, user, _) = asked(hex.attempts(4)).await;
    talk(&user, &[("x", "Hex!"), ("x", "Hex!"), ("x", "Hex!"), ("ff", "got 255")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_validator_gives_way_to_a_correction() {
    let order = Question::integer("?").validate(async |_, order| {
        sleep("3s").await;
        Ok(if order == 7 { Ok(()) } else { Err("No such order.") })
    });
    let (test, user, _) = asked(order.attempts(1)).await;
    user.say("1").await;
    test.advance("3s").await;
    talk(&user, &[("7", "got 7")]).await;
    assert_eq!(metric(&test, "give_ways"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_question_that_takes_one_message_leaves_the_rest_for_the_next() {
    let form = flow("go")
        .ask("first", Question::text("First?").one_message())
        .ask("rest", "Rest?")
        .say_with(|it| format!("{} | {}", it.text("first"), it.text("rest")));
    let (_test, user, _) = start(bot().flow(form)).await;
    talk(&user, &[("go", "First?")]).await;
    for text in ["a", "b", "c"] {
        user.say(text).await;
    }
    user.expect("Rest?").await;
    user.expect("a | b\nc").await;
}

#[tokio::test(start_paused = true)]
async fn what_came_before_its_question_uses_no_attempt_and_confirms_nothing() {
    let form = flow("go")
        .ask("n", Question::integer("N?").attempts(1))
        .ask("sure", Question::yes_no("Sure?").attempts(1))
        .say_with(|it| format!("{} {}", it.text("n"), it.text("sure")));
    let (test, user, _) = start(eager().flow(form)).await;
    let early = ["go", "x", "5", "yes"]
        .map(|text| user.event(EventKind::Message(Message::new(text, text))));
    test.transport().admit(early.into()).await.unwrap();
    for reply in ["N?", NEED_INTEGER, "Sure?", NEED_YES_NO] {
        user.expect(reply).await;
    }
    talk(&user, &[("yes", "5 true")]).await;
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_beats_the_platforms_confirmation_of_the_question_counts() {
    let (test, user, _) = start(eager().flow(asking(Question::yes_no("?")))).await;
    test.transport().set_latency(time("5s"));
    talk(&user, &[("go", "?"), ("yes", "got true")]).await;
}

fn colours() -> Question {
    Question::choice("?", [("r", "Red"), ("g", "Light green"), ("b", "Blue")])
}

#[tokio::test(start_paused = true)]
async fn a_choice_takes_a_tap_the_number_the_key_or_the_label() {
    for typed in ["2", "G", " light  GREEN"] {
        assert_eq!(reply_to(colours(), &[typed]).await, "got g");
    }
    assert_eq!(reply_to(colours(), &["4"]).await, "Please pick one of the options.");
    let (_test, user, _) = asked(colours()).await;
    user.tap("b").await;
    user.expect("got b").await;
}

#[tokio::test(start_paused = true)]
async fn a_choice_goes_out_as_buttons_a_list_or_a_menu_as_they_fit() {
    let room = |count| Some(ChoiceLimits::new(count, 1000, 20));
    for (buttons, list, form) in [(3, 10, "buttons"), (2, 10, "list"), (2, 2, "text")] {
        let channel = MockTransport::new()
            .with(|it| (it.buttons, it.list) = (Vec::from_iter(room(buttons)), room(list)));
        let test = TestBot::start_on(channel, bot().flow(asking(colours()))).await;
        let user = test.user("u");
        user.say("go").await;
        assert_eq!(user.reply().await.content.name(), form);
        talk(&user, &[("3", "got b")]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn any_other_tap_goes_to_the_matchers_and_uses_no_attempt() {
    let tapped = async |ctx: Ctx| Ok(ctx.reply(format!("tapped {}", ctx.tap().unwrap())).await?);
    let (_test, user, _) =
        start(bot().flow(asking(colours().attempts(1))).when(MessageKind::Tap, tapped)).await;
    talk(&user, &[("go", "?")]).await;
    user.tap("other").await;
    user.expect("tapped other").await;

    for (on, reply) in [("an older menu", "tapped r"), ("out-1", "got r")] {
        let mut tap = Tap::new("r");
        tap.on = Some(on.into());
        user.send(Message::default().with(Part::Tap(tap))).await;
        user.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_confirmation_can_be_tapped() {
    let (_test, user, _) =
        asked(Question::yes_no(Buttons::new("?").button("yes", "Go on").button("no", "Stop")))
            .await;
    user.tap("no").await;
    user.expect("got false").await;

    let buttons = Buttons::new("?").button("yes", "Go on").button("no", "Stop");
    assert_eq!(reply_to(Question::yes_no(buttons), &["go on"]).await, "got true");
}

#[tokio::test(start_paused = true)]
async fn a_conversation_waits_for_pictures_a_place_or_anything() {
    async fn report(mut c: Conversation) -> Outcome {
        let photos = c.ask("photos", Question::photos("Photo?")).await;
        let place = c.ask("place", Question::location("Where?")).await;
        let more = c.ask("more", Question::anything("More?")).await;
        c.say(format!("{} at {}, {:?}", photos.len(), place.latitude, more[0].kind())).await;
        Ok(())
    }
    let file = |kind| Message::default().with(Part::Attachment(Attachment::new(kind, "file")));
    let (_test, user, _) = start(bot().conversation(conversation("go", report))).await;
    talk(&user, &[("go", "Photo?")]).await;
    user.send(file(MediaKind::Voice)).await;
    user.expect("Please send a photo.").await;
    user.send(file(MediaKind::Image)).await;
    user.send(file(MediaKind::Image)).await;
    talk(&user, &[("there", "Where?"), ("home", "Please share a location.")]).await;
    user.send(Message::default().with(Part::Location(Location::new(1.5, 2.0)))).await;
    user.expect("More?").await;
    user.tap("any").await;
    user.expect("2 at 1.5, Tap").await;
}

#[tokio::test(start_paused = true)]
async fn commands_beat_a_waiting_question_and_keywords_do_not() {
    let says = crate::support::says;
    let bot = bot()
        .flow(signup())
        .command("help", says("Help."))
        .command("cancel", says("Stopped."))
        .when("hi", says("Hello."));
    let (test, user, log) = start(bot).await;
    talk(&user, &[("signup", "Name?"), ("/help", "Help.")]).await;
    user.say("hi").await;
    talk(&user, &[("hi", "Age?"), ("/cancel", "Stopped."), ("41", "41")]).await;
    assert_eq!(log.settled().await, ["signup: Cancelled"]);
    assert_eq!(
        endings(&test, &user).await[2],
        botmesh_core::Ending::Consumed("conversation signup".into())
    );
}

#[tokio::test(start_paused = true)]
async fn an_edit_neither_answers_a_question_nor_starts_a_flow() {
    let (_test, user, _) = start(bot().flow(signup())).await;
    let old = user.say("hello").await;
    user.expect("hello").await;
    user.edit(&old, "signup").await;
    user.expect("signup").await;
    talk(&user, &[("signup", "Name?")]).await;
    user.edit(&old, "not a name").await;
    user.expect("not a name").await;
    talk(&user, &[("A", "Age?"), ("41", "Saved A, 41")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_hook_can_steer_a_side_question_past_the_one_that_waits() {
    let bot = bot().flow(signup()).before(async |ctx: Ctx| {
        Ok(if ctx.text().ends_with('?') { Next::Aside } else { Next::Continue })
    });
    let (_test, user, _) = start(bot).await;
    talk(&user, &[("signup", "Name?"), ("why?", "why?"), ("A", "Age?")]).await;
}
