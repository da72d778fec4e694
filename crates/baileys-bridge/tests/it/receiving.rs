//! What comes in.

use botmesh_spi::{EventKind, MessageKind};
use serde_json::{Value, json};

use crate::{fake::*, rig::*};

async fn news(heard: &Heard, count: usize) -> Value {
    let is_stored = |it: &_| !matches!(it, EventKind::Typing | EventKind::TypingStopped);
    json!(heard.news.matching(count, is_stored).await)
}

#[tokio::test]
async fn every_kind_is_read_through_every_wrapper() {
    use MessageKind::*;
    let Rig { fake, heard, .. } = &Rig::start().await;
    let image =
        json!({ "imageMessage": { "caption": "look", "mediaKey": "c2VjcmV0", "fileLength": 7 } });
    let card =
        json!({ "displayName": "Desk", "vcard": "BEGIN:VCARD\r\nitem1.TEL;waid=1:+1 202\r\n" });
    let mut cases = vec![
        (
            json!({ "senderKeyDistributionMessage": {}, "extendedTextMessage": { "text": "hi" } }),
            Text,
        ),
        (json!({ "contactsArrayMessage": { "contacts": [card] } }), Contact),
        (json!({ "contactMessage": card }), Contact),
        (json!({ "videoMessage": {} }), Video),
        (json!({ "ptvMessage": {} }), Video),
        (json!({ "audioMessage": {} }), Audio),
        (json!({ "audioMessage": { "ptt": true } }), Voice),
        (json!({ "documentMessage": { "fileName": "a.pdf" } }), Document),
        (json!({ "stickerMessage": {} }), Sticker),
        (json!({ "locationMessage": { "degreesLatitude": 1.5, "degreesLongitude": 0 } }), Location),
        (json!({ "locationMessage": { "degreesLatitude": "NaN" } }), Unknown),
        (
            json!({ "pollCreationMessageV3": { "name": "?", "options": [{ "optionName": "a" }] } }),
            Poll,
        ),
        (json!({ "orderMessage": { "orderId": "7" } }), Order),
        (json!({ "buttonsResponseMessage": { "selectedButtonId": "yes" } }), Tap),
        (
            json!({ "interactiveResponseMessage": { "nativeFlowResponseMessage": { "paramsJson": "{}" } } }),
            Form,
        ),
        (json!({ "groupInviteMessage": {} }), Unknown),
    ];
    let wrappers = "ephemeralMessage viewOnceMessage viewOnceMessageV2 viewOnceMessageV2Extension \
                    documentWithCaptionMessage editedMessage associatedChildMessage";
    cases.extend(wrappers.split(' ').map(|it| (json!({ it: { "message": image } }), Image)));
    for (id, (message, _)) in cases.iter().enumerate() {
        fake.deliver(direct(&id.to_string()), message.clone());
    }
    let messages = heard.messages.at_least(cases.len()).await;
    let kinds: Vec<_> = messages.iter().map(|it| it.kind()).collect();
    assert_eq!(kinds, cases.iter().map(|it| it.1).collect::<Vec<_>>());
    assert_eq!(json!(messages[1].parts)[0]["contact"]["phones"], json!(["+1 202"]));
    let last = messages.last().unwrap();
    assert_eq!(
        json!(last.parts),
        json!([{ "attachment": { "kind": "image", "id": last.id, "size": 7 } }])
    );
    assert!(last.text == "look" && last.sent_at.is_some());
}

