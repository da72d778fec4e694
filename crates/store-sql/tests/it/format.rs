//! What an earlier version stored has to open, whole.
//!
//! `format_1.sql` is a dump of the database that `leave_unfinished_work` made in format 1. It is never
//! regenerated: a later format adds a dump of its own. `format_1_pockets.sql` has the same records, with
//! those that fit carried in their chats' heads.

use std::{path::Path, time::Duration};

use botmesh_core::{
    Builder, ErrorClass, EventKind, GroupChange, Message, Progress, Receipt, Timestamp,
    TransportError, prelude::*,
};
use botmesh_spi::Note;
use botmesh_store_sql::SqliteStore;
use botmesh_testing::{MockTransport, TestBot};
use tokio::sync::mpsc;

use crate::file::connect;

pub(crate) const THEN: Timestamp = Timestamp::from_secs(1_800_000_000);

/// A bot whose `/order` stops half way if it is given somewhere to say so.
async fn start(path: &Path, now: Timestamp, stuck: Option<mpsc::UnboundedSender<()>>) -> TestBot {
    let is_first_run = stuck.is_some();
    let order = plan(async move |_: Turn| Ok(is_first_run)).act(async move |ctx, planned| {
        let charged = ctx.once("charge", async { Ok(is_first_run) }).await?;
        let orders = ctx.profile().update("orders", |orders: u32| orders + 1).await?;
        ctx.reply(Markdown::new("**Paid**")).await?;
        if let Some(stuck) = stuck {
            stuck.send(())?;
            std::future::pending::<()>().await;
        }
        Ok(ctx.reply(format!("{planned} {charged} {orders}")).await?)
    });
    let bot: Builder = Bot::builder(SqliteStore::open(path).await.unwrap())
        .clock_at(now)
        .config(Config::new().quiet_window("1m").send_wait("0s"))
        .command("order", order)
        .command("fail", async move |ctx: Ctx| {
            ctx.chat_state().set("topic", "lamps")?;
            if is_first_run { Err("no stock".into()) } else { Ok(ctx.reply("retried").await?) }
        })
        .on_message(async |ctx: Ctx| {
            let topic = ctx.chat_state().get::<String>("topic").await?;
            Ok(ctx.reply(format!("{} {:?} {topic:?}", ctx.text(), ctx.tap())).await?)
        });
    TestBot::start_on(MockTransport::new().with(|it| it.buttons.clear()), bot).await
}

