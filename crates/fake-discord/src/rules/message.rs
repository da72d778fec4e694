//! The limits of a message: text, embeds, poll and files.

use serde_json::Value;

use super::{COMPONENTS_V2, Field, LARGEST_FILE, components, flags, mentions};
use crate::{
    Upload,
    error::{Outcome, Refusal},
    events::objects::list,
};

const MOST_FILES: usize = 10;
const LONGEST_POLL_HOURS: u64 = 32 * 24;

/// Checks a request to write a message that so far has `old_flags`.
pub(crate) fn check(body: &Field, files: &[Upload], old_flags: u64) -> Outcome {
    body.object()?;
    let content = body.get("content").text(0..=2000)?;
    check_embeds(&body.get("embeds"))?;
    check_poll(&body.get("poll"))?;
    check_files(body, files)?;
    mentions::check(&body.get("allowed_mentions"))?;
    if (flags(body.value) | old_flags) & COMPONENTS_V2 == 0 {
        return components::check_classic(&body.get("components"));
    }
    let has_classic_parts =
        content > 0 || !list(&body.value["embeds"]).is_empty() || body.get("poll").is_present();
    let message = "Content, embeds and polls cannot be used with IS_COMPONENTS_V2";
    body.ensure(
        !has_classic_parts,
        "MESSAGE_CANNOT_USE_LEGACY_FIELDS_WITH_COMPONENTS_V2",
        message,
    )?;
    components::check_v2(&body.get("components"))
}

/// Checks the message that a request would leave.
pub(crate) fn check_not_empty(message: &Value) -> Outcome {
    let lists = ["embeds", "components", "attachments", "sticker_items"];
    let shows_something = message["content"].as_str().is_some_and(|text| !text.trim().is_empty())
        || message["poll"].is_object()
        || lists.iter().any(|field| !list(&message[field]).is_empty());
    if shows_something { Ok(()) } else { Err(Refusal::violation(400, 50006)) }
}

fn check_embeds(embeds: &Field) -> Outcome {
    let mut total = 0;
    for embed in embeds.objects(0..=10)? {
        total += embed.get("title").text(0..=256)?;
        total += embed.get("description").text(0..=4096)?;
        total += embed.get("footer").get("text").text(0..=2048)?;
        total += embed.get("author").get("name").text(0..=256)?;
        for field in embed.get("fields").objects(0..=25)? {
            for (key, longest) in [("name", 256), ("value", 1024)] {
                field.get(key).require()?;
                total += field.get(key).text(0..=longest)?;
            }
        }
    }
    let message = "Embed size exceeds maximum size of 6000";
    embeds.ensure(total <= 6000, "MAX_EMBED_SIZE_EXCEEDED", message)
}

fn check_poll(poll: &Field) -> Outcome {
    if !poll.is_present() {
        return Ok(());
    }
    poll.get("question").get("text").text(1..=300)?;
    for answer in poll.get("answers").objects(1..=10)? {
        answer.get("poll_media").get("text").text(1..=55)?;
    }
    poll.get("duration").number(1..=LONGEST_POLL_HOURS).map(drop)
}

fn check_files(body: &Field, files: &[Upload]) -> Outcome {
    if files.iter().any(|file| file.bytes.len() > LARGEST_FILE) {
        return Err(Refusal::violation(413, 40005));
    }
    let attachments = body.get("attachments");
    attachments.objects(0..=MOST_FILES)?;
    let message = "Must be 10 or fewer in length.";
    attachments.ensure(files.len() <= MOST_FILES, "BASE_TYPE_MAX_LENGTH", message)
}
