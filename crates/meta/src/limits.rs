//! What WhatsApp can do, as data for the engine.

use std::time::Duration;

use botmesh_spi::{
    Capabilities, ChoiceLimits, MediaKind, MediaLimits, Rate, Refusal, TextUnit, TransportError,
};

use crate::{errors::refused, markup};

const TEXT: usize = 4096;
/// A caption, or the body of a template or of any interactive message but a list.
pub(crate) const BODY: usize = 1024;
/// A header or a footer.
pub(crate) const HEADING: usize = 60;
pub(crate) const LABEL: usize = 20;
pub(crate) const BUTTONS: usize = 3;
pub(crate) const BUTTON_ID: usize = 256;

const KB: usize = 1024;
const MB: usize = 1024 * KB;
pub(crate) const STILL_STICKER: usize = 100 * KB;

/// Meta says "characters". This count is safe whichever it means.
pub(crate) fn length(text: &str) -> usize {
    TextUnit::Utf16.measure(text)
}

pub(crate) fn check_length(what: &str, length: usize, limit: usize) -> Result<(), TransportError> {
    if length <= limit {
        return Ok(());
    }
    Err(refused(Refusal::TooLarge, format!("{what} has {length} characters, and {limit} fit")))
}

pub(crate) fn largest_file(kind: MediaKind) -> usize {
    match kind {
        MediaKind::Image => 5 * MB,
        MediaKind::Sticker => 500 * KB,
        MediaKind::Document => 100 * MB,
        _ => 16 * MB,
    }
}

pub(crate) fn capabilities(messages_per_second: u32) -> Capabilities {
    use MediaKind::{Audio, Document, Image, Sticker, Video, Voice};

    let mut can = Capabilities::default();
    can.unit = TextUnit::Utf16;
    can.text = TEXT;
    can.styles = true;
    can.marked_up_length = Some(|text| length(&markup::render(text)));
    can.media =
        [(Image, BODY), (Video, BODY), (Document, BODY), (Audio, 0), (Voice, 0), (Sticker, 0)]
            .map(|(kind, caption)| MediaLimits::new(kind, largest_file(kind), caption))
            .into();
    can.buttons = vec![reply_buttons_under(BODY), link_button()];
    can.list = Some(list());
    // A card's title, which escapes can double, its two asterisks, a line break and its text share one body.
    can.card = Some(reply_buttons_under(BODY - 2 * HEADING - 3));
    can.choices_in_groups = false;
    can.location = true;
    can.contact = true;
    can.template = true;
    can.native = true;
    can.reaction = true;
    // The indicator lasts 25 seconds.
    can.typing = Some(Duration::from_secs(20));
    can.read_marks = true;
    can.reply_window = Some(Duration::from_secs(24 * 3600));
    // The engine's clock counts whole milliseconds.
    let interval = Duration::from_millis(1000_u32.div_ceil(messages_per_second).into());
    can.rates.account = Some(Rate::new(interval, 1));
    can.rates.direct = Some(Rate::new(Duration::from_secs(6), 45));
    can.rates.group = can.rates.direct;
    can
}

fn reply_buttons_under(text: usize) -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(BUTTONS, text, LABEL);
    limits.title = HEADING;
    limits.id_bytes = BUTTON_ID;
    limits.distinct = true;
    limits
}

fn link_button() -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(1, BODY, LABEL);
    limits.taps = false;
    limits.links = true;
    limits
}

fn list() -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(10, TEXT, 24);
    limits.title = LABEL;
    limits.description = 72;
    limits.id_bytes = 200;
    limits.distinct = true;
    limits
}
