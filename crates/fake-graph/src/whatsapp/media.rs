//! Uploading media, looking it up and referring to it.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    Account, Call, GraphError,
    check::{either, one_of, require, string, url},
    error::Checked,
    files::{File, KB, MB},
    state::State,
};

/// Checks an `{id}` or a `{link}` that stands for media of some message type.
pub(super) type CheckMedia<'a> = &'a dyn Fn(&str, &Value) -> Checked;

pub(super) fn upload(state: &mut State, account: &Account, call: &mut Call) -> Checked<Value> {
    one_of(&call.body, "messaging_product", &["whatsapp"])?;
    let declared = string(&call.body, "type")?;
    let upload = call.upload.as_ref().filter(|upload| upload.field == "file");
    let file = File::from(upload.ok_or_else(|| GraphError::invalid("Param file is required"))?);
    let agree = declared.split(';').next() == Some(file.essence());
    require(agree, "The file part must have the MIME type that param type names")?;
    message_type(&file)?;

    let id = state.next_id();
    state.files.store(&account.id, &id, file);
    call.media_id = Some(id.clone());
    Ok(json!({ "id": id }))
}

pub(super) fn look_up(state: &mut State, account: &Account, id: &str) -> Checked<Value> {
    let file =
        state.files.get(&account.id, id).cloned().ok_or_else(|| GraphError::unknown_id(id))?;
    let size = file.bytes.len();
    Ok(json!({
        "messaging_product": "whatsapp",
        "id": id,
        "url": state.files.fresh_media_url(id),
        "mime_type": file.mime,
        "sha256": hex::encode(Sha256::digest(&file.bytes)),
        "file_size": if state.files.size_as_string { json!(size.to_string()) } else { json!(size) },
    }))
}

pub(super) fn check_reference(
    state: &State,
    account: &Account,
    kind: &str,
    media: &Value,
) -> Checked {
    let file = if either(media, &["id", "link"])? == "id" {
        let stored = state.files.get(&account.id, string(media, "id")?);
        Some(stored.ok_or_else(|| GraphError::violation(131009, "This number has no such media"))?)
    } else {
        state.files.linked(url(media, "link")?)
    };
    let Some(file) = file else { return Ok(()) };
    // Whatever can be uploaded can also go as a document.
    if message_type(file)? != kind && kind != "document" {
        return Err(bad_media(format!("{file:?} cannot be sent as {kind}")));
    }
    if media["voice"] == true && file.essence() != "audio/ogg" {
        return Err(bad_media("A voice note must be Ogg Opus".into()));
    }
    Ok(())
}

/// The message type that carries this file, if its MIME type and size are allowed.
fn message_type(file: &File) -> Checked<&'static str> {
    let (kind, most) = match file.essence() {
        "image/jpeg" | "image/png" => ("image", 5 * MB),
        "video/mp4" | "video/3gpp" => ("video", 16 * MB),
        "audio/aac" | "audio/amr" | "audio/mpeg" | "audio/mp4" | "audio/ogg" => ("audio", 16 * MB),
        "image/webp" if is_animated(&file.bytes) => ("sticker", 500 * KB),
        "image/webp" => ("sticker", 100 * KB),
        "application/pdf"
        | "text/plain"
        | "application/msword"
        | "application/vnd.ms-excel"
        | "application/vnd.ms-powerpoint"
        | "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
        | "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
        | "application/vnd.openxmlformats-officedocument.presentationml.presentation" => {
            ("document", 100 * MB)
        }
        other => return Err(bad_media(format!("Unsupported MIME type {other:?}"))),
    };
    if !(1..=most).contains(&file.bytes.len()) {
        return Err(bad_media(format!("{file:?} must have from 1 to {most} bytes")));
    }
    Ok(kind)
}

/// Reads the animation flag of an extended WebP header.
fn is_animated(webp: &[u8]) -> bool {
    webp.get(12..16) == Some(b"VP8X") && webp.get(20).is_some_and(|flags| flags & 2 != 0)
}

fn bad_media(why: String) -> GraphError {
    GraphError::violation(131053, why)
}
