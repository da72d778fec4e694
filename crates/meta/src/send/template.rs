//! Templates, and the rules for their parameters. Meta may report a breach only later, in a status.

use std::collections::HashSet;

use botmesh_graph::wire::{Scalar, items};
use botmesh_spi::{Template, Text, TransportError};
use serde_json::{Value, json};

use super::{media::check_header, typed};
use crate::{
    errors::require,
    limits::{BODY, HEADING, check_length, length},
    markup,
};

const BUTTONS: i64 = 10;

pub(super) fn message(template: &Template) -> Result<Value, TransportError> {
    let Template { name, language, .. } = template;
    require(!name.is_empty() && !language.is_empty(), "a template needs a name and a language")?;
    // Meta writes `pt_BR` for the tag `pt-BR`.
    let mut message = json!({ "name": name, "language": { "code": language.replace('-', "_") } });
    let components = components(template);
    check(&components)?;
    if !components.is_empty() {
        message["components"] = components.into();
    }
    Ok(typed("template", message))
}

/// Meta takes one body, so its values are gathered from wherever they were given.
fn components(template: &Template) -> Vec<Value> {
    let (bodies, mut components): (Vec<_>, Vec<_>) =
        template.components.iter().cloned().partition(|it| is_a(it, "body"));
    let in_order = template.parameters.iter().map(|it| typed("text", it.as_str().into()));
    let given = bodies.iter().flat_map(|body| items(body, "parameters")).cloned();
    let parameters: Vec<_> = in_order.chain(given).map(as_plain_text).collect();
    if !parameters.is_empty() {
        let place = components.iter().take_while(|it| is_a(it, "header")).count();
        components.insert(place, json!({ "type": "body", "parameters": parameters }));
    }
    components
}

/// WhatsApp reads the body's markup after it has been filled in.
fn as_plain_text(mut parameter: Value) -> Value {
    if let Some(Value::String(text)) = parameter.get_mut("text") {
        let mut value = Text::from(std::mem::take(text));
        value.is_composed = true;
        *text = markup::render(&value).into_owned();
    }
    parameter
}

fn is_a(part: &Value, kind: &str) -> bool {
    part["type"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(kind))
}

fn check(components: &[Value]) -> Result<(), TransportError> {
    let headers = components.iter().filter(|it| is_a(it, "header"));
    require(headers.count() <= 1, "a template has one header")?;
    let mut buttons = HashSet::new();
    for component in components {
        require(component["type"].is_string(), "a template's component needs a type")?;
        let parameters = items(component, "parameters");
        if is_a(component, "header") {
            check_parameters("the template's header", parameters, HEADING)?;
        } else if is_a(component, "body") {
            check_parameters("the template's body", parameters, BODY)?;
        } else if is_a(component, "button") {
            let index = Scalar::of(&component["index"]).and_then(|it| it.integer());
            let is_free = index.is_some_and(|it| (0..BUTTONS).contains(&it) && buttons.insert(it));
            require(is_free, "each of a template's buttons needs its own index, from 0 to 9")?;
            check_parameters("a template's button", parameters, usize::MAX)?;
        }
    }
    Ok(())
}

fn check_parameters(part: &str, parameters: &[Value], limit: usize) -> Result<(), TransportError> {
    for (number, parameter) in (1..).zip(parameters) {
        let rule = |holds, flaw| require(holds, &format!("parameter {number} of {part} {flaw}"));
        match parameter["type"].as_str().unwrap_or_default() {
            kind @ ("text" | "payload") => {
                let text = parameter[kind].as_str().unwrap_or_default();
                rule(!text.trim().is_empty(), "is empty")?;
                let is_flat = !text.contains(['\n', '\r', '\t']) && !text.contains("     ");
                rule(
                    is_flat || kind == "payload",
                    "has a line break, a tab or five spaces in a row",
                )?;
            }
            "image" | "video" | "document" | "audio" | "sticker" => {
                check_header(parameter, &["image", "video", "document"])?;
            }
            _ => {}
        }
    }
    let names: HashSet<_> =
        parameters.iter().filter_map(|it| it["parameter_name"].as_str()).collect();
    require(
        names.is_empty() || names.len() == parameters.len(),
        &format!("the parameters of {part} must each have a name of their own, or all have none"),
    )?;
    let filled_in = parameters.iter().filter_map(|it| it["text"].as_str()).map(length).sum();
    check_length(part, filled_in, limit)
}
