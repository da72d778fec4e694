use botmesh_core::{
    Connection, DeadLetterKind, ErrorClass, Refusal, SendError, Status, TransportError, prelude::*,
};
use botmesh_spi::Sent;
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

fn fail_next(test: &TestBot, times: usize, class: ErrorClass) {
    (0..times).for_each(|_| test.transport().answer_next(failure(class)));
}

#[tokio::test(start_paused = true)]
async fn a_passing_fault_is_retried_with_backoff_under_one_idempotency_key() {
    let test = TestBot::start(bot()).await;
    fail_next(&test, 3, ErrorClass::Retry);
    assert!(test.bot().send(&test.user("a").chat(), "x").await.unwrap().id().is_some());
    test.bot().send(&test.user("a").chat(), "x").await.unwrap();
    let tries = test.transport().tries();
    for (pair, least) in tries.windows(2).zip([1.0, 2.0, 4.0]) {
        assert!((least..=least * 1.25).contains(&(pair[1].at - pair[0].at).as_secs_f64()));
        assert_eq!(pair[0].idempotency_key, pair[1].idempotency_key);
    }
    assert_ne!(tries[3].idempotency_key, tries[4].idempotency_key);
}

#[tokio::test(start_paused = true)]
async fn a_slow_send_resolves_as_queued_and_goes_on_in_order_across_a_restart() {
    let log = Log::default();
    let seen = log.clone();
    let twice = async move |ctx: Ctx| {
        for text in ["one", "two"] {
            seen.push(format!("{:?}", ctx.reply(text).await?));
        }
        Ok(())
    };
    let test = TestBot::start(eager().when("go", twice).on_message(echo)).await;
    let (user, other) = (test.user("a"), test.user("b"));
    fail_next(&test, 1, ErrorClass::SlowDown(time("40s")));
    user.say("go").await;
    test.advance("14s").await;
    other.say("unhindered").await;
    assert_eq!(other.expect("unhindered").await.at, time("14s"));
    assert!(log.lines().is_empty());
    test.advance("1001ms").await;
    assert_eq!(log.lines(), ["Queued", "Queued"]);

    test.crash().await;
    assert_eq!(user.expect("one").await.at, time("40s"));
    user.expect("two").await;
}

#[tokio::test(start_paused = true)]
async fn a_slow_down_for_the_account_holds_every_chat() {
    let test = TestBot::start(eager().on_message(echo)).await;
    fail_next(&test, 1, ErrorClass::SlowDownAccount(time("5s")));
    for id in ["a", "b"] {
        test.user(id).say("x").await;
        test.advance("1ms").await;
    }
    assert_eq!(test.user("b").expect("x").await.at, time("5s"));
}

#[tokio::test(start_paused = true)]
async fn a_refused_part_cancels_the_rest_of_its_message_and_nothing_else() {
    let test = TestBot::start_on(MockTransport::new().with(|it| it.text = 1), bot()).await;
    let user = test.user("a");
    let refusal = TransportError::permanent(Refusal::Unreachable, "blocked");
    test.transport().answer_next(Ok(Sent::new("first")));
    test.transport().answer_next(Err(refusal.clone()));
    let Err(SendError::Refused { error, sent, .. }) = test.bot().send(&user.chat(), "abc").await
    else {
        panic!()
    };
    assert_eq!((&error, sent), (&refusal, vec!["first".into()]));
    test.bot().send(&user.chat(), "d").await.unwrap();
    assert_eq!(
        statuses(&test, &user).await,
        [Status::Sent, Status::Failed(refusal), Status::Cancelled, Status::Sent]
    );
}

#[tokio::test(start_paused = true)]
async fn an_unavailable_account_pauses_and_resumes_when_it_is_back() {
    let log = Log::default();
    let bot = log.listen(eager(), |event| match event {
        Event::Connection { state, .. } => Some((state == Connection::Connected).to_string()),
        _ => None,
    });
    let test = TestBot::start(bot.on_message(slow_echo("600ms"))).await;
    fail_next(&test, 4, ErrorClass::Unavailable);
    for id in 0..20 {
        test.user(&id.to_string()).say("x").await;
        test.advance("200ms").await;
    }
    test.advance("6s").await;
    // One send at a time finds out whether it is back, and typing is skipped meanwhile.
    assert_eq!((test.transport().tries().len(), log.lines()), (4, vec!["false".to_owned()]));
    assert_eq!(metric(&test, "presence_skipped"), 19);

    test.transport().report(Connection::Connected);
    test.advance("1ms").await;
    assert_eq!(test.transport().delivered().len(), 20);
}

