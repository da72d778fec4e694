//! What Telegram can do, as data for the engine.

use std::time::Duration;

use botmesh_spi::{Capabilities, ChoiceLimits, MediaKind, MediaLimits, Rate, TextUnit};

const TEXT: usize = 4096;
const CAPTION: usize = 1024;
const MB: usize = 1024 * 1024;
/// Telegram publishes no limit on a label, but its apps cut off long ones.
const LABEL: usize = 64;

pub(crate) fn capabilities() -> Capabilities {
    let mut can = Capabilities::default();
    can.unit = TextUnit::Utf16;
    can.text = TEXT;
    can.styles = true;
    can.media = vec![
        MediaLimits::new(MediaKind::Image, 10 * MB, CAPTION),
        MediaLimits::new(MediaKind::Video, 50 * MB, CAPTION),
        MediaLimits::new(MediaKind::Audio, 50 * MB, CAPTION),
        MediaLimits::new(MediaKind::Voice, 50 * MB, CAPTION),
        MediaLimits::new(MediaKind::Document, 50 * MB, CAPTION),
        MediaLimits::new(MediaKind::Sticker, 50 * MB, 0),
    ];
    can.buttons = vec![keyboard_under(TEXT)];
    can.list = Some(keyboard_under(TEXT));
    // A card's title, a line break and its text share one caption.
    can.card = Some(keyboard_under(CAPTION - LABEL - 1));
    can.poll = Some(ChoiceLimits::new(12, 300, 100));
    can.location = true;
    can.contact = true;
    can.native = true;
    can.reaction = true;
    can.edit = true;
    can.delete = true;
    // The indicator lasts five seconds at most.
    can.typing = Some(Duration::from_secs(4));
    can.rates.account = Some(Rate::new(Duration::from_millis(34), 1));
    can.rates.direct = Some(Rate::new(Duration::from_secs(1), 3));
    // The burst and the 17 sends that a minute earns make the 20 that a group allows.
    can.rates.group = Some(Rate::new(Duration::from_millis(3400), 3));
    can
}

fn keyboard_under(text: usize) -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(100, text, LABEL);
    limits.description = LABEL;
    limits.id_bytes = 64;
    limits.links = true;
    limits
}
