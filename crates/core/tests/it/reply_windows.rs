use botmesh_core::{
    Broadcast, ErrorClass, EventKind, Message, Refusal, ReplyWindow, SendError, Status, Template,
    prelude::*,
};
use botmesh_spi::Purpose;
use botmesh_testing::{MockTransport, Peer, TestBot};

use crate::support::*;

const CLOSED: ErrorClass = ErrorClass::Permanent(Refusal::WindowClosed);

/// The user `a` writes now, on a platform whose window is ten minutes.
async fn start(builder: Builder) -> (TestBot, Peer) {
    let transport = MockTransport::new()
        .with(|it| (it.reply_window, it.template, it.text) = (Some(time("10m")), true, 20));
    let test = TestBot::start_on(transport, builder).await;
    let peer = test.user("a");
    peer.say("hi").await;
    (test, peer)
}

fn template() -> Template {
    Template::new("update", "en")
}

fn contents(test: &TestBot) -> Vec<Content> {
    test.transport().delivered().into_iter().map(|it| it.content).collect()
}

#[tokio::test(start_paused = true)]
async fn it_opens_from_when_the_platform_got_the_users_latest_message() {
    let show = async |ctx: Ctx| {
        let is_open = ctx.reply_window() == ReplyWindow::OpenUntil(ctx.time() + time("10m"));
        Ok(ctx.reply(is_open.to_string()).await?)
    };
    let (test, peer) = start(eager().when("hi", show)).await;
    let (bot, began) = (test.bot(), test.bot().now());
    let window = async |peer: &Peer| bot.reply_window(&peer.chat()).await.unwrap();
    peer.expect("true").await;
    assert_eq!(window(&test.user("stranger")).await, ReplyWindow::Unknown);
    test.advance("10m").await;
    assert_eq!(window(&peer).await, ReplyWindow::Closed);
    for (sent, until) in [("5m", "15m"), ("1m", "15m"), ("1h", "20m")] {
        let mut message = Message::new("", "late");
        message.sent_at = Some(began + time(sent));
        peer.send(message).await;
        test.crash().await;
        assert_eq!(window(&peer).await, ReplyWindow::OpenUntil(began + time(until)));
    }

    let test = TestBot::start(eager()).await;
    assert_eq!(test.bot().reply_window(&peer.chat()).await.unwrap(), ReplyWindow::Unlimited);
}

#[tokio::test(start_paused = true)]
async fn once_it_has_closed_only_a_template_is_tried() {
    let (test, peer) = start(eager()).await;
    test.advance("10m").await;
    let refused = test.bot().send(&peer.chat(), "news").await;
    assert!(matches!(refused, Err(SendError::Refused { error, .. }) if error.class() == CLOSED));
    assert!(matches!(&statuses(&test, &peer).await[1], Status::Failed(it) if it.class() == CLOSED));
    assert_eq!(test.transport().tries(), []);
    test.bot().send(&peer.chat(), template()).await.unwrap();
    test.bot().send(&test.user("stranger").chat(), "news").await.unwrap();
    assert_eq!(contents(&test), [template().into(), "news".into()]);
}

#[tokio::test(start_paused = true)]
async fn a_fallback_takes_the_place_of_the_whole_send_and_only_when_it_has_to() {
    let (test, peer) = start(eager()).await;
    let send = async |text: &str| {
        test.bot().send(&peer.chat(), Draft::new(text).or_template(template())).await
    };
    send("open").await.unwrap();
    test.transport().answer_next(failure(CLOSED));
    send("the platform knows better").await.unwrap();
    test.advance("10m").await;
    let sent = send("a text that is long enough for three parts").await.unwrap();
    assert_eq!(sent, Delivery::Sent(vec!["out-3".into()]));
    test.transport().answer_next(failure(CLOSED));
    send("even the template fails").await.unwrap_err();
    test.crash().await;
    test.advance("1m").await;
    assert_eq!(contents(&test), ["open".into(), template().into(), template().into()]);
}

