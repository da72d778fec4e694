use botmesh_core::{Error, ErrorClass, EventKind, Message, SendError, Status, prelude::*};
use botmesh_spi::{
    HostError, Id,
    store::{Batch, Body, Key, Kind, Record},
};
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

async fn slow(ctx: Ctx) -> Outcome<Delivery> {
    sleep(ctx.text()).await;
    echo(ctx).await
}

#[tokio::test(start_paused = true)]
async fn listeners_can_send_when_ready_and_stopping_and_nothing_can_outside_that() {
    let (log, transport) = (Log::default(), MockTransport::new());
    let (chat, seen) = (ChatKey::new("mock", "bot", "a"), log.clone());
    let to = chat.clone();
    let bot = bot().transport(transport.clone()).on_event(async move |bot, event| {
        if matches!(event, Event::Ready | Event::Stopping | Event::Stopped) {
            seen.push(format!("{event:?} {}", bot.send(&to, "x").await.is_ok()));
        }
        Ok(())
    });
    let bot = bot.build().unwrap();
    assert!(matches!(bot.send(&chat, "early").await, Err(SendError::NotRunning)));
    bot.start().await.unwrap();
    sleep("1ms").await;
    bot.stop().await;
    assert!(matches!(
        bot.send(&chat, Content::Delete { target: "1".into() }).await,
        Err(SendError::NotRunning)
    ));
    assert_eq!(log.lines(), ["Ready true", "Stopping true", "Stopped false"]);
    assert_eq!(transport.tries().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_stop_finishes_running_turns_and_leaves_unread_messages_in_a_durable_store() {
    let test = TestBot::start(bot().on_message(slow)).await;
    let user = test.user("a");
    user.say("10s").await;
    test.advance("3s").await;
    user.say("1s").await;
    let late = async {
        sleep("1s").await;
        test.transport().admit(vec![user.event(EventKind::Message(Message::new("x", "1s")))]).await
    };
    assert_eq!(tokio::join!(test.bot().stop(), late).1, Err(HostError::Stopping));
    assert_eq!(test.transport().elapsed(), time("12s"));
    assert_eq!(statuses(&test, &user).await, [Status::Taken, Status::Unread, Status::Sent]);
    test.resume().await;
    user.expect("10s").await;
    user.expect("1s").await;
}

#[tokio::test(start_paused = true)]
async fn with_the_memory_store_a_stop_answers_and_sends_everything_first() {
    let test = TestBot::start(Bot::builder(MemoryStore::new()).on_message(echo)).await;
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("20s"))));
    test.user("a").say("unread").await;
    test.bot().stop().await;
    assert_eq!(test.transport().tries()[0].at, time("0s"));
    assert_eq!(test.transport().delivered()[0].text(), "unread");
}

#[tokio::test(start_paused = true)]
async fn a_stop_does_not_wait_for_a_retry_that_a_durable_store_keeps() {
    let test = TestBot::start(eager().on_message(echo)).await;
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("20s"))));
    test.user("a").say("x").await;
    test.advance("1s").await;
    test.bot().stop().await;
    assert_eq!(test.transport().elapsed(), time("1s"));
    test.resume().await;
    assert_eq!(test.user("a").expect("x").await.at, time("20s"));
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_outlasts_the_grace_is_resumed_by_the_next_start() {
    let test = TestBot::start(eager().on_message(slow)).await;
    test.user("a").say("60s").await;
    test.advance("1s").await;
    test.bot().stop().await;
    assert_eq!(test.transport().elapsed(), time("31s"));
    test.user("a").expect_silence("5m").await;
    test.resume().await;
    test.user("a").expect("60s").await;
}

#[tokio::test(start_paused = true)]
async fn starts_and_stops_run_one_at_a_time_in_call_order() {
    let log = Log::default();
    let bot = log
        .listen(bot(), |event| Some(format!("{event:?}")))
        .transport(MockTransport::new())
        .build()
        .unwrap();
    let (first, (), (), second, third) =
        tokio::join!(biased; bot.start(), bot.stop(), bot.stop(), bot.start(), bot.start());
    assert!(first.is_ok() && second.is_ok() && third.is_ok() && bot.is_ready().await);
    assert_eq!(log.settled().await, ["Ready", "Stopping", "Stopped", "Ready"]);
}

#[tokio::test]
async fn a_failed_start_undoes_itself() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let transport = MockTransport::new();
    let config = Config::new().listen(taken.local_addr().unwrap().to_string());
    let bot = bot().config(config).transport(transport.clone()).build().unwrap();
    assert!(matches!(bot.start().await, Err(Error::Listen { .. })));
    assert!(transport.host().is_none() && !bot.is_ready().await);
    drop(taken);
    bot.start().await.unwrap();

    let twins = [MockTransport::new(), MockTransport::new()];
    let bot = crate::support::bot()
        .transport(twins[0].clone())
        .transport(twins[1].clone())
        .build()
        .unwrap();
    assert_eq!(bot.start().await.unwrap_err().to_string(), "mock: the account bot is added twice");
    assert!(twins.iter().all(|it| it.host().is_none()));
}

#[tokio::test]
async fn data_of_a_later_format_is_refused() {
    let store = MemoryStore::new();
    let mut batch = Batch::default();
    batch.put(Record::new(Key::named(&Id::EMPTY, Kind::Setting, "format"), Body::new(2)));
    let _ = store.write(batch).await.unwrap();
    let bot = Bot::builder(store).transport(MockTransport::new()).build().unwrap();
    assert!(matches!(bot.start().await, Err(Error::NewerData { found: 2, known: 1 })));
}

#[tokio::test(start_paused = true)]
async fn a_stop_does_not_wait_out_a_rate() {
    let transport = MockTransport::new()
        .with(|it| it.rates.direct = Some(botmesh_spi::Rate::new(time("1m"), 1)));
    let test = TestBot::start_on(transport, eager().on_message(echo)).await;
    test.user("a").say("one").await;
    test.user("a").say("two").await;
    test.advance("1s").await;
    test.bot().stop().await;
    assert_eq!(test.transport().elapsed(), time("6s"));
}

#[tokio::test(start_paused = true)]
async fn a_stop_tells_listeners_then_finishes_turns_then_stops_transports_and_tells_again() {
    let (log, transport) = (Log::default(), MockTransport::new());
    let (seen, platform) = (log.clone(), transport.clone());
    let bot = eager().on_message(slow).on_event(async move |_, event| {
        if matches!(event, Event::Stopping | Event::Stopped) {
            let (is_up, sent) = (platform.host().is_some(), platform.delivered().len());
            seen.push(format!("{event:?} {is_up} {sent}"));
        }
        Ok(())
    });
    let test = TestBot::start_on(transport, bot).await;
    test.user("a").say("5s").await;
    test.advance("1s").await;
    test.bot().stop().await;
    assert_eq!(log.lines(), ["Stopping true 0", "Stopped false 1"]);
}

#[tokio::test(start_paused = true)]
async fn what_is_refused_outside_a_run_is_not_sent_by_the_next_start() {
    let transport = MockTransport::new();
    let bot = bot().transport(transport.clone()).build().unwrap();
    let chat = ChatKey::new("mock", "bot", "a");
    for _ in 0..2 {
        let edit = Content::Edit { target: "1".into(), text: "x".into() };
        for content in ["x".into(), edit, Content::Delete { target: "1".into() }] {
            assert!(matches!(bot.send(&chat, content).await, Err(SendError::NotRunning)));
        }
        bot.start().await.unwrap();
        sleep("1m").await;
        bot.stop().await;
    }
    assert_eq!(transport.tries(), []);
}
