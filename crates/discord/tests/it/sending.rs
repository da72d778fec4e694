//! What goes out, and files both ways.

use botmesh_core::{Draft, List, Media, MediaKind, Source, prelude::*};
use botmesh_discord::Pings;
use fake_discord::{FakeDiscord, Kind, events};
use serde_json::json;

use crate::rig::*;

#[tokio::test]
async fn nobody_is_pinged_unless_the_application_asks() {
    let rig = Rig::start(bot()).await;
    let id = rig.send("@everyone <@20>").await.id.to_string().into();
    rig.bot
        .send(&direct_chat(), Content::Edit { target: id, text: "@here <@&3>".into() })
        .await
        .unwrap();
    rig.send(Content::Native(json!({ "content": "@everyone", "allowed_mentions": null }))).await;
    assert!(rig.fake.messages(DIRECT.channel).iter().all(|sent| !sent.pings));
    let asks = json!({ "content": "<@20>", "allowed_mentions": { "users": ["20"] } });
    assert!(rig.send(Content::Native(asks)).await.pings);

    let rig = Rig::launch(FakeDiscord::start().await, |it| it.pings(Pings::Users), bot()).await;
    assert!(rig.send("<@20>").await.pings && !rig.send("@everyone").await.pings);
}

#[tokio::test]
async fn nothing_redirects_a_send() {
    let rig = Rig::start(bot()).await;
    let elsewhere = Content::Native(json!({ "content": "hi", "channel_id": "11" }));
    for content in [elsewhere, Content::Delete { target: "../../11".into() }] {
        rig.bot.send(&direct_chat(), content).await.unwrap_err();
    }
    assert!(rig.fake.calls().iter().all(|call| call.channel.is_none()));
}

#[tokio::test]
async fn a_quote_of_a_message_that_is_gone_still_goes() {
    let rig = Rig::start(bot()).await;
    rig.bot.send(&direct_chat(), Draft::new("hi").quoting("5")).await.unwrap();
    assert_eq!(
        rig.expect(DIRECT, "hi").await.body["message_reference"]["fail_if_not_exists"],
        false
    );
}

#[tokio::test]
async fn a_reaction_can_be_taken_back() {
    let rig = Rig::start(bot()).await;
    let id = rig.send("hi").await.id;
    for (emoji, left) in [("#️⃣", vec!["#️⃣"]), ("<:tea:7>", vec!["#️⃣", "tea:7"]), ("", vec![])]
    {
        let reaction = Content::Reaction { target: id.to_string().into(), emoji: emoji.into() };
        rig.bot.send(&direct_chat(), reaction).await.unwrap();
        assert_eq!(rig.fake.reactions(id), left);
    }
}

#[tokio::test]
async fn a_list_is_a_select_whose_choice_is_a_tap() {
    let tapped = async |ctx: Ctx| Ok(ctx.reply(format!("{:?} {}", ctx.tap(), ctx.text())).await?);
    let rig = Rig::start(bot().on_message(tapped)).await;
    let list = rig
        .send(List::new("Tea?", "Choose").row("a", "Assam", "").row("s", "Sencha", "green"))
        .await;
    rig.fake.dispatch(&events::select(DIRECT, USER, &list.message, "list", &["s"]));
    assert!(rig.expect(DIRECT, "Some(\"s\") Sencha").await.by_interaction);
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn a_file_by_url_is_an_embed_or_a_link() {
    let (rig, url) = (Rig::start(bot()).await, "https://example.com/a_b_");
    assert_eq!(
        rig.send(Media::image(Source::url(url))).await.body["embeds"][0]["image"]["url"],
        url
    );
    let video = Media::new(MediaKind::Video, Source::url(url));
    assert_eq!(rig.send(video.clone().caption("look")).await.content, format!("look\n{url}"));
    assert_eq!(rig.send(video.caption("x".repeat(2000))).await.content, url);
}

#[tokio::test]
async fn a_users_direct_chat_can_be_opened() {
    let rig = Rig::start(bot()).await;
    let chat = rig.discord.direct_chat("21").await.unwrap();
    rig.bot
        .send(&ChatKey::new("discord", &fake_discord::BOT_ID.to_string(), &chat), "hi")
        .await
        .unwrap();
    let channel = chat.strip_prefix("dm:").unwrap().parse().unwrap();
    assert_eq!(rig.fake.next_message(channel).await.content, "hi");
}

#[tokio::test]
async fn files_are_fetched_from_discord_alone_and_refreshed() {
    let size = async |ctx: Ctx| {
        let file = ctx.attachments().next().unwrap().clone();
        let size = ctx.download(&file).await.map(|bytes| bytes.len().to_string());
        Ok(ctx.reply(size.unwrap_or_else(|_| "refused".into())).await?)
    };
    let (rig, other) = (Rig::start(bot().on_message(size)).await, FakeDiscord::start().await);
    for (file, answer) in [
        (rig.fake.add_file("a.txt", "text/plain", "tea"), "3"),
        (rig.fake.add_expired_file("b.txt", "text/plain", "assam"), "5"),
        (other.add_file("c.txt", "text/plain", "tea"), "refused"),
    ] {
        rig.fake.dispatch(&events::message(DIRECT, USER, "").with_attachment(file));
        rig.expect(DIRECT, answer).await;
    }
    assert!(other.calls_of(Kind::Download).is_empty());
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn a_message_meant_to_be_ephemeral_is_not_shown_to_everyone() {
    let rig = Rig::start(bot()).await;
    let private = Content::Native(json!({ "content": "your code is 5", "flags": 64 }));
    rig.bot.send(&direct_chat(), private).await.unwrap_err();
    assert!(rig.fake.calls_of(Kind::CreateMessage).is_empty());
}
