use botmesh_core::{Error, EventKind, Message, prelude::*};
use botmesh_spi::store::{Kind, Scan};
use botmesh_testing::TestBot;
use futures_util::future::join_all;

use crate::support::*;

async fn show(ctx: Ctx) -> Outcome<Delivery> {
    Ok(ctx.reply(format!("{:?}", ctx.profile().get::<u32>("n").await?)).await?)
}

#[tokio::test(start_paused = true)]
async fn the_application_and_the_users_turns_share_one_profile() {
    let set = async |ctx: Ctx| Ok(ctx.profile().set("n", &5)?);
    let test = TestBot::start(eager().command("set", set).command("show", show)).await;
    let (peer, profile) = (test.member("group", "a"), test.bot().profile(&test.user("a").user()));
    test.bot().stop().await;
    profile.set("n", &1).await.unwrap();
    assert_eq!(profile.update("n", |n: u32| n + 1).await.unwrap(), 2);
    test.resume().await;
    peer.say("/show").await;
    peer.expect("Some(2)").await;
    peer.say("/set").await;
    test.advance("1s").await;
    assert_eq!(profile.get::<u32>("n").await.unwrap(), Some(5));
    assert!(matches!(profile.get::<String>("n").await, Err(Error::Value { .. })));
    profile.delete("n").await.unwrap();
    peer.say("/show").await;
    peer.expect("None").await;
}

#[tokio::test(start_paused = true)]
async fn no_update_is_lost_to_another() {
    let disk = Disk::default();
    disk.faults.lock().latency = time("3ms");
    let add = async |ctx: Ctx| Ok(ctx.profile().update("n", |n: u32| n + 1).await?);
    let test = TestBot::start(Bot::builder(disk).command("add", add)).await;
    let profile = test.bot().profile(&test.user("a").user());
    test.user("a").say("/add").await;
    join_all((0..10).map(|_| profile.update("n", |n: u32| n + 1))).await;
    test.advance("1s").await;
    assert_eq!(profile.get::<u32>("n").await.unwrap(), Some(11));
}

#[tokio::test(start_paused = true)]
async fn a_value_expires_on_time_and_is_then_deleted() {
    let disk = Disk::default();
    let set = async |ctx: Ctx| Ok(ctx.profile().lasting("10s").set("n", &1)?);
    let builder = Bot::builder(disk.clone()).command("set", set).command("show", show);
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    peer.say("/set").await;
    test.advance("9999ms").await;
    test.crash().await;
    peer.say("/show").await;
    peer.expect("Some(1)").await;
    test.advance("1ms").await;
    peer.say("/show").await;
    peer.expect("None").await;

    let scan = Scan::new(&peer.user().to_string().into(), Kind::Profile, 9);
    assert_eq!(disk.scan(&scan).await.unwrap().len(), 1);
    test.advance("61s").await;
    assert_eq!(disk.scan(&scan).await.unwrap().len(), 0);
}