#[tokio::test]
async fn what_has_nothing_to_answer_makes_no_turn() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    let text = |text| json!({ "conversation": text });
    fake.deliver(
        json!({ "id": "1", "remoteJid": "status@broadcast", "participant": LID }),
        text("no"),
    );
    fake.deliver(json!({ "id": "2", "remoteJid": "1@newsletter" }), text("no"));
    fake.deliver(
        direct("3"),
        json!({ "secretEncryptedMessage": { "targetMessageKey": { "id": "0" } } }),
    );
    fake.deliver(
        direct("4"),
        json!({ "messageContextInfo": {}, "senderKeyDistributionMessage": {} }),
    );
    fake.emit(
        "messaging-history.set",
        json!({ "messages": [{ "key": direct("5"), "message": text("no") }] }),
    );
    for (id, age) in [("too old", 90_000), ("offline", 3600)] {
        fake.order(
            "deliver",
            json!({ "key": direct(id), "message": text(id), "type": "append", "age": age }),
        );
    }
    fake.order("deliver", json!({ "key": direct("6"), "messageStubType": "CIPHERTEXT" }));
    fake.say("6", "decrypted");
    fake.deliver(
        json!({ "id": "7", "remoteJid": "17@broadcast", "participant": LID }),
        text("listed"),
    );
    assert_eq!(heard.texts(3).await, ["offline", "decrypted", "listed"]);
}

#[tokio::test]
async fn a_message_from_the_phone_is_an_agents_and_an_echo_is_nobodys() {
    let rig = Rig::echoing().await;
    let Rig { fake, heard, bot, .. } = &rig;
    fake.say("1", "hello");
    let sent = fake.saw(1, "sent").await.remove(0);
    heard.messages.at_least(1).await;
    rig.kill_sidecar().await;
    for (id, text) in
        [(sent["id"].as_str().unwrap(), "hello"), ("3EB0AAAAAAAAAAAAAAAAAA", "by hand")]
    {
        let key = json!({ "id": id, "fromMe": true, "remoteJid": LID, "remoteJidAlt": "12025550100@s.whatsapp.net" });
        fake.deliver(key, json!({ "conversation": text }));
    }
    assert_eq!(heard.agents.at_least(1).await[0].text, "by hand");
    assert!(bot.transcript(&chat("12025550100"), None, 9).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_phone_number_and_a_lid_are_one_chat_and_replies_go_where_the_message_came_from() {
    let Rig { fake, bot, .. } = &Rig::echoing().await;
    bot.send(&chat("+1 (202) 555-0123"), "typed").await.unwrap();
    fake.deliver(json!({ "id": "1", "remoteJid": PHONE }), json!({ "conversation": "by phone" }));
    fake.saw(2, "sent").await;
    fake.say("2", "by lid");
    let jids: Vec<_> = fake.saw(3, "sent").await.iter().map(|it| it["jid"].clone()).collect();
    assert_eq!(jids, [PHONE, PHONE, LID]);
    for id in [LID, "+12025550123", "12025550123"] {
        assert!(bot.transcript(&chat(id), None, 9).await.unwrap().len() >= 4, "{id}");
    }
}

#[tokio::test]
async fn a_group_is_answered_on_a_mention_or_a_reply_to_either_id() {
    let Rig { fake, .. } = &Rig::echoing().await;
    for (text, context) in [
        ("other", json!({ "mentionedJid": ["900@s.whatsapp.net"] })),
        ("lid", json!({ "mentionedJid": ["900@lid"] })),
        ("phone", json!({ "mentionedJid": ["12025550100@s.whatsapp.net"] })),
        ("reply", json!({ "stanzaId": "0", "participant": "900@lid" })),
    ] {
        fake.deliver(
            in_group(text),
            json!({ "extendedTextMessage": { "text": text, "contextInfo": context } }),
        );
    }
    assert_eq!(fake.texts(3).await, ["lid", "phone", "reply"]);
    assert_eq!(fake.saw(1, "group query").await.len(), 1);
    let sent = fake.saw(1, "sent").await.remove(0);
    assert_eq!(sent["message"]["extendedTextMessage"]["contextInfo"]["expiration"], 604_800);
}

#[tokio::test]
async fn group_changes_are_news() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    let (member, us) =
        (json!({ "id": "7@lid" }).to_string(), json!({ "id": "900@lid" }).to_string());
    for (id, (stub, parameter)) in [
        ("GROUP_PARTICIPANT_ADD", &*us),
        ("GROUP_PARTICIPANT_ADD", &member),
        ("GROUP_PARTICIPANT_LEAVE", &member),
        ("GROUP_CHANGE_SUBJECT", "New"),
        ("GROUP_PARTICIPANT_PROMOTE", &member),
        ("GROUP_PARTICIPANT_REMOVE", &us),
    ]
    .into_iter()
    .enumerate()
    {
        fake.order("deliver", json!({ "key": in_group(&id.to_string()), "messageStubType": stub, "messageStubParameters": [parameter] }));
    }
    let changes = [
        json!("bot_added"),
        json!({ "joined": [{ "id": "7@lid" }] }),
        json!({ "left": [{ "id": "7@lid" }] }),
        json!({ "renamed": "New" }),
        json!({ "other": "group_participant_promote" }),
        json!("bot_removed"),
    ];
    assert_eq!(news(heard, 6).await, json!(changes.map(|it| json!({ "group": it }))));
}

#[tokio::test]
async fn edits_reactions_and_deletes_count_once() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    fake.say("1", "helo");
    heard.texts(1).await;
    let (target, edited) = (json!({ "id": "1" }), json!({ "conversation": "hello" }));
    fake.deliver(direct("2"), json!({ "protocolMessage": { "type": "MESSAGE_EDIT", "key": target, "editedMessage": edited } }));
    fake.emit("messages.update", json!([{ "key": direct("1"), "update": { "message": { "editedMessage": { "message": edited } } } }]));
    assert_eq!(heard.texts(2).await, ["helo", "hello"]);
    for (id, emoji) in [("3", "👍"), ("3", "👍"), ("4", "")] {
        fake.deliver(direct(id), json!({ "reactionMessage": { "key": target, "text": emoji } }));
        fake.emit(
            "messages.reaction",
            json!([{ "key": direct("1"), "reaction": { "text": emoji } }]),
        );
    }
    fake.deliver(direct("5"), json!({ "protocolMessage": { "type": "REVOKE", "key": target } }));
    let mut all = heard.news.matching(1, |it| matches!(it, EventKind::Delete(_))).await;
    all.extend(heard.news.matching(2, |it| matches!(it, EventKind::Reaction(_))).await);
    let expected = json!([
        { "delete": "1" },
        { "reaction": { "target": "1", "added": ["👍"], "removed": [] } },
        { "reaction": { "target": "1", "added": [], "removed": [""] } },
    ]);
    assert_eq!(json!(all), expected);
}

