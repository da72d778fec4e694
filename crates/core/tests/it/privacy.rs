use std::{collections::BTreeSet, sync::Arc};

use botmesh_core::{
    Broadcast, ErrorClass, EventKind, Id, Message, Progress, Receipt, StoreError, prelude::*,
};
use botmesh_spi::{
    Blob, BoxFuture,
    store::{Batch, Due, DueQuery, Key, Kind, Record, Scan, Written},
};
use botmesh_testing::{MockTransport, Peer, TestBot};
use parking_lot::Mutex;

use crate::support::*;

/// A store that knows every key that was ever written, so that nothing of any kind can hide in it.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    disk: Disk,
    keys: Arc<Mutex<BTreeSet<Key>>>,
}

impl Ledger {
    /// Each record that has `text` in its key or its value.
    pub(crate) async fn find(&self, text: &str) -> Vec<(Kind, String)> {
        let keys: Vec<_> = self.keys.lock().iter().cloned().collect();
        let describe = |Record { key, body, .. }| {
            (key.kind, format!("{key:?} {}", body.read::<serde_json::Value>().unwrap()))
        };
        let records = self.get(&keys).await.unwrap().into_iter().flatten();
        records.map(describe).filter(|(_, line)| line.contains(text)).collect()
    }
}

type Answer<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

impl Store for Ledger {
    fn is_durable(&self) -> bool {
        true
    }

    fn get<'a>(&'a self, keys: &'a [Key]) -> Answer<'a, Vec<Option<Record>>> {
        self.disk.get(keys)
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> Answer<'a, Vec<Record>> {
        self.disk.scan(scan)
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> Answer<'a, Vec<Due>> {
        self.disk.due(query)
    }

    fn chats<'a>(&'a self, after: &'a str, limit: usize) -> Answer<'a, Vec<Id>> {
        self.disk.chats(after, limit)
    }

    fn write(&self, batch: Batch) -> Answer<'_, Written> {
        self.keys.lock().extend(batch.changes.iter().map(|change| change.key().clone()));
        self.disk.write(batch)
    }
}

/// Whatever it stores or sends for a user has their id in it.
async fn start() -> (TestBot, Ledger) {
    let remember = async |ctx: Ctx| {
        let name = ctx.user().id().to_owned();
        ctx.profile().set("name", &name)?;
        ctx.schedule(Job::new("remind").payload(&name).after("1h")).await?;
        if !ctx.is_group() {
            ctx.chat_state().set("name", &name)?;
        }
        Ok(ctx.reply(format!("hello {name} {}", ctx.is_first_contact())).await?)
    };
    let fail = async |ctx: Ctx| {
        ctx.once("work", async { Ok(ctx.user()) }).await?;
        ctx.schedule(Job::new("remind").payload([ctx.user()])).await?;
        Err::<(), _>("no".into())
    };
    let busy = async |ctx: Ctx| {
        for n in 0..200 {
            ctx.profile().update(&format!("key {n}"), |_: u8| 1).await?;
            sleep("20ms").await;
        }
        ctx.profile().set("name", "late")?;
        Ok(ctx.reply("late").await?)
    };
    let leave = async |ctx: Ctx| {
        ctx.reply("bye").await?;
        Ok(ctx.bot().erase(&ctx.user()).await?)
    };
    let ledger = Ledger::default();
    let builder = Bot::builder(ledger.clone())
        .config(Config::new().group_mode(GroupMode::All).job_attempts(1))
        .command("fail", fail)
        .command("busy", busy)
        .command("leave", leave)
        .flow(flow("survey").ask("age", "Age?"))
        .job("remind", async |job, name: String| Ok(job.reply(name).await?))
        .on_idle("2h", async |ctx| Ok(ctx.reply(ctx.user().id()).await?))
        .on_message(remember);
    (TestBot::start_on(MockTransport::new(), builder).await, ledger)
}