#[tokio::test(start_paused = true)]
async fn a_queued_send_is_judged_when_its_turn_comes_even_after_a_restart() {
    let (test, peer) = start(eager()).await;
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("20m"))));
    test.bot().send(&peer.chat(), Draft::new("one").or_template(template())).await.unwrap();
    test.bot().send(&peer.chat(), "two").await.unwrap();
    test.crash().await;
    test.advance("30m").await;
    assert_eq!(contents(&test), [template().into()]);
    assert!(matches!(statuses(&test, &peer).await[..], [_, Status::Sent, Status::Failed(_)]));
}

#[tokio::test(start_paused = true)]
async fn a_platforms_request_to_slow_down_holds_for_the_fallback_too() {
    let (test, peer) = start(eager()).await;
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("20m"))));
    test.bot().send(&peer.chat(), Draft::new("one").or_template(template())).await.unwrap();
    test.advance("11m").await;
    test.bot().opt_out(&peer.chat(), false).await.unwrap();
    assert_eq!(peer.reply().await.at, time("20m"));
}

#[tokio::test(start_paused = true)]
async fn a_broadcast_falls_back_chat_by_chat() {
    let (test, closed) = start(eager()).await;
    test.advance("10m").await;
    test.user("b").say("hi").await;
    let news = Broadcast::to_everyone(Draft::new("news").or_template(template()));
    test.bot().broadcast("news", news).await.unwrap();
    assert_eq!(closed.reply().await.content, template().into());
    test.user("b").expect("news").await;
}

#[tokio::test(start_paused = true)]
async fn someone_who_has_never_written_gets_the_fallback() {
    let (test, _) = start(eager()).await;
    let draft = Draft::new("news").or_template(template());
    test.bot().send(&test.user("stranger").chat(), draft).await.unwrap();
    assert_eq!(contents(&test), [template().into()]);
}

#[tokio::test(start_paused = true)]
async fn only_the_events_that_say_so_open_it() {
    let (test, peer) = start(eager()).await;
    test.advance("10m").await;
    let now = test.bot().now();
    for (opens, window) in
        [(None, ReplyWindow::Closed), (Some(now), ReplyWindow::OpenUntil(now + time("10m")))]
    {
        let mut event = peer.event(EventKind::Reaction(Default::default()));
        event.opens_window = opens;
        test.transport().admit(vec![event]).await.unwrap();
        assert_eq!(test.bot().reply_window(&peer.chat()).await.unwrap(), window);
    }
}

#[tokio::test(start_paused = true)]
async fn a_person_has_longer_than_the_bot_and_the_platform_is_told_why_each_send_is_made() {
    let transport = MockTransport::new().with(|it| {
        (it.reply_window, it.agent_reply_window) = (Some(time("10m")), Some(time("1h")))
    });
    let test = TestBot::start_on(transport, eager().on_message(echo)).await;
    let peer = test.user("a");
    let send = async |draft: Draft| test.bot().send(&peer.chat(), draft).await.is_ok();
    let by_agent = || Draft::new("hello").by_agent("desk");
    peer.say("hi").await;
    peer.expect("hi").await;
    assert!(send("news".into()).await && send(by_agent()).await);
    test.advance("10m").await;
    assert!(!send("news".into()).await && send(by_agent()).await);
    test.advance("50m").await;
    assert!(!send(by_agent()).await);
    assert_eq!(
        test.transport().tries().iter().map(|it| it.purpose).collect::<Vec<_>>(),
        [Purpose::Reply, Purpose::Update, Purpose::Reply, Purpose::LateAgentReply]
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_opens_it_even_while_a_person_has_the_chat() {
    let (test, peer) = start(eager()).await;
    test.advance("10m").await;
    test.bot().handoff(&peer.chat(), "asked").await.unwrap();
    let mut call = peer.event(EventKind::Call(Default::default()));
    call.opens_window = Some(test.bot().now());
    test.transport().admit(vec![call]).await.unwrap();
    test.bot().send(&peer.chat(), Draft::new("You rang?").by_agent("desk")).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_send_that_falls_back_while_the_queue_is_read_is_listed_once() {
    let disk = Disk::default();
    let (test, peer) = start(Bot::builder(disk.clone())).await;
    let (bot, chat) = (test.bot(), peer.chat());
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("20m"))));
    bot.send(&chat, Draft::new("one").or_template(template())).await.unwrap();
    test.advance("11m").await;
    let queued = disk.interrupt(bot.queued(&chat, 9), bot.opt_out(&chat, false)).await;
    assert_eq!(queued.unwrap().len(), 1);
}

