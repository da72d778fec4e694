//! What the engine's content becomes, at and around each limit.

use botmesh_core::{Button, Card, List, MediaKind, Refusal, Template, prelude::*};
use fake_graph::{
    GraphError, Kind, Product,
    webhook::messaging::{event, text},
};
use serde_json::{Value, json};

use crate::rig::{BOTH, PNG, Rig, USER};

const PICTURE: &str = "https://files.example/a.png";

fn buttons(count: usize, text: &str, label: &str) -> Buttons {
    (0..count).fold(Buttons::new(text), |buttons, at| buttons.button(format!("{at:>1000}"), label))
}

fn form_of(message: &Value) -> &str {
    let plain = if message["quick_replies"].is_array() { "quick replies" } else { "text" };
    message["attachment"]["payload"]["template_type"].as_str().unwrap_or(plain)
}

#[tokio::test]
async fn text_is_split_by_each_platforms_measure() {
    for (product, most) in [(Product::Messenger, 1000), (Product::Instagram, 250)] {
        let rig = Rig::start(product).await;
        assert_eq!(rig.send("😀".repeat(most)).await.len(), 1);
        assert_eq!(rig.send("😀".repeat(most + 1)).await.len(), 2);
    }
}

#[tokio::test]
async fn choices_take_the_first_form_that_fits() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        let (long, label) = ("é ".repeat(1500), "é".repeat(20));
        let row = |list: List, at: usize| list.row(at.to_string(), &label, "");
        let cases: [(Content, _); 9] = [
            (buttons(3, &long, &label).into(), "button"),
            (buttons(2, "a", "b").link(PICTURE, "Open").into(), "button"),
            (buttons(4, &long, &label).into(), "quick replies"),
            (buttons(13, "a", "b").into(), "quick replies"),
            (buttons(14, "a", "b").into(), "text"),
            (buttons(3, "a", "b").link(PICTURE, "Open").into(), "text"),
            (buttons(1, "a", &"😀".repeat(11)).into(), "text"),
            ((0..2).fold(List::new("a", &long), row).into(), "quick replies"),
            (List::new("a", "b").row("c", "d", "a description").into(), "text"),
        ];
        for (content, form) in cases {
            assert_eq!(form_of(&rig.send(content).await.pop().unwrap().body["message"]), form);
        }
        let mail = Buttons::new("a").link("mailto:a@example.com", "Write");
        assert_eq!(rig.refusal_of(mail).await, Refusal::Unsupported);
    }
}

#[tokio::test]
async fn a_card_goes_whatever_it_lacks() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        let whole = Card::new("é".repeat(80), "x".repeat(80))
            .image(Source::url(PICTURE))
            .button(Button::tap("buy", "Buy"));
        let element = json!({
            "title": "é".repeat(80), "subtitle": "x".repeat(80), "image_url": PICTURE,
            "buttons": [{ "type": "postback", "title": "Buy", "payload": "buy" }],
        });
        assert_eq!(rig.message_for(whole).await["attachment"]["payload"]["elements"][0], element);

        assert_eq!(rig.message_for(Card::new("Title", "")).await["text"], "Title");
        let untitled = Card::new("", "Text").button(Button::tap("a", "b"));
        assert_eq!(form_of(&rig.message_for(untitled).await), "generic");
        let wordless = Card::new("", "").image(Source::bytes(PNG));
        assert_eq!(rig.message_for(wordless).await["attachment"]["type"], "image");
        assert_eq!(form_of(&rig.message_for(Card::new("a", "x".repeat(81))).await), "text");
        let uploaded = Card::new("a", "b").image(Source::bytes(PNG)).button(Button::tap("a", "b"));
        assert_eq!(rig.send(uploaded).await.len(), 2);
    }
}

#[tokio::test]
async fn a_file_goes_by_upload_id_or_url_and_its_caption_follows() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        let calls = rig.send(Media::image(Source::bytes(PNG)).caption("Look")).await;
        let upload = calls[0].upload.as_ref().unwrap();
        assert_eq!((&*upload.mime, &upload.bytes[..], calls[1].text()), ("image/png", PNG, "Look"));

        let id = calls[0].media_id.as_deref().unwrap();
        for (source, payload) in [
            (Source::Id(id.into()), json!({ "attachment_id": id })),
            (Source::Id(PICTURE.into()), json!({ "url": PICTURE })),
            (Source::url(PICTURE), json!({ "url": PICTURE })),
        ] {
            assert_eq!(
                rig.message_for(Media::image(source)).await["attachment"]["payload"],
                payload
            );
        }
        use MediaKind::*;
        for (kind, name) in
            [(Voice, "audio"), (Audio, "audio"), (Video, "video"), (Document, "file")]
        {
            let media = Media::new(kind, Source::url(PICTURE));
            assert_eq!(rig.message_for(media).await["attachment"]["type"], name);
        }
    }
}

#[tokio::test]
async fn a_turn_can_read_type_react_and_quote() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        assert_eq!(rig.say("attend").await.body["reply_to"], json!({ "mid": "m_attend" }));
        let back = Content::Reaction { target: "m_attend".into(), emoji: String::new() };
        rig.bot.send(&rig.chat(USER), back).await.unwrap();
        let calls = rig.fake.calls_of(Kind::Action);
        for action in ["mark_seen", "typing_on", "react", "unreact"] {
            assert!(calls.iter().any(|it| it.body["sender_action"] == action), "{action}");
        }
        rig.fake.assert_no_violations();
    }
}

#[tokio::test]
async fn what_cannot_be_quoted_is_left_out() {
    let rig = Rig::start(Product::Messenger).await;
    rig.post(event(USER, rig.account, "message", json!({ "text": "attend" }))).await;
    assert!(rig.fake.next_message(USER).await.body["reply_to"].is_null());
    assert!(rig.fake.calls().iter().all(|call| call.body["sender_action"] != "react"));

    rig.fake.fail_next(Kind::Message, GraphError::new(100));
    assert!(rig.send(Draft::new("a").quoting("m_gone")).await[0].body["reply_to"].is_null());
}

#[tokio::test]
async fn after_a_day_only_a_person_or_a_template_gets_through() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        let mut old = text(rig.account, USER, "m", "hi");
        old["timestamp"] = (old["timestamp"].as_i64().unwrap() - 2 * 86_400_000).into();
        rig.fake.close_window(USER);
        rig.post(old).await;
        // The turn's own reply is too late already.
        rig.heard(|event| matches!(event, Event::SendFailed { .. }).then_some(())).await;
        assert_eq!(rig.refusal_of("late").await, Refusal::WindowClosed);
        let body = &rig.send(Draft::new("late").by_agent("Support")).await[0].body;
        assert_eq!([&body["messaging_type"], &body["tag"]], ["MESSAGE_TAG", "HUMAN_AGENT"]);

        if product == Product::Messenger {
            let template = Template::new("shipped", "en").parameter("48812");
            let message = rig.message_for(Draft::new("late").or_template(template)).await;
            let body =
                json!({ "type": "body", "parameters": [{ "type": "text", "text": "48812" }] });
            assert_eq!(message["template"]["components"], json!([body]));
        }

        rig.fake.open_window(USER);
        rig.post(event(USER, rig.account, "referral", json!({ "ref": "back" }))).await;
        for (draft, kind) in
            [(Draft::new("a"), "UPDATE"), (Draft::new("b").by_agent("S"), "RESPONSE")]
        {
            let body = &rig.send(draft).await[0].body;
            assert!(body["messaging_type"] == kind && body["tag"].is_null(), "{body}");
        }
    }
}
