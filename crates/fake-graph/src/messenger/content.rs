//! The `message` of a send.

use serde_json::Value;

use super::{media, template};
use crate::{
    Account, Product, Upload,
    check::{either, has, list, one_of, only_keys, optional_text, require, string, text},
    error::Checked,
    files::File,
    state::State,
};

/// Returns the file, if the message is a single one.
pub(super) fn check(
    state: &State,
    account: &Account,
    message: &Value,
    upload: Option<&Upload>,
) -> Checked<Option<File>> {
    if account.product == Product::Messenger && has(message, "template") {
        only_keys(message, &["template", "metadata"])?;
        string(&message["template"], "name")?;
        return string(&message["template"]["language"], "code").map(|_| None);
    }
    only_keys(message, &["text", "attachment", "attachments", "quick_replies", "metadata"])?;
    optional_text(message, "metadata", 1000)?;
    if has(message, "quick_replies") {
        list(message, "quick_replies", 1..=13)?.iter().try_for_each(quick_reply)?;
    }

    let is_instagram = account.product == Product::Instagram;
    let attachment = &message["attachment"];
    match (either(message, &["text", "attachment", "attachments"])?, attachment["type"].as_str()) {
        ("text", _) if is_instagram => {
            let fits = string(message, "text")?.len() <= 1000;
            require(fits, "Param text must be at most 1000 bytes")?;
        }
        ("text", _) => text(message, "text", 2000).map(drop)?,
        ("attachments", _) => {
            for image in list(message, "attachments", 1..=if is_instagram { 10 } else { 30 })? {
                one_of(image, "type", &["image"])?;
                media::check(state, account, image, None)?;
            }
        }
        (_, Some("template")) => template::check(account.product, &attachment["payload"])?,
        (_, Some("like_heart")) if is_instagram => {}
        (_, Some("MEDIA_SHARE")) if is_instagram => {
            string(&attachment["payload"], "id").map(drop)?
        }
        _ => return media::check(state, account, attachment, upload).map(Some),
    }
    require(upload.is_none(), "Only a single media attachment takes a file").map(|()| None)
}

fn quick_reply(reply: &Value) -> Checked {
    if one_of(reply, "content_type", &["text", "user_phone_number", "user_email"])? == "text" {
        // Instagram would cut the title, which is no better than refusing it.
        text(reply, "title", 20)?;
        text(reply, "payload", 1000)?;
    }
    Ok(())
}
