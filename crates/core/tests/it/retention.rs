use botmesh_core::{
    Attachment, EventKind, MediaKind, Message, Part, Progress, Receipt, prelude::*,
};
use botmesh_spi::{Blob, Note, store::Kind};
use botmesh_testing::TestBot;

use crate::{privacy::Ledger, support::*};

fn forgetful(ledger: &Ledger) -> Builder {
    Bot::builder(ledger.clone()).config(Config::new().quiet_window("0s").retention("100s"))
}

#[tokio::test(start_paused = true)]
async fn transcripts_and_dead_letters_go_once_they_are_old_and_profiles_stay() {
    let ledger = Ledger::default();
    let fail = async |ctx: Ctx| {
        ctx.profile().set("kept", &true)?;
        ctx.once("work", async { Ok("old".to_owned()) }).await?;
        Err::<(), _>("no".into())
    };
    let test = TestBot::start(forgetful(&ledger).when("fail", fail).on_message(echo)).await;
    let peer = test.user("a");
    // More rows than one pass reads at a time.
    for text in ["old"; 40].into_iter().chain(["fail"]) {
        peer.say(text).await;
    }
    test.advance("1s").await;
    peer.signal(EventKind::Receipt(Receipt::new("out-1", Progress::Read))).await;
    peer.signal(EventKind::Receipt(Receipt::new("sent by another app", Progress::Read))).await;
    test.advance("98s").await;
    assert_eq!(rows(&test, &peer).await.len(), 82);
    peer.say("new").await;
    test.advance("11s").await;
    assert_eq!(rows(&test, &peer).await.into_iter().map(|it| it.0).collect::<Vec<_>>(), ["new"; 2]);
    assert_eq!(endings(&test, &peer).await.len(), 1);
    let kinds: Vec<_> = ledger.find("").await.into_iter().map(|(kind, _)| kind).collect();
    for kind in [Kind::Receipt, Kind::DeadLetter, Kind::Effect] {
        assert!(!kinds.contains(&kind), "{kind:?}");
    }
    assert!(kinds.contains(&Kind::Profile));
}

#[tokio::test(start_paused = true)]
async fn work_that_downtime_left_unfinished_is_spared_until_it_is_done() {
    let slow = async |ctx: Ctx| {
        ctx.reply(format!("{} begun", ctx.text())).await?;
        sleep("30s").await;
        Ok(ctx.reply(format!("{} done", ctx.text())).await?)
    };
    let test = TestBot::start(forgetful(&Ledger::default()).on_message(slow)).await;
    let peer = test.user("a");
    peer.say("sealed").await;
    peer.say("unread").await;
    for _ in 0..2 {
        test.advance("1s").await;
        test.bot().abort().await;
        test.advance("10m").await;
        test.resume().await;
    }
    for text in ["sealed begun", "sealed done", "unread begun", "unread done"] {
        peer.expect(text).await;
    }
    test.advance("111s").await;
    assert_eq!(rows(&test, &peer).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_pass_reaches_every_chat() {
    let ledger = Ledger::default();
    let test = TestBot::start(forgetful(&ledger)).await;
    for n in 0..600 {
        test.user(&n.to_string()).say("a secret").await;
    }
    test.advance("99s").await;
    assert_eq!(ledger.find("a secret").await.len(), 600);
    test.advance("12s").await;
    assert_eq!(ledger.find("a secret").await, []);
}

#[tokio::test(start_paused = true)]
async fn a_deploy_without_one_deletes_nothing() {
    let ledger = Ledger::default();
    let test = TestBot::start(forgetful(&ledger)).await;
    test.user("a").say("kept").await;
    test.advance("1s").await;
    test.bot().stop().await;
    let test = TestBot::start(Bot::builder(ledger).clock_at(test.bot().now())).await;
    test.advance("1h").await;
    assert_eq!(rows(&test, &test.user("a")).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_stored_file_goes_with_the_last_row_that_has_it_or_with_its_sender() {
    let test = TestBot::start(forgetful(&Ledger::default())).await;
    let upload = async |user: &str, id: &str| {
        let file = Part::Attachment(Attachment::new(MediaKind::Image, id));
        let mut event =
            test.member("g", user).event(EventKind::Message(Message::default().with(file)));
        event.notes.push((Note::name_of_file(id), Blob("bytes".into())));
        test.transport().admit(vec![event]).await.unwrap();
    };
    let kept = async || {
        let (host, mut kept) = (test.transport().host().unwrap(), Vec::new());
        for id in ["once", "twice", "erased"] {
            let note = host.load(Note::of_chat("bot", "g", &Note::name_of_file(id))).await;
            kept.extend(note.unwrap().map(|_| id));
        }
        kept
    };
    for (user, id) in [("a", "once"), ("a", "twice"), ("b", "erased")] {
        upload(user, id).await;
    }
    test.bot().erase(&test.user("b").user()).await.unwrap();
    assert_eq!(kept().await, ["once", "twice"]);
    test.advance("50s").await;
    upload("a", "twice").await;
    test.advance("65s").await;
    assert_eq!(kept().await, ["twice"]);
    test.advance("50s").await;
    assert!(kept().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_file_that_came_under_another_id_of_the_chat_goes_too() {
    let ledger = Ledger::default();
    let test = TestBot::start(forgetful(&ledger)).await;
    test.user("first id").say("hi").await;
    let photo = Part::Attachment(Attachment::new(MediaKind::Image, "photo"));
    let mut event =
        test.user("second id").event(EventKind::Message(Message::new("2", "").with(photo)));
    event.chat.aliases.push("first id".into());
    event.notes.push((Note::name_of_file("photo"), Blob("key".into())));
    test.transport().admit(vec![event]).await.unwrap();
    let (host, name) = (test.transport().host().unwrap(), Note::name_of_file("photo"));
    let note = Note::of_chat("bot", "second id", &name);
    assert!(host.load(note).await.unwrap().is_some());
    test.advance("2m").await;
    assert_eq!(host.load(note).await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn the_memory_store_keeps_the_newest_ten_thousand_rows() {
    let config = Config::new().quiet_window("1h").max_unread(1);
    let test = TestBot::start(Bot::builder(MemoryStore::new()).config(config)).await;
    let user = test.user("a");
    let said = |n: u32| user.event(EventKind::Message(Message::new("", n.to_string())));
    test.transport().admit((0..12_000).map(said).collect()).await.unwrap();
    let rows = test.bot().transcript(&user.chat(), None, 20_000).await.unwrap();
    assert!((10_000..10_100).contains(&rows.len()), "{}", rows.len());
    // The first is unread, and so is never dropped.
    assert_eq!([rows[0].text(), rows[rows.len() - 10_000].text()], ["0", "2000"]);
}
