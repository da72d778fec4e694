//! The bot on a fake of Discord.

mod gateway;
mod replies;

use fake_discord::{Chat, FakeDiscord, TOKEN, events};

use crate::support::Rig;

pub(crate) const USER: u64 = 20;
pub(crate) const DIRECT: Chat = Chat::direct(10);

/// Makes Discord the bot's only transport.
pub(crate) fn point_at(discord: &FakeDiscord, rig: &mut Rig) {
    rig.set("TELEGRAM_TOKEN", "");
    rig.set("DISCORD_TOKEN", TOKEN);
    rig.set("DISCORD_API_URL", &discord.api_url());
    rig.set("DISCORD_GATEWAY_URL", &discord.gateway_url());
}

async fn start_on(discord: &FakeDiscord, variables: &[(&str, &str)]) -> Rig {
    let mut rig = Rig::prepare(variables).await;
    point_at(discord, &mut rig);
    rig.resume().await;
    discord.wait_for_sessions(1).await;
    rig
}

async fn start(variables: &[(&str, &str)]) -> (FakeDiscord, Rig) {
    let discord = FakeDiscord::start().await;
    let rig = start_on(&discord, variables).await;
    (discord, rig)
}

pub(crate) fn say(discord: &FakeDiscord, text: &str) {
    discord.dispatch(&events::message(DIRECT, USER, text));
}

pub(crate) async fn expect(discord: &FakeDiscord, texts: &[&str]) {
    for text in texts {
        assert_eq!(discord.next_message(DIRECT.channel).await.content, *text);
    }
}

/// Checks that just these replies come before the answer to a last message.
pub(crate) async fn expect_only(discord: &FakeDiscord, texts: &[&str]) {
    say(discord, "/ping");
    expect(discord, &[texts, &["pong"]].concat()).await;
    discord.assert_no_violations();
}