/// Leaves a record of every kind that a chat can have of a user, bar a handoff.
async fn live(test: &TestBot, peer: &Peer) {
    let name = peer.user().id().to_owned();
    test.transport().answer_next(Ok(botmesh_spi::Sent::new(format!("to {name}"))));
    for text in [&name, "/fail", "survey"] {
        peer.say(text).await;
        test.advance("3s").await;
    }
    let mut receipt =
        peer.event(EventKind::Receipt(Receipt::new(format!("to {name}"), Progress::Read)));
    if peer.chat().id() == name {
        receipt.notes.push(("upload".into(), Blob("bytes".into())));
    }
    test.transport().admit(vec![receipt]).await.unwrap();
}

async fn assert_gone(ledger: &Ledger, text: &str) {
    assert_eq!(ledger.find(text).await, []);
}

#[tokio::test(start_paused = true)]
async fn erasing_leaves_nothing_of_a_user_and_all_of_the_others() {
    let (test, ledger) = start().await;
    let (direct, member) = (test.user("zelda"), test.member("group", "zelda"));
    for peer in [&test.user("other"), &test.member("group", "other"), &direct, &member] {
        live(&test, peer).await;
    }
    test.bot().handoff(&direct.chat(), "").await.unwrap();
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("10m"))));
    // The first of each is carried in its chat's head, and the second has a row.
    for _ in 0..2 {
        test.bot().send(&direct.chat(), "queued").await.unwrap();
    }
    for peer in [&direct, &member, &direct, &member] {
        peer.say("unread").await;
    }
    let kinds: BTreeSet<_> = ledger.find("zelda").await.into_iter().map(|(kind, _)| kind).collect();
    // All but broadcasts, the access lists and settings.
    assert_eq!(kinds.len(), 17, "{kinds:?}");

    let others = async || {
        let mut records = ledger.find("other").await;
        records.retain(|(kind, line)| *kind != Kind::Chat || !line.contains("group"));
        (records, test.bot().export(&test.user("other").user()).await.unwrap())
    };
    let (before, sent) = (others().await, test.transport().delivered().len());
    test.bot().erase(&direct.user()).await.unwrap();
    assert_gone(&ledger, "zelda").await;
    assert_gone(&ledger, "unread").await;
    assert_eq!(others().await, before);

    test.advance("30m").await;
    test.crash().await;
    test.advance("2h").await;
    assert_gone(&ledger, "zelda").await;
    assert!(test.transport().delivered()[sent..].iter().all(|it| it.text() == "other"));
    member.say("again").await;
    test.advance("3s").await;
    assert_eq!(test.transport().delivered().pop().unwrap().text(), "hello zelda true");
    test.bot().erase(&direct.user()).await.unwrap();
    assert_gone(&ledger, "zelda").await;
}

#[tokio::test(start_paused = true)]
async fn an_export_has_the_users_own_records_and_nobody_elses() {
    let (test, _) = start().await;
    for peer in [test.user("zelda"), test.member("group", "zelda"), test.member("group", "other")] {
        live(&test, &peer).await;
    }
    let export = test.bot().export(&test.user("zelda").user()).await.unwrap();
    assert_eq!(export["records"]["profile"][0]["value"], "zelda");
    assert!(!export["chats"]["mock/bot/zelda"]["chat"].to_string().contains("survey"));
    for chat in ["mock/bot/zelda", "mock/bot/group"] {
        for kind in ["message", "job", "conversation", "deadletter"] {
            assert!(export["chats"][chat][kind].to_string().contains("zelda"), "{chat} {kind}");
        }
    }
    assert!(!export.to_string().contains("other"));
    let stranger = test.bot().export(&test.user("nobody").user()).await.unwrap();
    assert_eq!(stranger["chats"], serde_json::json!({}));
}

#[tokio::test(start_paused = true)]
async fn it_covers_every_id_and_a_chat_that_is_not_named_after_the_user() {
    let (test, ledger) = start().await;
    live(&test, &test.user("zelda-phone")).await;
    live(&test, &test.user("zelda-scoped")).await;
    live(&test, &test.member("group", "zelda-scoped")).await;
    let mut event = test.user("zelda-scoped").event(EventKind::Message(Message::new("m", "hi")));
    event.sender.as_mut().unwrap().aliases = vec!["zelda-phone".into()];
    let mut apart = event.clone();
    (event.chat.aliases, apart.chat.id) = (vec!["zelda-phone".into()], "channel".into());
    test.transport().admit(vec![event, apart]).await.unwrap();
    test.advance("3s").await;
    test.bot().erase(&test.user("zelda-scoped").user()).await.unwrap();
    assert_gone(&ledger, "zelda").await;
    assert_gone(&ledger, "channel").await;
}