#[tokio::test]
async fn only_its_author_edits_a_message_and_only_they_or_an_admin_delete_it() {
    let rig = Rig::start().await;
    let Rig { fake, heard, .. } = &rig;
    let calling = |text| json!({ "extendedTextMessage": { "text": text, "contextInfo": { "mentionedJid": ["900@lid"] } } });
    fake.deliver(in_group("1"), calling("first"));
    heard.texts(1).await;
    rig.kill_sidecar().await;
    fake.order("map", json!({ "lid": "555", "phone": "12025550123" }));
    let change = |id: &str, by: &str, kind: &str, text| {
        let notice = json!({ "type": kind, "key": { "id": "1" }, "editedMessage": calling(text) });
        fake.deliver(
            json!({ "id": id, "remoteJid": GROUP, "participant": by }),
            json!({ "protocolMessage": notice }),
        );
    };
    // Repeating a message's id does not make one its author.
    fake.deliver(json!({ "id": "1", "remoteJid": GROUP, "participant": "7@lid" }), calling("mine"));
    change("2", "7@lid", "MESSAGE_EDIT", "a member's");
    change("3", "7@lid", "REVOKE", "");
    change("4", "1@lid", "MESSAGE_EDIT", "an admin's");
    change("5", LID, "MESSAGE_EDIT", "the author's");
    assert_eq!(heard.texts(2).await, ["first", "the author's"]);
    let is_delete = |it: &_| matches!(it, EventKind::Delete(_));
    assert!(heard.news.matching(0, is_delete).await.is_empty());
    change("6", PHONE, "MESSAGE_EDIT", "by phone");
    assert_eq!(heard.texts(3).await[2], "by phone");
    change("7", "1@lid", "REVOKE", "");
    heard.news.matching(1, is_delete).await;
}

