//! Media attachments, by URL, by id or as `filedata`.

use bytes::Bytes;
use serde_json::{Value, json};

use crate::{
    Account, Call, GraphError, Product, Upload,
    check::{either, has, one_of, only_keys, require, string, url},
    error::Checked,
    files::{File, MB},
    state::State,
};

pub(super) fn upload(state: &mut State, account: &Account, call: &mut Call) -> Checked<Value> {
    let file = check(state, account, &call.body["message"]["attachment"], call.upload.as_ref())?;
    Ok(json!({ "attachment_id": keep(state, account, call, file) }))
}

pub(super) fn keep(state: &mut State, account: &Account, call: &mut Call, file: File) -> String {
    let id = state.next_id();
    state.files.store(&account.id, &id, file);
    call.media_id = Some(id.clone());
    id
}

/// Returns the file that the attachment stands for.
pub(super) fn check(
    state: &State,
    account: &Account,
    attachment: &Value,
    upload: Option<&Upload>,
) -> Checked<File> {
    let kind = one_of(attachment, "type", &["image", "audio", "video", "file"])?;
    let payload = &attachment["payload"];
    let file = if let Some(upload) = upload {
        require(upload.field == "filedata", "The file part must be named filedata")?;
        only_keys(payload, &["is_reusable"])?;
        File::from(upload)
    } else if either(payload, &["url", "attachment_id"])? == "url" {
        let link = url(payload, "url").map_err(|error| error.subcode(2018008))?;
        state.files.linked(link).cloned().unwrap_or_else(|| stand_in(kind))
    } else {
        let stored = state.files.get(&account.id, string(payload, "attachment_id")?).cloned();
        stored.ok_or_else(|| GraphError::invalid("No such attachment").subcode(2018074))?
    };

    if !suits(account.product, kind, file.essence()) {
        let why = format!("{file:?} cannot be sent as {kind}");
        return Err(GraphError::invalid(why).subcode(2018047));
    }
    let has_low_limit = account.product == Product::Instagram || has(payload, "url");
    let most = if kind == "image" && has_low_limit { 8 * MB } else { 25 * MB };
    if file.bytes.len() > most {
        let why = format!("{file:?} is larger than {most} bytes");
        return Err(GraphError::invalid(why).subcode(2018109));
    }
    Ok(file)
}

/// What a link to another server is taken to hold.
fn stand_in(kind: &str) -> File {
    let mime = match kind {
        "image" => "image/png",
        "audio" => "audio/aac",
        "video" => "video/mp4",
        _ => "application/pdf",
    };
    File { mime: mime.into(), bytes: Bytes::new() }
}

fn suits(product: Product, kind: &str, mime: &str) -> bool {
    let (family, format) = mime.split_once('/').unwrap_or_default();
    match (product, kind) {
        (Product::Instagram, "file") => mime == "application/pdf",
        (_, "file") => true,
        _ if family != kind => false,
        (Product::Instagram, "image") => matches!(format, "png" | "jpeg"),
        (Product::Instagram, "audio") => {
            matches!(format, "aac" | "mp4" | "m4a" | "x-m4a" | "wav" | "x-wav")
        }
        (Product::Instagram, _) => {
            matches!(format, "mp4" | "ogg" | "avi" | "x-msvideo" | "quicktime" | "webm")
        }
        _ => true,
    }
}
