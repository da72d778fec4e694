//! The button and generic templates.

use serde_json::Value;

use crate::{
    Product,
    check::{has, list, one_of, only_keys, optional_text, require, string, text, unsupported, url},
    error::Checked,
};

pub(super) fn check(product: Product, template: &Value) -> Checked {
    if one_of(template, "template_type", &["button", "generic"])? == "button" {
        text(template, "text", 640)?;
        buttons(product, template)
    } else {
        list(template, "elements", 1..=10)?.iter().try_for_each(|card| element(product, card))
    }
}

fn element(product: Product, card: &Value) -> Checked {
    let keys = ["title", "subtitle", "image_url", "default_action", "buttons"];
    only_keys(card, &keys)?;
    text(card, "title", 80)?;
    optional_text(card, "subtitle", 80)?;
    let has_more = keys[1..].iter().any(|&key| has(card, key) && card[key] != "");
    require(has_more, "An element needs something besides its title")?;
    if has(card, "image_url") {
        url(card, "image_url")?;
    }
    if let Some(action) = card.get("default_action") {
        one_of(action, "type", &["web_url"])?;
        url(action, "url")?;
    }
    if has(card, "buttons") { buttons(product, card) } else { Ok(()) }
}

fn buttons(product: Product, holder: &Value) -> Checked {
    for button in list(holder, "buttons", 1..=3)? {
        text(button, "title", 20)?;
        match string(button, "type")? {
            "postback" => text(button, "payload", 1000)?,
            "web_url" => url(button, "url")?,
            "phone_number" if product == Product::Messenger => string(button, "payload")?,
            other => unsupported("button type", other)?,
        };
    }
    Ok(())
}
