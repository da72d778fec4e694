//! Template messages.
//!
//! A send carries only parameters. So the fake holds those to the limit of the part that they
//! fill, and never sees a footer or a button label.

use serde_json::Value;

use super::media::CheckMedia;
use crate::{
    GraphError,
    check::{distinct, one_of, optional_list, require, string, units},
    error::Checked,
};

pub(super) fn check(template: &Value, check_media: CheckMedia<'_>) -> Checked {
    string(template, "name")?;
    string(&template["language"], "code")?;
    let components = optional_list(template, "components")?;
    for component in components {
        let parameters = optional_list(component, "parameters")?;
        parameters.iter().try_for_each(|parameter| check_parameter(parameter, check_media))?;
        match one_of(component, "type", &["header", "body", "button"])? {
            "header" => check_length(parameters, 60)?,
            "body" => check_length(parameters, 1024)?,
            _ => check_button(component, parameters)?,
        }
    }
    let (buttons, texts): (Vec<_>, Vec<_>) =
        components.iter().partition(|component| component["type"] == "button");
    distinct(buttons, "index").and(distinct(texts, "type"))
}

fn check_parameter(parameter: &Value, check_media: CheckMedia<'_>) -> Checked {
    match string(parameter, "type")? {
        "text" => {
            let text = string(parameter, "text")?;
            let is_flat = !text.contains(['\n', '\t']) && !text.contains("     ");
            require(is_flat, "A parameter may hold no newline, tab or run of 5 spaces")
        }
        "payload" => string(parameter, "payload").map(drop),
        media @ ("image" | "video" | "document") => check_media(media, &parameter[media]),
        other => require(!parameter[other].is_null(), &format!("Param {other} is required")),
    }
}

fn check_length(parameters: &[Value], most: usize) -> Checked {
    let texts = parameters.iter().filter_map(|parameter| parameter["text"].as_str());
    if texts.map(units).sum::<usize>() > most {
        return Err(GraphError::violation(
            132005,
            format!("The filled text is longer than {most}"),
        ));
    }
    Ok(())
}

fn check_button(button: &Value, parameters: &[Value]) -> Checked {
    let index = button["index"].as_u64().or_else(|| button["index"].as_str()?.parse().ok());
    require(index.is_some_and(|index| index < 10), "Param index must be from 0 to 9")?;
    if string(button, "sub_type")? == "quick_reply" {
        for parameter in parameters {
            one_of(parameter, "type", &["payload"])?;
        }
    }
    Ok(())
}
