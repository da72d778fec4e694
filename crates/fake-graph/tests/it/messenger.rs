use fake_graph::Kind;
use serde_json::{Value, json};

use crate::{Rig, USER, codes, several};

pub(crate) fn message(message: Value) -> Value {
    json!({ "recipient": { "id": USER }, "messaging_type": "RESPONSE", "message": message })
}

fn template(payload: Value) -> Value {
    message(json!({ "attachment": { "type": "template", "payload": payload } }))
}

fn quick_replies(count: usize) -> Value {
    let reply = |n| json!({ "content_type": "text", "title": n, "payload": n });
    message(json!({ "text": "t", "metadata": "m", "quick_replies": several(count, reply) }))
}

fn buttons(count: usize) -> Value {
    let button = |n| json!({ "type": "postback", "title": n, "payload": n });
    template(json!({ "template_type": "button", "text": "t", "buttons": several(count, button) }))
}

fn cards(count: usize) -> Value {
    let card = |n| json!({ "title": n, "subtitle": n });
    template(json!({ "template_type": "generic", "elements": several(count, card) }))
}

fn images(count: usize) -> Value {
    let image = |_| json!({ "type": "image", "payload": { "url": "https://a.test" } });
    message(json!({ "attachments": several(count, image) }))
}

#[tokio::test]
async fn limits_hold_at_the_edge() {
    let rig = Rig::start().await;
    let edges = async |body, limits| rig.assert_text_edges("page", &body, limits).await;
    let limits = [
        ("/message/text", 2000),
        ("/message/metadata", 1000),
        ("/message/quick_replies/0/title", 20),
        ("/message/quick_replies/0/payload", 1000),
    ];
    edges(quick_replies(1), &limits).await;
    let limits = [
        ("/message/attachment/payload/text", 640),
        ("/message/attachment/payload/buttons/0/title", 20),
        ("/message/attachment/payload/buttons/0/payload", 1000),
    ];
    edges(buttons(1), &limits).await;
    let limits = [
        ("/message/attachment/payload/elements/0/title", 80),
        ("/message/attachment/payload/elements/0/subtitle", 80),
    ];
    edges(cards(1), &limits).await;

    rig.assert_edge("page", 13, quick_replies).await;
    rig.assert_edge("page", 3, buttons).await;
    rig.assert_edge("page", 10, cards).await;
    rig.assert_edge("page", 30, images).await;
    rig.assert_edge("linked", 10, images).await;
    let text = |bytes| message(json!({ "text": format!("😀{}", "a".repeat(bytes - 4)) }));
    rig.assert_edge("linked", 1000, text).await;
}

#[tokio::test]
async fn only_a_human_agent_passes_a_closed_window() {
    let rig = Rig::start().await;
    rig.graph.close_window(USER);
    let mut body = buttons(1);
    assert_eq!(codes(&rig.send("page", &body).await), (10, Some(2018278)));
    assert_eq!(codes(&rig.send("linked", &body).await), (10, Some(2534022)));
    body["messaging_type"] = "MESSAGE_TAG".into();
    body["tag"] = "ACCOUNT_UPDATE".into();
    assert_eq!(codes(&rig.send("page", &body).await), (100, None));
    body["tag"] = "HUMAN_AGENT".into();
    assert!(rig.send("page", &body).await["message_id"].is_string());
}

#[tokio::test]
async fn a_multipart_send_is_checked_and_recorded() {
    let rig = Rig::start().await;
    let recipient = json!({ "id": USER }).to_string();
    let fields = [("recipient", &*recipient), ("message", r#"{"attachment":{"type":"image"}}"#)];
    let send = |mime, size| rig.upload(("linked", "messages"), &fields, ("filedata", mime, size));
    assert_eq!(codes(&send("image/gif", 1).await), (100, Some(2018047)));
    assert_eq!(codes(&send("image/png", (8 << 20) + 1).await), (100, Some(2018109)));
    send("image/png", 8 << 20).await;
    let sent = rig.graph.next_message(USER).await;
    assert_eq!(sent.account.as_deref(), Some("ig"));
    assert_eq!(sent.upload.unwrap().bytes.len(), 8 << 20);
}

#[tokio::test]
async fn a_file_needs_no_token() {
    let rig = Rig::start().await;
    let url = rig.graph.add_file("text/plain", "hello");
    assert_eq!(rig.client.get(url).send().await.unwrap().text().await.unwrap(), "hello");
    assert_eq!(rig.graph.calls_of(Kind::Download)[0].authorization, None);
}
