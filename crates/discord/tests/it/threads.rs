//! Threads, which are chats of their own and yet part of a channel.

use std::time::Duration;

use botmesh_core::prelude::*;
use fake_discord::{BOT_ID, Chat, Fault, Kind, events};
use serde_json::Value;
use tokio::time::timeout;

use crate::rig::*;

const THREAD: Chat = Chat::thread(1, 11, 12);
const ELSEWHERE: Chat = Chat::thread(1, 13, 14);

fn key(id: &str) -> ChatKey {
    ChatKey::new("discord", &BOT_ID.to_string(), id)
}

async fn start() -> Rig {
    let name_chat = async |ctx: Ctx| Ok(ctx.reply(ctx.chat().id().to_owned()).await?);
    Rig::start(bot().on_message(name_chat)).await
}

fn mention(rig: &Rig, chat: Chat) {
    rig.fake.dispatch(&events::message(chat, USER, "hi").mentioning(BOT_ID));
}

async fn rows(rig: &Rig, id: &str) -> usize {
    rig.bot.transcript(&key(id), None, 9).await.unwrap().len()
}

#[tokio::test]
async fn a_thread_is_blocked_with_its_channel_or_by_its_own_id() {
    for blocked in ["11", "12", "11/thread:12"] {
        let rig = start().await;
        rig.bot.block(key(blocked)).await.unwrap();
        for thread in [THREAD, ELSEWHERE] {
            rig.fake.dispatch(&events::thread_create(thread, USER));
            mention(&rig, thread);
        }
        rig.expect(ELSEWHERE, "13/thread:14").await;
        assert_eq!(rows(&rig, "11/thread:12").await, 0, "{blocked}");
        assert!(rig.fake.calls_of(Kind::GetChannel).is_empty());
    }
}

#[tokio::test]
async fn a_thread_that_no_frame_described_is_asked_for_once_and_a_channel_never() {
    let rig = start().await;
    rig.fake.fail_next(Kind::GetChannel, Fault::Html(502));
    for (chat, id) in [(CHANNEL, "11"), (THREAD, "11/thread:12"), (THREAD, "11/thread:12")] {
        mention(&rig, chat);
        rig.expect(chat, id).await;
    }
    assert_eq!(rig.fake.calls_of(Kind::GetChannel).len(), 2);
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn a_thread_that_the_bot_first_wrote_to_by_its_own_id_is_blocked_with_its_channel() {
    let rig = start().await;
    rig.fake.add_channel(THREAD);
    rig.bot.send(&key("12"), "news").await.unwrap();
    rig.bot.block(key("11")).await.unwrap();
    mention(&rig, THREAD);
    mention(&rig, ELSEWHERE);
    rig.expect(ELSEWHERE, "13/thread:14").await;
    assert_eq!(rows(&rig, "11/thread:12").await, 1);
}

#[tokio::test]
async fn a_thread_that_discord_would_not_describe_is_answered_and_later_placed() {
    let rig = start().await;
    rig.fake.fail_next(Kind::GetChannel, Fault::Error(403, 50001));
    for _ in 0..2 {
        mention(&rig, THREAD);
        rig.expect(THREAD, "12").await;
    }
    assert!(rows(&rig, "11/thread:12").await >= 3);
}

#[tokio::test]
async fn a_new_thread_leaves_no_trace_if_its_channel_or_the_writer_is_blocked() {
    let rig = start().await;
    rig.bot.block(key("11")).await.unwrap();
    rig.bot.block(UserKey::new("discord", &BOT_ID.to_string(), "99")).await.unwrap();
    mention(&rig, THREAD);
    rig.fake.dispatch(&events::message(Chat::thread(1, 13, 15), 99, "hi"));
    mention(&rig, ELSEWHERE);
    rig.expect(ELSEWHERE, "13/thread:14").await;
    for id in ["12", "15"] {
        assert!(rig.bot.chat(&key(id)).await.unwrap().is_none(), "{id}");
    }
}

#[tokio::test]
async fn a_new_session_is_told_of_every_thread_so_a_message_with_no_type_waits_for_no_call() {
    let rig = start().await;
    let message = events::message(CHANNEL, USER, "hi").mentioning(BOT_ID);
    rig.fake.dispatch(&message.with("channel_type", Value::Null));
    rig.expect(CHANNEL, "11").await;
    assert!(rig.fake.calls_of(Kind::GetChannel).is_empty());
}

#[tokio::test]
async fn what_may_be_no_thread_at_all_holds_up_other_chats_only_briefly() {
    let rig = start().await;
    rig.fake.fail_next(Kind::GetChannel, Fault::Delay(Duration::from_secs(60)));
    rig.fake.dispatch(&events::delete(Chat::thread(1, 13, 15), 1));
    mention(&rig, CHANNEL);
    timeout(Duration::from_secs(8), rig.expect(CHANNEL, "11")).await.unwrap();
}
