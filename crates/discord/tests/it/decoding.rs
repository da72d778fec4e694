//! Frames, and the events that they become.

use botmesh_discord::{Decoded, Decoder};
use botmesh_spi::{
    Account, ChatKind, Event, EventKind, GroupChange, MediaKind, Message, Origin, Part,
};
use fake_discord::{BOT_ID, BOT_ROLE_ID, Event as Dispatch, events};
use serde_json::json;

use crate::rig::{CHANNEL, DIRECT, USER};

pub(crate) fn decoder() -> Decoder {
    let mut account = Account::new(BOT_ID.to_string());
    account.handle = Some("teabot".into());
    let mut decoder = Decoder::new(account).keep_raw(true);
    decoder.add_role(BOT_ROLE_ID.to_string().into());
    decoder
}

pub(crate) fn frame(dispatch: &Dispatch) -> Vec<u8> {
    json!({ "op": 0, "s": 1, "t": dispatch.name, "d": dispatch.data }).to_string().into()
}

pub(crate) fn decode(dispatch: &Dispatch) -> Vec<Event> {
    match decoder().decode(&frame(dispatch)).unwrap() {
        Decoded::Events(events) => events,
        Decoded::Interaction(interaction) => vec![interaction.event],
        _ => Vec::new(),
    }
}

pub(crate) fn message(dispatch: &Dispatch) -> Message {
    match decode(dispatch).remove(0).kind {
        EventKind::Message(message) | EventKind::Edit(message) => message,
        other => panic!("{other:?}"),
    }
}

fn says(text: &str) -> Dispatch {
    events::message(CHANNEL, USER, text)
}

#[test]
fn chats_are_channels_and_threads_and_direct_ones_are_marked() {
    let thread = fake_discord::Chat::thread(1, 11, 12);
    for (chat, id, kind) in [
        (DIRECT, "dm:10", ChatKind::Direct),
        (CHANNEL, "11", ChatKind::Group),
        (thread, "12", ChatKind::Group),
    ] {
        for dispatch in [
            events::message(chat, USER, "hi"),
            events::typing(chat, USER),
            events::delete(chat, 5),
            events::command(chat, USER, "ping"),
        ] {
            let chat = decode(&dispatch).remove(0).chat;
            assert_eq!((chat.id.as_str(), chat.kind), (id, kind));
        }
    }
}

#[test]
fn a_mention_of_the_bot_or_its_role_becomes_its_handle() {
    for (written, text, mentions_bot) in [
        (format!("<@{BOT_ID}> hi"), "@teabot hi", true),
        (format!("hi <@&{BOT_ROLE_ID}>"), "hi @teabot", true),
        (format!("<@{BOT_ID}> /ping now"), "/ping now", true),
        ("<@5> <@&6> @everyone".into(), "<@5> <@&6> @everyone", false),
    ] {
        let message = message(&says(&written));
        assert_eq!((message.text.as_str(), message.mentions_bot), (text, mentions_bot));
    }
}

#[test]
fn the_bot_other_bots_and_webhooks_are_marked() {
    assert_eq!(decode(&events::message(CHANNEL, BOT_ID, "hi"))[0].origin, Origin::Bot);
    for dispatch in [says("hi").by_bot(), says("hi").with("webhook_id", "3")] {
        assert!(decode(&dispatch)[0].sender.as_ref().unwrap().is_bot);
    }
}

#[test]
fn previews_and_withheld_messages_are_nothing_and_system_messages_are_news() {
    let edit = events::update(&says("hi"), "ho");
    assert!(matches!(&decode(&edit)[0].kind, EventKind::Edit(it) if it.text == "ho"));
    assert_eq!(decode(&edit.with("edited_timestamp", json!(null))), []);
    assert_eq!(decode(&says("")), []);
    assert!(matches!(
        decode(&says("").with("type", 7))[0].kind,
        EventKind::Group(GroupChange::Joined(_))
    ));
    assert!(matches!(
        decode(&says("a thread's name").with("type", 18))[0].kind,
        EventKind::Other(_)
    ));
}

#[test]
fn a_bulk_delete_is_a_delete_of_each() {
    let bulk = Dispatch::new(
        "MESSAGE_DELETE_BULK",
        json!({ "ids": ["1", "2"], "channel_id": "11", "guild_id": "1" }),
    );
    let kinds: Vec<_> = decode(&bulk).into_iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::Delete("1".into()), EventKind::Delete("2".into())]);
}

#[test]
fn files_stickers_polls_forwards_and_replies_are_read() {
    let file = json!({ "url": "https://cdn.discordapp.com/a.ogg", "content_type": "audio/ogg" });
    let kind = |dispatch| message(&dispatch).attachments().next().unwrap().kind;
    assert_eq!(kind(says("").with_attachment(file.clone())), MediaKind::Audio);
    assert_eq!(kind(says("").with_attachment(file.clone()).with("flags", 8192)), MediaKind::Voice);
    assert_eq!(kind(says("").with("sticker_items", json!([{ "id": "4" }]))), MediaKind::Sticker);

    let poll =
        json!({ "question": { "text": "Tea?" }, "answers": [{ "poll_media": { "text": "Yes" } }] });
    assert!(
        matches!(&message(&says("").with("poll", poll)).parts[..], [Part::Poll(it)] if it.options == ["Yes"])
    );

    let snapshots = json!([{ "message": { "content": "look", "attachments": [file] } }]);
    let reference = json!({ "type": 1, "message_id": "3" });
    let forward = message(
        &says("").with("message_snapshots", snapshots).with("message_reference", reference),
    );
    assert_eq!(
        (forward.forwarded, &*forward.text, forward.parts.len(), forward.quote),
        (true, "look", 1, None)
    );

    let quote = message(&says("yes").replying_to(&events::message(CHANNEL, BOT_ID, "Tea?").data))
        .quote
        .unwrap();
    assert_eq!((&*quote.text, quote.from_bot), ("Tea?", true));
}

#[test]
fn a_command_is_its_text_and_keeps_no_token() {
    let command = events::command(CHANNEL, USER, "order").with_option("text", "two teas");
    let message = message(&command);
    assert_eq!(
        (&*message.text, message.id.to_string()),
        ("/order two teas", command.id().to_string())
    );
    let debug = format!("{:?}", decoder().decode(&frame(&command)));
    assert!(!message.raw.unwrap().contains(command.token()) && !debug.contains(command.token()));
}
