//! What goes out, and what comes back of it.

use botmesh_core::prelude::*;
use botmesh_spi::{Buttons, Contact, Content, EventKind, Location, Poll};
use serde_json::json;

use crate::{fake::*, rig::*};

#[tokio::test]
async fn content_takes_whatsapps_forms() {
    let Rig { fake, bot, .. } = &Rig::start().await;
    let to = chat(LID);
    bot.send(&to, Markdown::new("**bold**")).await.unwrap();
    bot.send(&to, Buttons::new("Pick").button("a", "Apple")).await.unwrap();
    bot.send(&to, Location::new(1.5, 2.5)).await.unwrap();
    bot.send(&to, Contact::new("Desk;\nFront", "+1 202 555 0123")).await.unwrap();
    let (sent, texts) = (fake.saw(4, "sent").await, fake.texts(4).await);
    assert!(texts[0] == "*bold*" && texts[1].contains("1. Apple"), "{texts:?}");
    assert_eq!(sent[2]["message"]["locationMessage"]["degreesLongitude"], 2.5);
    let card = sent[3]["message"]["contactMessage"]["vcard"].as_str().unwrap();
    assert!(card.contains("FN:Desk\\;\\nFront\nTEL;type=CELL;waid=12025550123:+12025550123"));
    let id = sent[0]["id"].as_str().unwrap();
    assert!(id.len() == 22 && id.starts_with("3EB0") && id == id.to_uppercase(), "{id}");
    assert!(bot.send(&chat("status@broadcast"), "no").await.is_err());
}

#[tokio::test]
async fn a_send_that_a_kill_leaves_in_doubt_is_repeated_under_its_id() {
    let Rig { fake, bot, .. } = &Rig::start().await;
    fake.have("fail", json!({})).await;
    bot.send(&chat(LID), "once").await.unwrap();
    let sent = fake.saw(2, "sent").await;
    assert_eq!(sent[0]["id"], sent[1]["id"]);
}

#[tokio::test]
async fn a_reply_quotes_marks_types_and_disappears_as_the_chat_does() {
    let handler = async |ctx: Ctx| {
        ctx.mark_read().await;
        ctx.typing().await;
        Ok(ctx.quote("quoting").await?)
    };
    let Rig { fake, .. } = &Rig::with(|bot| bot.on_message(handler)).await;
    let text = json!({ "text": "hello", "contextInfo": { "expiration": 86_400 } });
    fake.deliver(direct("1"), json!({ "extendedTextMessage": text }));
    let sent = fake.saw(1, "sent").await.remove(0);
    let context = &sent["message"]["extendedTextMessage"]["contextInfo"];
    assert_eq!([&context["stanzaId"], &context["participant"]], ["1", LID]);
    assert_eq!(context["expiration"], 86_400);
    assert_eq!(fake.saw(1, "read").await[0]["given"][0][0]["id"], "1");
    assert_eq!(fake.saw(1, "presence").await[0]["given"], json!(["composing", LID]));
}

#[tokio::test]
async fn messages_are_acted_on_after_a_restart() {
    let rig = Rig::start().await;
    let Rig { fake, bot, .. } = &rig;
    fake.deliver(in_group("1"), json!({ "conversation": "theirs" }));
    bot.send(&chat(GROUP), "ours").await.unwrap();
    let ours = fake.saw(1, "sent").await[0]["id"].as_str().unwrap().to_owned();
    fake.have("deliver", json!({ "key": direct("stub") })).await;
    rig.kill_sidecar().await;
    for content in [
        Content::Reaction { target: "1".into(), emoji: "👍".into() },
        Content::Edit { target: ours.as_str().into(), text: "edited".into() },
        Content::Delete { target: ours.as_str().into() },
    ] {
        bot.send(&chat(GROUP), content).await.unwrap();
    }
    let sent = fake.saw(4, "sent").await;
    let theirs = json!({ "remoteJid": GROUP, "fromMe": false, "id": "1", "participant": LID });
    assert_eq!(sent[1]["message"]["reactionMessage"]["key"], theirs);
    for (sent, kind) in sent[2..].iter().zip(["MESSAGE_EDIT", "REVOKE"]) {
        let notice = &sent["message"]["protocolMessage"];
        assert_eq!(notice["type"], kind);
        assert_eq!(notice["key"], json!({ "remoteJid": GROUP, "fromMe": true, "id": ours }));
    }
}

#[tokio::test]
async fn votes_are_decrypted_under_every_pair_of_ids_after_a_restart() {
    let rig = Rig::start().await;
    let Rig { fake, bot, heard, .. } = &rig;
    bot.send(&chat("+12025550123"), Poll::new("Which?", ["a", "b", "c", "d"])).await.unwrap();
    let sent = fake.saw(1, "sent").await.remove(0);
    rig.kill_sidecar().await;
    let own_phone = "12025550100@s.whatsapp.net";
    let votes = [
        ("900@lid", LID, json!(["b"])),
        ("900@lid", PHONE, json!(["c", "a"])),
        ("1@lid", LID, json!(["a"])),
        (own_phone, LID, json!(["d"])),
        (own_phone, PHONE, json!([])),
    ];
    for (id, (creator, voter, choices)) in votes.into_iter().enumerate() {
        let secret = &sent["message"]["messageContextInfo"]["messageSecret"];
        fake.order("vote", json!({ "key": direct(&id.to_string()), "poll": sent["id"], "secret": secret, "creator": creator, "voter": voter, "choices": choices }));
    }
    let votes = heard.news.matching(4, |it| matches!(it, EventKind::PollVote(_))).await;
    let chosen: Vec<_> = votes.iter().map(|it| json!(it)["poll_vote"]["options"].clone()).collect();
    assert_eq!(json!(chosen), json!([[1], [0, 2], [3], []]));
}

#[tokio::test]
async fn receipts_and_late_refusals_come_back() {
    let Rig { fake, bot, heard, .. } = &Rig::start().await;
    for to in [LID, LID, GROUP] {
        bot.send(&chat(to), "hello").await.unwrap();
    }
    let sent = fake.saw(3, "sent").await;
    let key =
        |at: usize| json!({ "remoteJid": sent[at]["jid"], "id": sent[at]["id"], "fromMe": true });
    let refusal = json!({ "status": 0, "messageStubParameters": ["463"] });
    fake.emit(
        "messages.update",
        json!([{ "key": key(0), "update": { "status": 3 } }, { "key": key(1), "update": refusal }]),
    );
    fake.emit(
        "message-receipt.update",
        json!([{ "key": key(2), "receipt": { "userJid": LID, "readTimestamp": 1 } }]),
    );
    let receipts = json!(heard.news.at_least(3).await);
    let progress = |at: usize| &receipts[at]["receipt"]["progress"];
    assert_eq!([progress(0), progress(2)], ["delivered", "read"]);
    assert_eq!(progress(1)["failed"]["class"], json!({ "permanent": "account" }));
}