pub(crate) async fn until(done: impl AsyncFn() -> bool) {
    let wait = async {
        while !done().await {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(20), wait).await.unwrap();
}

/// Stores one of every kind of record, and then crashes.
pub(crate) async fn leave_unfinished_work(path: &Path) {
    let (stuck, mut is_stuck) = mpsc::unbounded_channel();
    let test = start(path, THEN, Some(stuck)).await;
    let (bot, platform) = (test.bot(), test.transport());
    let has_sent = async |chat: ChatKey| {
        bot.transcript(&chat, None, 9).await.unwrap().iter().any(|it| it.status.was_sent())
    };

    test.user("sealed").say("/order").await;
    is_stuck.recv().await.unwrap();
    until(async || has_sent(test.user("sealed").chat()).await).await;
    test.user("sealed").signal(EventKind::Receipt(Receipt::new("out-1", Progress::Read))).await;

    let failed = test.user("failed");
    failed.say("/fail").await;
    until(async || {
        has_sent(failed.chat()).await && bot.dead_letters(None, 1).await.unwrap().len() == 1
    })
    .await;
    failed.send(Message::new("seen", "unread")).await;
    let mut moved = test.user("moved").event(EventKind::Group(GroupChange::Moved));
    moved.chat.aliases = vec!["failed".into()];
    moved.sender.as_mut().unwrap().aliases = vec!["failed".into()];
    platform.admit(vec![moved]).await.unwrap();

    let menu = test.user("menu");
    bot.send(&menu.chat(), Buttons::new("Pick").button("red", "Red")).await.unwrap();
    until(async || has_sent(menu.chat()).await).await;
    menu.say("1").await;

    let queued = test.user("queued");
    platform.answer_next(Err(TransportError::new(
        ErrorClass::SlowDown(Duration::from_secs(300)),
        "busy",
    )));
    bot.send(&queued.chat(), Media::document(Source::bytes("%PDF"))).await.unwrap();

    bot.block(test.user("blocked").user()).await.unwrap();
    platform
        .host()
        .unwrap()
        .save(Note::of_account("bot", "key"), "secret".into(), None)
        .await
        .unwrap();
    until(async || platform.tries().len() == 4).await;
    bot.abort().await;
}

async fn finish_it(path: &Path) {
    let test = start(path, THEN + Duration::from_secs(600), None).await;
    let [sealed, moved, queued, blocked] =
        ["sealed", "moved", "queued", "blocked"].map(|id| test.user(id));
    sealed.expect("true true 1").await;
    moved.expect("unread None Some(\"lamps\")").await;
    assert_eq!(queued.reply().await.content, Media::document(Source::bytes("%PDF")).into());
    test.user("menu").expect("Red Some(\"red\") None").await;

    moved.send(Message::new("seen", "unread")).await;
    blocked.say("/order").await;
    let metrics = test.bot().metrics();
    assert!(
        ["blocked", "duplicate"]
            .iter()
            .all(|why| metrics.contains(&format!("{why}\",transport=\"mock\"}} 1")))
    );
    test.bot().retry(&test.bot().dead_letters(None, 1).await.unwrap()[0].id).await.unwrap();
    moved.expect("retried").await;
    let note = test.transport().host().unwrap().load(Note::of_account("bot", "key")).await;
    assert_eq!(note, Ok(Some("secret".into())));
    test.bot().stop().await;
}

#[tokio::test]
async fn unfinished_work_of_every_kind_is_finished_after_a_crash() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    leave_unfinished_work(&path).await;
    finish_it(&path).await;
}

pub(crate) async fn restore(dump: &'static str, path: &Path) -> sqlx::SqliteConnection {
    let mut db = connect(path).await;
    sqlx::raw_sql(dump).execute(&mut db).await.unwrap();
    db
}

#[tokio::test]
async fn unfinished_work_in_format_1_is_finished() {
    let carried = concat!(include_str!("format_1.sql"), include_str!("format_1_pockets.sql"));
    for dump in [include_str!("format_1.sql"), carried] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bot.db");
        sqlx::Connection::close(restore(dump, &path).await).await.unwrap();
        finish_it(&path).await;
    }
}

#[tokio::test]
async fn people_can_read_transcripts_and_turns_in_sql() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    leave_unfinished_work(&path).await;
    let mut db = connect(&path).await;
    let mut lines =
        async |sql| sqlx::query_scalar::<_, String>(sql).fetch_all(&mut db).await.unwrap();
    let transcript = "SELECT concat_ws('|', chat, substr(at, 1, 16), turn, side, sender, text, status) \
                      FROM botmesh_transcript WHERE chat != 'mock/bot/failed' ORDER BY chat, seq";
    assert_eq!(
        lines(transcript).await,
        [
            "mock/bot/menu|2027-01-15 08:00|bot|Pick\n\n1. Red|sent",
            "mock/bot/menu|2027-01-15 08:00|user|menu|1|unread",
            "mock/bot/sealed|2027-01-15 08:00|1|user|sealed|/order|taken",
            "mock/bot/sealed|2027-01-15 08:00|1|bot|Paid|read",
        ]
    );
    let turns = "SELECT concat_ws('|', chat, turn, sender, messages, attempts, outcome, detail) FROM botmesh_turns";
    assert_eq!(lines(turns).await, ["mock/bot/failed|1|failed|1|1|failed|no stock"]);
}
