//! Refusals, rate limits and bad settings.

use std::time::Duration;

use botmesh_core::{ErrorClass, Refusal, SendError};
use botmesh_discord::Discord;
use fake_discord::{FakeDiscord, Fault, Kind, TOKEN};

use crate::rig::*;

#[tokio::test]
async fn a_refusal_names_its_cause() {
    let rig = Rig::start(bot()).await;
    for (status, code, refusal, words) in [
        (404, 10003, Refusal::Unreachable, "channel is gone"),
        (403, 50001, Refusal::Unreachable, "no access"),
        (403, 50013, Refusal::Invalid, "permission"),
        (403, 50278, Refusal::Unreachable, "direct messages"),
        (413, 40005, Refusal::TooLarge, "too large"),
        (400, 50083, Refusal::Unreachable, "archived"),
        (400, 200_000, Refusal::Invalid, "AutoMod"),
    ] {
        rig.fake.fail_next(Kind::CreateMessage, Fault::Error(status, code));
        let Err(SendError::Refused { error, .. }) = rig.bot.send(&direct_chat(), "hi").await else {
            panic!("{code} is a refusal")
        };
        assert_eq!(error.class(), ErrorClass::Permanent(refusal));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_bucket_that_is_used_up_is_not_called() {
    let rig = Rig::start(bot()).await;
    rig.fake.limit_channels(2, Duration::from_millis(300));
    for _ in 0..5 {
        rig.send("hi").await;
    }
    assert_eq!(rig.fake.calls_of(Kind::CreateMessage).len(), 5);
}

#[tokio::test]
async fn a_bad_token_fails_the_start_and_refused_commands_do_not() {
    let fake = FakeDiscord::start().await;
    let error =
        bot().transport(transport(&fake, "wrong")).build().unwrap().start().await.unwrap_err();
    assert!(error.to_string().contains("refuses the bot's token"), "{error}");

    fake.fail_next(Kind::SetCommands, Fault::Error(403, 50001));
    let bot = echo_bot().command("ping", async |_: botmesh_core::Ctx| Ok(()));
    Rig::launch(fake, |it| it, bot).await.expect_error("commands were not registered").await;
}

#[tokio::test]
async fn urls_are_taken_in_each_usual_form() {
    let fake = FakeDiscord::start().await;
    for ending in ["", "/", "/api", "/api/v10/"] {
        let discord = Discord::new(format!("Bot {TOKEN}\n")).api_url(fake.url() + ending).unwrap();
        discord.direct_chat("21").await.unwrap();
    }
    assert!(Discord::new(TOKEN).api_url("discord.com").is_err());
    assert!(Discord::new(TOKEN).gateway_url(fake.url()).is_err());
    let discord = transport(&fake, TOKEN).gateway_url(fake.gateway_url() + "/").unwrap();
    bot().transport(discord).build().unwrap().start().await.unwrap();
    fake.wait_for_sessions(1).await;
}