async fn fail_late(peer: &Peer, id: &str, class: ErrorClass) {
    let progress = botmesh_core::Progress::Failed(failure(class).unwrap_err());
    peer.signal(EventKind::Receipt(botmesh_core::Receipt::new(id, progress))).await;
}

#[tokio::test(start_paused = true)]
async fn a_closed_window_that_is_reported_later_sends_the_fallback_once() {
    let (test, peer) = start(eager()).await;
    for text in ["closed", "undeliverable", "too long ago"] {
        test.bot().send(&peer.chat(), Draft::new(text).or_template(template())).await.unwrap();
    }
    test.crash().await;
    fail_late(&peer, "out-1", CLOSED).await;
    fail_late(&peer, "out-1", CLOSED).await;
    fail_late(&peer, "out-2", ErrorClass::Permanent(Refusal::Invalid)).await;
    test.advance("1h").await;
    fail_late(&peer, "out-3", CLOSED).await;
    test.advance("1m").await;
    assert_eq!(contents(&test)[3..], [template().into()]);
}

#[tokio::test(start_paused = true)]
async fn so_does_one_that_overtakes_the_answer_to_its_send() {
    let (test, peer) = start(eager()).await;
    test.transport().set_latency(time("1s"));
    let (chat, draft) = (peer.chat(), Draft::new("closed").or_template(template()));
    let (sent, ()) = tokio::join!(test.bot().send(&chat, draft), async {
        sleep("500ms").await;
        fail_late(&peer, "out-1", CLOSED).await;
    });
    sent.unwrap();
    test.advance("1m").await;
    assert_eq!(contents(&test), ["closed".into(), template().into()]);
}

async fn reply_with_fallback(ctx: Ctx) -> Outcome<Delivery> {
    Ok(ctx.reply(Draft::new("closed").or_template(template())).await?)
}

#[tokio::test(start_paused = true)]
async fn a_late_fallback_does_not_talk_over_a_person_who_has_since_taken_the_chat() {
    let (test, peer) = start(eager().on_message(reply_with_fallback)).await;
    test.advance("1s").await;
    let chat = peer.chat();
    test.bot().send(&chat, Draft::new("notice").or_template(template())).await.unwrap();
    test.advance("1s").await;
    test.bot().handoff(&chat, "asked").await.unwrap();
    fail_late(&peer, "out-1", CLOSED).await;
    test.advance("1s").await;
    assert_eq!(contents(&test), ["closed".into(), "notice".into()]);
    // A handoff cancels only what turns sent.
    fail_late(&peer, "out-2", CLOSED).await;
    test.advance("1s").await;
    assert_eq!(contents(&test)[2..], [template().into()]);
}

#[tokio::test(start_paused = true)]
async fn a_late_fallback_is_erased_with_the_member_whom_it_answered() {
    let (test, _) = start(eager().when("help", reply_with_fallback)).await;
    let (member, mut message) = (test.member("g", "b"), Message::new("1", "help"));
    message.mentions_bot = true;
    member.send(message).await;
    test.advance("1s").await;
    test.bot().erase(&member.user()).await.unwrap();
    fail_late(&member.other("c"), "out-1", CLOSED).await;
    test.advance("1s").await;
    assert_eq!(contents(&test), ["closed".into()]);
}

#[tokio::test(start_paused = true)]
async fn a_late_fallback_goes_though_its_chat_has_been_merged_into_an_older_one() {
    for latency in ["0s", "1s"] {
        let (test, older) = start(eager()).await;
        test.advance("1s").await;
        let younger = test.user("b");
        younger.say("hi").await;
        test.transport().set_latency(time(latency));
        let (chat, draft) = (younger.chat(), Draft::new("closed").or_template(template()));
        let (sent, ()) = tokio::join!(test.bot().send(&chat, draft), async {
            sleep("500ms").await;
            let mut link = older.event(EventKind::OptIn);
            link.chat.aliases.push("b".into());
            test.transport().admit(vec![link]).await.unwrap();
            fail_late(&younger, "out-1", CLOSED).await;
        });
        sent.unwrap();
        test.advance("1m").await;
        assert_eq!(contents(&test), ["closed".into(), template().into()], "{latency}");
    }
}