#[tokio::test]
async fn a_call_rings_once_ends_once_and_can_be_rejected() {
    let Rig { fake, heard, baileys, .. } = &Rig::start().await;
    for status in ["offer", "offer", "ringing", "relaylatency", "reject", "terminate"] {
        fake.emit("call", json!([{ "id": "C", "from": LID, "status": status, "isVideo": true, "offline": false }]));
    }
    fake.say("1", "after");
    heard.texts(1).await;
    let call = |ended| json!({ "call": { "id": "C", "video": true, "ended": ended } });
    assert_eq!(news(heard, 2).await, json!([call(false), call(true)]));
    baileys.reject_call("C").await.unwrap();
    assert_eq!(fake.saw(1, "rejection").await[0]["given"], json!(["C", LID]));
    assert!(baileys.reject_call("unknown").await.is_err());
}

#[tokio::test]
async fn only_a_pause_after_typing_is_a_signal() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    fake.say("1", "hello");
    fake.saw(1, "subscription").await;
    for state in ["available", "composing", "available"] {
        fake.emit(
            "presence.update",
            json!({ "id": LID, "presences": { LID: { "lastKnownPresence": state } } }),
        );
    }
    assert_eq!(heard.news.at_least(2).await, [EventKind::Typing, EventKind::TypingStopped]);
}

#[tokio::test]
async fn a_form_that_the_bot_could_not_parse_is_unknown_and_holds_up_nothing() {
    let Rig { fake, heard, .. } = &Rig::start().await;
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    for (id, data) in [nested(200), nested(118), r#"{"\ud800": 1}"#.into()].iter().enumerate() {
        let form = json!({ "nativeFlowResponseMessage": { "paramsJson": data } });
        fake.deliver(direct(&id.to_string()), json!({ "interactiveResponseMessage": form }));
    }
    fake.say("last", "after");
    let kinds: Vec<_> = heard.messages.at_least(4).await.iter().map(|it| it.kind()).collect();
    assert_eq!(kinds[..3], [MessageKind::Unknown; 3]);
}

#[tokio::test]
async fn a_mapping_to_the_accounts_own_number_links_nobody() {
    let Rig { fake, heard, bot, .. } = &Rig::start().await;
    for lid in ["555", "556"] {
        fake.order("map", json!({ "lid": lid, "phone": "12025550100" }));
        let key = json!({ "id": lid, "remoteJid": format!("{lid}@lid") });
        fake.deliver(key, json!({ "conversation": lid }));
    }
    heard.texts(2).await;
    assert_eq!(
        bot.transcript(&chat(LID), None, 9)
            .await
            .unwrap()
            .iter()
            .filter(|it| it.text() == "556")
            .count(),
        0
    );
}

#[tokio::test]
async fn a_withheld_view_once_file_has_an_age_limit_and_is_acted_on_by_its_real_id() {
    let react = async |ctx: botmesh_core::Ctx| Ok(ctx.react("👍").await?);
    let Rig { fake, .. } = &Rig::with(|bot| bot.on_message(react)).await;
    for (id, age) in [("OLD", 90_000), ("NEW", 0)] {
        let key = json!({ "id": id, "remoteJid": LID, "isViewOnce": true });
        fake.order("deliver", json!({ "key": key, "type": "append", "age": age }));
    }
    assert_eq!(fake.saw(1, "sent").await[0]["message"]["reactionMessage"]["key"]["id"], "NEW");
}

#[tokio::test]
async fn a_recycled_number_does_not_lead_to_its_earlier_owners_chat() {
    let Rig { fake, bot, .. } = &Rig::echoing().await;
    fake.say("1", "first owner");
    fake.texts(1).await;
    let key = json!({ "id": "2", "remoteJid": PHONE, "remoteJidAlt": "777@lid" });
    fake.deliver(key, json!({ "conversation": "second owner" }));
    assert_eq!(fake.saw(2, "sent").await[1]["jid"], "777@lid");
    for (id, text) in [(PHONE, "first owner"), ("777@lid", "second owner")] {
        let rows = bot.transcript(&chat(id), None, 9).await.unwrap();
        assert!(!rows.is_empty() && rows.iter().all(|row| row.text() == text), "{id}");
    }
}
