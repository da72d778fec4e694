//! A conversation that is waiting when its code changes.

use super::*;
use crate::support::Disk;

/// Has the first bot take `signup` and a name, then starts the second on its store.
async fn deploy(
    old: impl FnOnce(Builder) -> Builder,
    new: impl FnOnce(Builder) -> Builder,
) -> (TestBot, Peer, Log) {
    let disk = Disk::default();
    let (test, user, _) = start(old(Bot::builder(disk.clone()))).await;
    talk(&user, &[("signup", "Name?"), ("A", "Age?")]).await;
    test.advance("1s").await;
    test.bot().abort().await;
    let (test, user, log) =
        start(new(Bot::builder(disk).config(Config::new().dedupe(false)))).await;
    (test, user, log)
}

async fn new_flow(new: Flow) -> (TestBot, Peer, Log) {
    deploy(|bot| bot.flow(signup().timeout("30m")), |bot| bot.flow(new)).await
}

fn saved(flow: Flow) -> Flow {
    flow.say_with(|it| format!("Saved {}, {}", it.text("name"), it.text("age")))
}

#[tokio::test(start_paused = true)]
async fn a_flow_resumes_at_its_question_whatever_changed_around_it() {
    let age = || Question::integer("How old?");
    let inserted = flow("signup")
        .say("Hi.")
        .ask("title", "Title?")
        .ask("name", "Name?")
        .say("Thanks.")
        .ask("age", age());
    let reworded = flow("signup").ask("name", "Called?").ask("age", age());
    let removed = flow("signup").ask("age", age());
    let in_a_branch = flow("signup").only_if(|_| false, |it| it.ask("age", age()));
    for new in [inserted, reworded, removed, in_a_branch] {
        let (_test, user, _) = new_flow(saved(new)).await;
        talk(&user, &[("41", "Saved A, 41")]).await;
    }
    let (_test, user, _) =
        new_flow(saved(flow("signup").ask("age", age()).ask("city", "City?"))).await;
    talk(&user, &[("41", "City?"), ("Lima", "Saved A, 41")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_flow_whose_question_is_gone_says_so_and_the_turn_is_routed_afresh() {
    for new in [
        flow("signup").ask("name", "Name?").ask("born", "Born?"),
        flow("signup").delay("age", "1s"),
        flow("other"),
    ] {
        let (_test, user, log) = new_flow(new).await;
        talk(&user, &[("41", INTERRUPTED)]).await;
        user.expect("41").await;
        user.expect_silence("1h").await;
        assert_eq!(log.lines(), ["signup: Interrupted"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_flow_that_is_gone_does_not_write_to_someone_who_went_quiet() {
    let (_test, user, log) = new_flow(flow("other")).await;
    user.expect_silence("1h").await;
    assert_eq!(log.lines(), ["signup: Interrupted"]);
}

async fn original(mut c: Conversation) -> Outcome {
    let name = c.ask("name", "Name?").await;
    c.once("audit", async |_| Ok(1)).await?;
    let age = c.ask("age", Question::integer("Age?")).await;
    c.say(format!("Saved {name}, {age}")).await;
    Ok(())
}

async fn new_code(new: botmesh_core::Script) -> (TestBot, Peer, Log) {
    deploy(|bot| bot.conversation(conversation("signup", original)), |bot| bot.conversation(new))
        .await
}

#[tokio::test(start_paused = true)]
async fn a_conversation_survives_new_wording_new_steps_ahead_and_a_removed_step() {
    async fn changed(mut c: Conversation) -> Outcome {
        c.say("Hi.").await;
        c.now().await;
        let name = c.ask("name", "Called?").await;
        let age = c.ask("age", Question::integer("How old?")).await;
        let city = c.ask("city", "City?").await;
        c.say(format!("Saved {name}, {age}, {city}")).await;
        Ok(())
    }
    let (_test, user, _) = new_code(conversation("signup", changed)).await;
    talk(&user, &[("41", "City?"), ("Lima", "Saved A, 41, Lima")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_conversation_that_no_longer_matches_its_record_is_interrupted() {
    async fn inserted(mut c: Conversation) -> Outcome {
        c.ask("title", "Title?").await;
        original(c).await
    }
    async fn reordered(mut c: Conversation) -> Outcome {
        c.once("audit", async |_| Ok(1)).await?;
        original(c).await
    }
    async fn retyped(mut c: Conversation) -> Outcome {
        c.ask("name", Question::integer("Number?")).await;
        c.ask("age", "Age?").await;
        Ok(())
    }
    async fn shortened(mut c: Conversation) -> Outcome {
        c.ask("name", "Name?").await;
        c.say("Saved.").await;
        Ok(())
    }
    for new in [
        conversation("signup", inserted),
        conversation("signup", reordered),
        conversation("signup", retyped),
        conversation("signup", shortened),
    ] {
        let (_test, user, log) = new_code(new).await;
        talk(&user, &[("41", INTERRUPTED)]).await;
        user.expect("41").await;
        assert_eq!(log.settled().await, ["signup: Interrupted"]);
    }
}
