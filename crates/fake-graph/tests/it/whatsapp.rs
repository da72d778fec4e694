use serde_json::{Value, json};

use crate::{Rig, USER, codes, json_of, several};

fn message(kind: &str, content: Value) -> Value {
    json!({ "messaging_product": "whatsapp", "to": USER, "type": kind, kind: content })
}

fn interactive(kind: &str, action: Value) -> Value {
    message("interactive", json!({ "type": kind, "body": { "text": "b" }, "action": action }))
}

fn buttons(count: usize) -> Value {
    let button = |n| json!({ "type": "reply", "reply": { "id": n, "title": n } });
    interactive("button", json!({ "buttons": several(count, button) }))
}

fn list(rows: usize) -> Value {
    let row = |n| json!({ "id": n, "title": n, "description": n });
    let sections = json!([
        { "title": "s", "rows": several(rows - 1, row) },
        { "title": "t", "rows": [row("last".into())] },
    ]);
    interactive("list", json!({ "button": "b", "sections": sections }))
}

fn carousel(count: usize) -> Value {
    let card = |index| {
        json!({
            "card_index": index,
            "type": "cta_url",
            "header": { "type": "image", "image": { "link": "https://a.test" } },
            "body": { "text": "b" },
            "action": { "name": "cta_url", "parameters": { "display_text": "d", "url": "https://a.test" } },
        })
    };
    interactive("carousel", json!({ "cards": Value::from_iter((0..count).map(card)) }))
}

fn template(parameter: &str) -> Value {
    let body = json!({ "type": "body", "parameters": [{ "type": "text", "text": parameter }] });
    message("template", json!({ "name": "n", "language": { "code": "en" }, "components": [body] }))
}

#[tokio::test]
async fn limits_hold_at_the_edge() {
    let rig = Rig::start().await;
    let edges = async |body, limits| rig.assert_text_edges("number", &body, limits).await;
    edges(message("text", json!({ "body": "" })), &[("/text/body", 4096)]).await;
    let image = json!({ "link": "https://a.test", "caption": "" });
    edges(message("image", image), &[("/image/caption", 1024)]).await;
    edges(template(""), &[("/template/components/0/parameters/0/text", 1024)]).await;
    edges(carousel(2), &[("/interactive/action/cards/0/body/text", 160)]).await;
    let limits = [
        ("/interactive/body/text", 1024),
        ("/interactive/action/buttons/0/reply/title", 20),
        ("/interactive/action/buttons/0/reply/id", 256),
    ];
    edges(buttons(1), &limits).await;
    let limits = [
        ("/interactive/body/text", 4096),
        ("/interactive/action/button", 20),
        ("/interactive/action/sections/0/title", 24),
        ("/interactive/action/sections/0/rows/0/id", 200),
        ("/interactive/action/sections/0/rows/0/title", 24),
        ("/interactive/action/sections/0/rows/0/description", 72),
    ];
    edges(list(2), &limits).await;

    rig.assert_edge("number", 3, buttons).await;
    rig.assert_edge("number", 10, list).await;
    rig.assert_edge("number", 10, carousel).await;
    rig.assert_edge("number", 4, |spaces| template(&format!("a{}b", " ".repeat(spaces)))).await;
    let card = |n| json!({ "name": { "formatted_name": n } });
    rig.assert_edge("number", 257, |count| message("contacts", several(count, card))).await;
}

#[tokio::test]
async fn a_bsuid_in_to_is_answered_and_never_delivered() {
    let rig = Rig::start().await;
    for key in ["to", "recipient"] {
        let body =
            json!({ "messaging_product": "whatsapp", key: "US.13", "text": { "body": key } });
        assert_eq!(rig.send("number", &body).await["contacts"][0]["user_id"], "US.13");
    }
    assert_eq!(rig.graph.next_message("US.13").await.text(), "recipient");
    assert_eq!(rig.graph.violations().len(), 1);
}

#[tokio::test]
async fn only_a_template_passes_a_closed_window() {
    let rig = Rig::start().await;
    rig.graph.set_contact(USER, Some("555"), None);
    rig.graph.close_window("555");
    assert_eq!(codes(&rig.send("number", &buttons(1)).await), (131047, None));
    assert_eq!(rig.send("number", &template("a")).await["contacts"][0]["wa_id"], "555");
    rig.graph.assert_no_violations();
}

#[tokio::test]
async fn an_upload_is_checked_and_can_be_downloaded() {
    let rig = Rig::start().await;
    let fields = [("messaging_product", "whatsapp"), ("type", "image/webp")];
    let upload = |size| rig.upload(("number", "media"), &fields, ("file", "image/webp", size));
    assert_eq!(codes(&upload(102_401).await), (131053, None));
    let media = upload(102_400).await;
    assert_eq!(codes(&rig.send("number", &message("image", media.clone())).await), (131053, None));
    assert!(rig.send("number", &message("sticker", media.clone())).await["error"].is_null());

    let get = |url: &str| rig.client.get(url).bearer_auth("token-number");
    let lookup = format!("{}/v26.0/{}", rig.graph.url(), media["id"].as_str().unwrap());
    let fresh_url = async || json_of(get(&lookup)).await["url"].as_str().unwrap().to_owned();
    rig.graph.expire_next_media_url();
    let stale = fresh_url().await;
    for _ in 0..2 {
        assert_eq!(get(&stale).send().await.unwrap().status(), 404);
    }
    let url = fresh_url().await;
    assert_eq!(rig.client.get(&url).send().await.unwrap().status(), 401);
    assert_eq!(get(&url).send().await.unwrap().bytes().await.unwrap().len(), 102_400);
}