#[tokio::test(start_paused = true)]
async fn an_update_keeps_a_lifetime_unless_it_has_one_and_a_set_ends_it() {
    let write = async |ctx: Ctx| {
        ctx.profile().update("kept", |n: u32| n + 1).await?;
        ctx.profile().lasting("1h").update("renewed", |n: u32| n + 1).await?;
        Ok(ctx.profile().set("set", &2)?)
    };
    let test = TestBot::start(eager().on_message(write)).await;
    let [inside, outside] = ["a", "b"].map(|id| test.bot().profile(&test.user(id).user()));
    let keys = ["kept", "renewed", "set"];
    for (profile, key) in [&inside, &outside].into_iter().flat_map(|it| keys.map(|key| (it, key))) {
        profile.clone().lasting("1m").set(key, &1).await.unwrap();
    }
    test.user("a").say("write").await;
    outside.update("kept", |n: u32| n + 1).await.unwrap();
    outside.clone().lasting("1h").update("renewed", |n: u32| n + 1).await.unwrap();
    outside.set("set", &2).await.unwrap();
    for (wait, expected) in [("2m", [None, Some(2), Some(2)]), ("1h", [None, None, Some(2)])] {
        test.advance(wait).await;
        for profile in [&inside, &outside] {
            let values = join_all(keys.map(async |key| profile.get::<u32>(key).await.unwrap()));
            assert_eq!(values.await, expected);
        }
    }
    assert!(outside.lasting("a while").set("set", &3).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_lifetime_given_in_a_once_survives_a_crash() {
    let write = async |ctx: Ctx| {
        ctx.once("code", async { Ok(ctx.profile().lasting("1m").set("n", &1)?) }).await?;
        sleep("10s").await;
        Ok(())
    };
    let test = TestBot::start(eager().on_message(write)).await;
    let profile = test.bot().profile(&test.user("a").user());
    test.user("a").say("hi").await;
    test.advance("5s").await;
    test.crash().await;
    test.advance("54s").await;
    assert_eq!(profile.get::<u32>("n").await.unwrap(), Some(1));
    test.advance("1s").await;
    assert_eq!(profile.get::<u32>("n").await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn what_was_stored_before_a_user_first_wrote_follows_them_to_their_other_id() {
    let test = TestBot::start(eager().on_message(show)).await;
    let (phone, scoped) = (test.user("phone"), test.user("scoped"));
    test.bot().profile(&phone.user()).set("n", &1).await.unwrap();
    let mut event = scoped.event(EventKind::Message(Message::new("1", "hi")));
    event.sender.as_mut().unwrap().aliases = vec!["phone".into()];
    test.transport().admit(vec![event]).await.unwrap();
    scoped.expect("Some(1)").await;
    test.bot().profile(&phone.user()).set("n", &2).await.unwrap();
    scoped.say("hi").await;
    scoped.expect("Some(2)").await;
}

#[tokio::test(start_paused = true)]
async fn chats_and_the_application_share_a_state_that_loses_no_update() {
    let ticket = async |ctx: Ctx| {
        let number = ctx.shared_state().update("n", |n: u32| n + 1).await?;
        sleep("1s").await;
        Ok(ctx.reply(number.to_string()).await?)
    };
    let peek = plan(async |turn: Turn| Ok(turn.shared_state().get::<u32>("n").await?))
        .act(async |ctx, n| Ok(ctx.reply(format!("{n:?}")).await?));
    let reset = async |ctx: Ctx| Ok(ctx.chat_state().clear().await?);
    let bot = eager().command("ticket", ticket).command("peek", peek).command("clear", reset);
    let test = TestBot::start(bot).await;
    test.bot().shared_state().set("n", &100).await.unwrap();

    let peers: Vec<_> = (0..10).map(|n| test.user(&n.to_string())).collect();
    join_all(peers.iter().map(|peer| peer.say("/ticket"))).await;
    test.crash().await;
    let replies = join_all(peers.iter().map(|peer| peer.reply())).await;
    let mut tickets: Vec<u32> = replies.iter().map(|it| it.text().parse().unwrap()).collect();
    tickets.sort_unstable();
    assert_eq!(tickets, Vec::from_iter(101..=110));

    peers[0].say("/clear").await;
    test.bot().erase(&peers[1].user()).await.unwrap();
    peers[0].say("/peek").await;
    peers[0].expect("Some(110)").await;
    assert_eq!(test.bot().shared_state().get("n").await.unwrap(), Some(110));
}

#[tokio::test(start_paused = true)]
async fn a_users_export_has_no_shared_value_that_their_failed_turn_wrote() {
    let fail = async |ctx: Ctx| -> Outcome {
        let guests = ctx.shared_state().update("guests", |guests: String| guests + "!").await?;
        let copy = async {
            ctx.shared_state().set("copy", &guests)?;
            Ok("its own result".to_owned())
        };
        ctx.once("copy", copy).await?;
        Err("it failed".into())
    };
    let test = TestBot::start(eager().on_message(fail)).await;
    test.bot().shared_state().set("guests", "someone else").await.unwrap();
    let peer = test.user("a");
    peer.say("hi").await;
    peer.expect(APOLOGY).await;
    let export = test.bot().export(&peer.user()).await.unwrap().to_string();
    assert!(export.contains("its own result") && !export.contains("someone else"), "{export}");
}