#[tokio::test(start_paused = true)]
async fn an_account_that_never_says_it_is_back_is_found_to_be() {
    let test = TestBot::start(eager().on_message(echo)).await;
    fail_next(&test, 3, ErrorClass::Unavailable);
    for id in ["a", "b"] {
        test.user(id).say("x").await;
    }
    assert_eq!(test.user("a").expect("x").await.at, test.user("b").expect("x").await.at);
}

#[tokio::test(start_paused = true)]
async fn an_unknown_outcome_is_repeated_once_or_by_choice_never() {
    for (repeat, tries) in [(true, 2), (false, 1)] {
        let test = TestBot::start(bot().config(Config::new().repeat_unknown_sends(repeat))).await;
        fail_next(&test, 3, ErrorClass::OutcomeUnknown);
        let error = test.bot().send(&test.user("a").chat(), "x").await.unwrap_err();
        assert!(
            matches!(error, SendError::Refused { error, .. } if error.class() == ErrorClass::OutcomeUnknown)
        );
        test.advance("10m").await;
        assert_eq!(test.transport().tries().len(), tries);
        assert_eq!(test.bot().dead_letters(None, 10).await.unwrap().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn after_an_hour_a_send_is_a_dead_letter_that_only_an_operator_sends() {
    let test = TestBot::start(bot()).await;
    let user = test.user("a");
    fail_next(&test, 1, ErrorClass::SlowDown(time("2h")));
    for text in ["wanted", "unwanted"] {
        test.bot().send(&user.chat(), text).await.unwrap();
    }
    test.bot().stop().await;
    test.advance("61m").await;
    test.resume().await;
    user.expect_silence("2h").await;

    let mut letters = test.bot().dead_letters(None, 1).await.unwrap();
    letters.extend(test.bot().dead_letters(Some(&letters[0].id), 10).await.unwrap());
    letters.sort_by_key(|letter| letter.reason.len());
    let [unwanted, wanted] = &letters[..] else { panic!() };
    assert_eq!(wanted.reason, "not delivered within 1h: it failed");
    assert!(matches!(&wanted.kind, DeadLetterKind::Send(parts) if *parts == ["wanted".into()]));
    test.bot().discard(&unwanted.id).await.unwrap();
    test.bot().retry(&wanted.id.to_string().parse().unwrap()).await.unwrap();
    user.expect("wanted").await;
    user.expect_silence("1m").await;
    assert!(
        test.bot().retry(&wanted.id).await.is_err()
            && test.bot().retry(&unwanted.id).await.is_err()
    );
}

#[tokio::test(start_paused = true)]
async fn the_pause_between_tries_grows_to_a_minute_and_no_further() {
    let test = TestBot::start(bot()).await;
    fail_next(&test, 12, ErrorClass::Retry);
    test.bot().send(&test.user("a").chat(), "x").await.unwrap();
    test.user("a").expect("x").await;
    let tries = test.transport().tries();
    let pauses: Vec<_> = tries.windows(2).map(|pair| pair[1].at - pair[0].at).collect();
    assert!(pauses[6..].iter().all(|it| (time("45s")..=time("60s")).contains(it)), "{pauses:?}");
}

#[tokio::test(start_paused = true)]
async fn listeners_hear_of_a_send_that_is_refused_or_given_up_on_and_not_of_a_retry() {
    let log = Log::default();
    let bot = log.listen(bot(), |event| match event {
        Event::SendFailed { chat, error, .. } => Some(format!("{}: {error}", chat.id())),
        _ => None,
    });
    let test = TestBot::start(bot).await;
    for (id, class) in [
        ("retried", ErrorClass::Retry),
        ("refused", ErrorClass::Permanent(Refusal::Invalid)),
        ("late", ErrorClass::SlowDown(time("2h"))),
    ] {
        fail_next(&test, 1, class);
        let _ = test.bot().send(&test.user(id).chat(), "x").await;
    }
    test.advance("1h").await;
    assert_eq!(log.lines(), ["refused: it failed", "late: not delivered within 1h: it failed"]);
}

#[tokio::test(start_paused = true)]
async fn typing_and_read_marks_are_skipped_and_counted_while_disconnected() {
    let attentive = async |ctx: Ctx| {
        ctx.mark_read().await;
        ctx.typing().await;
        Ok(())
    };
    let test = TestBot::start(eager().on_message(attentive)).await;
    test.transport().report(Connection::QrCode("code".into()));
    let user = test.user("a");
    user.say("x").await;
    assert_eq!(endings(&test, &user).await, [botmesh_core::Ending::Consumed("catch-all".into())]);
    // The third is the end of the typing.
    assert_eq!((test.transport().shown(), metric(&test, "presence_skipped")), (vec![], 3));
}
