//! Telegram's limits on what a call may carry.

use serde_json::Value;

use crate::{
    Call,
    call::items,
    fault::{Refusal, require},
};

const MIB: usize = 1024 * 1024;
pub(crate) const DOWNLOAD_BYTES: usize = 20 * MIB;

/// Telegram does not say what a "character" is, so the fake takes the stricter reading.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

pub(crate) fn text(call: &Call) -> Result<(), Refusal> {
    require(!call.text().trim().is_empty(), "message text is empty")?;
    require(length(call.text()) <= 4096, "message is too long")?;
    entities(call.text(), &call.params["entities"])
}

pub(crate) fn caption(call: &Call) -> Result<(), Refusal> {
    require(length(call.text()) <= 1024, "message caption is too long")?;
    entities(call.text(), &call.params["caption_entities"])
}

fn entities(text: &str, entities: &Value) -> Result<(), Refusal> {
    let mut boundaries = vec![0];
    boundaries.extend(text.chars().scan(0, |units, character| {
        *units += character.len_utf16() as u64;
        Some(*units)
    }));
    for entity in items(entities) {
        let (Some(start), Some(length)) = (entity["offset"].as_u64(), entity["length"].as_u64())
        else {
            return Err(Refusal::bad_request("can't parse MessageEntity"));
        };
        let fits = [start, start + length].iter().all(|at| boundaries.binary_search(at).is_ok());
        require(fits, "entity begins or ends outside the text or inside a UTF-16 symbol")?;
    }
    Ok(())
}

pub(crate) fn keyboard(call: &Call) -> Result<(), Refusal> {
    require(call.keys().count() <= 100, "reply markup is too long")?;
    call.keys()
        .filter_map(|key| key["callback_data"].as_str())
        .try_for_each(|data| require((1..=64).contains(&data.len()), "BUTTON_DATA_INVALID"))
}

pub(crate) fn poll(call: &Call) -> Result<(), Refusal> {
    let fits = |text: &Value, most| (1..=most).contains(&length(text.as_str().unwrap_or_default()));
    let options = items(&call.params["options"]);
    require(fits(&call.params["question"], 300), "poll question length must not exceed 300")?;
    require((1..=12).contains(&options.len()), "poll must have from 1 to 12 options")?;
    let options_fit = options.iter().all(|option| fits(&option["text"], 100));
    require(options_fit, "poll options length must not exceed 100")
}

pub(crate) fn upload(field: &str, bytes: usize) -> Result<(), Refusal> {
    if bytes > 50 * MIB {
        return Err(Refusal::new(413, "Request Entity Too Large"));
    }
    require(bytes > 0, "file must be non-empty")?;
    require(field != "photo" || bytes <= 10 * MIB, "file is too big for a photo")
}

pub(crate) fn commands(call: &Call) -> Result<(), Refusal> {
    let commands = items(&call.params["commands"]);
    require(commands.len() <= 100, "BOT_COMMANDS_TOO_MUCH")?;
    for command in commands {
        let name = command["command"].as_str().unwrap_or_default();
        let allowed = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        require(allowed && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
        let description = command["description"].as_str().unwrap_or_default().chars().count();
        require((1..=256).contains(&description), "BOT_COMMAND_DESCRIPTION_INVALID")?;
    }
    Ok(())
}

pub(crate) fn webhook_secret(secret: &str) -> Result<(), Refusal> {
    let allowed = secret.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    require(allowed && secret.len() <= 256, "secret token contains unallowed characters")
}
