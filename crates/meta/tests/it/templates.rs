//! Templates and the 24-hour window.

use botmesh_core::{Refusal, Template, prelude::*};
use botmesh_meta::Component;
use fake_graph::webhook::whatsapp::text;
use serde_json::json;

use crate::rig::*;

fn template() -> Template {
    Template::new("shipped", "pt-BR")
}

#[tokio::test]
async fn components_take_metas_shape() {
    let rig = Rig::start().await;
    let invoice = Media::document(Source::url("https://example.com/i.pdf")).file_name("i.pdf");
    let whole = template()
        .component(Component::header_media(&invoice))
        .component(Component::named("name", "Zoë"))
        .component(Component::quick_reply(0, "track"))
        .component(Component::named("order", "7"))
        .component(Component::url_suffix(1, "7"));
    let document = json!({ "link": "https://example.com/i.pdf", "filename": "i.pdf" });
    let expected = json!({ "name": "shipped", "language": { "code": "pt_BR" }, "components": [
        { "type": "header", "parameters": [{ "type": "document", "document": document }] },
        { "type": "body", "parameters": [
            { "type": "text", "parameter_name": "name", "text": "Zoë" },
            { "type": "text", "parameter_name": "order", "text": "7" },
        ] },
        { "type": "button", "sub_type": "quick_reply", "index": "0", "parameters": [{ "type": "payload", "payload": "track" }] },
        { "type": "button", "sub_type": "url", "index": "1", "parameters": [{ "type": "text", "text": "7" }] },
    ] });
    assert_eq!(rig.sent(PHONE, whole).await["template"], expected);

    let in_order = template().parameter("a").component(Component::header_text("h"));
    let components = &rig.sent(PHONE, in_order).await["template"]["components"];
    assert_eq!(components[1]["parameters"], json!([{ "type": "text", "text": "a" }]));
}

#[tokio::test]
async fn a_bad_parameter_is_named_before_any_call() {
    let rig = Rig::start().await;
    let with = |component: Component| template().component(component);
    for (template, words) in [
        (
            template().parameter("a").parameter("b\nc"),
            "parameter 2 of the template's body has a line break",
        ),
        (template().parameter("a     b"), "five spaces"),
        (template().parameter(""), "is empty"),
        (template().parameter("a".repeat(1025)), "1025 characters, and 1024 fit"),
        (with(Component::header_named("h", "a".repeat(61))), "60 fit"),
        (with(Component::named("a", "1")).parameter("2"), "a name of their own"),
        (with(Component::header_text("a")).component(Component::header_text("b")), "one header"),
        (with(Component::quick_reply(10, "a")), "index"),
        (with(Component::quick_reply(0, "a")).component(Component::url_suffix(0, "b")), "index"),
        (with(Component::header_media(&Media::image(Source::bytes("x")))), "WhatsApp::upload"),
        (Template::new("", "en"), "a name and a language"),
    ] {
        rig.refuses(PHONE, template, words).await;
    }
}

#[tokio::test]
async fn a_closed_window_takes_only_the_template() {
    let rig = Rig::start().await;
    rig.post(&body([with(text("wamid.1", PHONE, "hi"), json!({ "timestamp": "1700000000" }))]))
        .await;
    rig.refuses(PHONE, "late", "window has closed").await;

    // Meta's word counts too, when it differs from the engine's.
    rig.post(&body([text("wamid.2", PHONE, "hi")])).await;
    rig.fake.close_window(PHONE);
    assert_eq!(rig.refusal(PHONE, "late").await.0, Refusal::WindowClosed);
    assert_eq!(
        rig.sent(PHONE, Draft::new("late").or_template(template())).await["type"],
        "template"
    );
}