#[tokio::test(start_paused = true)]
async fn it_finds_a_group_in_which_they_only_edited_an_old_message() {
    let (test, ledger) = start().await;
    let member = test.member("group", "zelda");
    member.edit(&"old".into(), "new text").await;
    member.expect("hello zelda true").await;
    test.bot().erase(&member.user()).await.unwrap();
    assert_gone(&ledger, "zelda").await;
}

#[tokio::test(start_paused = true)]
async fn a_running_turn_can_store_and_send_nothing_more() {
    for is_direct in [true, false] {
        let (test, ledger) = start().await;
        let peer = if is_direct { test.user("zelda") } else { test.member("group", "zelda") };
        ledger.disk.faults.lock().latency = time("10ms");
        peer.say("/busy").await;
        test.advance("1s").await;
        test.bot().erase(&peer.user()).await.unwrap();
        peer.expect_silence("1m").await;
        assert_gone(&ledger, "zelda").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_can_erase_its_sender_and_a_late_receipt_does_not_bring_them_back() {
    let (test, ledger) = start().await;
    let peer = test.user("zelda");
    peer.say("/leave").await;
    peer.expect("bye").await;
    test.advance("1s").await;
    assert_gone(&ledger, "zelda").await;
    let mut receipt = peer.event(EventKind::Receipt(Receipt::new("out-1", Progress::Read)));
    receipt.id = "receipt".into();
    test.transport().admit(vec![receipt]).await.unwrap();
    assert_gone(&ledger, "zelda").await;
}

#[tokio::test(start_paused = true)]
async fn their_queued_or_flying_send_holds_up_nobody() {
    for answer in [ErrorClass::SlowDown(time("10m")), ErrorClass::OutcomeUnknown] {
        let (test, ledger) = start().await;
        let (member, other) = (test.member("group", "zelda"), test.member("group", "other"));
        test.transport().set_latency(time("1s"));
        test.transport().answer_next(failure(answer));
        member.say("hi").await;
        test.advance(if answer == ErrorClass::OutcomeUnknown { "2500ms" } else { "4s" }).await;
        test.bot().erase(&member.user()).await.unwrap();
        other.say("hi").await;
        assert!(other.expect("hello other true").await.at <= time("6s"));
        other.expect_silence("20m").await;
        assert_gone(&ledger, "zelda").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_broadcast_goes_on_without_them() {
    // They are in the page that is going out, or else alone in a later one.
    for others in [0, 64] {
        let (test, ledger) = start().await;
        let chats = (0..others).map(|n| test.user(&n.to_string()).chat());
        let news = Broadcast::to(chats.chain([test.user("zelda").chat()]), "news");
        test.transport().answer_next(failure(ErrorClass::SlowDown(time("10m"))));
        test.bot().broadcast("news", news).await.unwrap();
        test.advance("1s").await;
        test.bot().erase(&test.user("zelda").user()).await.unwrap();
        test.advance("20m").await;
        assert!(test.bot().broadcast_progress("news").await.unwrap().unwrap().is_over);
        assert_eq!(test.transport().delivered().len(), others);
        assert_gone(&ledger, "zelda").await;
    }
}

#[tokio::test(start_paused = true)]
async fn one_that_failed_part_way_is_finished_by_calling_again() {
    for seed in 0..20 {
        let (test, ledger) = start().await;
        live(&test, &test.user("zelda")).await;
        live(&test, &test.member("group", "zelda")).await;
        ledger.disk.faults.lock().chaos = Some(store_faults(seed));
        for _ in 0..1000 {
            if test.bot().erase(&test.user("zelda").user()).await.is_ok() {
                break;
            }
        }
        ledger.disk.faults.lock().chaos = None;
        test.advance("1m").await;
        assert_gone(&ledger, "zelda").await;
        test.bot().stop().await;
    }
}
