//! What Messenger and Instagram can do, as data for the engine.

use std::time::Duration;

use botmesh_spi::{Capabilities, ChoiceLimits, MediaKind, MediaLimits, Rate, TextUnit};

use crate::platform::Platform;

/// Meta says "characters", and this is the stricter reading.
pub(crate) const CHARACTERS: TextUnit = TextUnit::Utf16;
pub(crate) const CAROUSEL_CARDS: usize = 10;
/// Likewise the stricter reading.
const MB: usize = 1_000_000;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) fn capabilities(platform: Platform) -> Capabilities {
    let mut can = Capabilities::default();
    (can.unit, can.text) = text(platform);
    let image = if platform.is_instagram() { 8 * MB } else { 25 * MB };
    can.media = vec![
        MediaLimits::new(MediaKind::Image, image, 0),
        MediaLimits::new(MediaKind::Video, 25 * MB, 0),
        MediaLimits::new(MediaKind::Audio, 25 * MB, 0),
        MediaLimits::new(MediaKind::Voice, 25 * MB, 0),
        MediaLimits::new(MediaKind::Document, 25 * MB, 0),
    ];
    let mut quick_replies = choices(13, can.text);
    // They are always open, so a list's own label is not shown.
    quick_replies.title = usize::MAX;
    can.buttons = vec![button_template(), quick_replies];
    can.list = Some(quick_replies);
    can.card = Some(card());
    can.template = !platform.is_instagram();
    can.native = true;
    can.reaction = true;
    // The indicator lasts 20 seconds.
    can.typing = Some(Duration::from_secs(15));
    can.read_marks = true;
    can.reply_window = Some(DAY);
    can.agent_reply_window = Some(7 * DAY);
    // A burst and what a second earns stay within 100 calls on Instagram, and 300 on Messenger.
    let (interval, burst) = if platform.is_instagram() { (11, 9) } else { (4, 40) };
    can.rates.account = Some(Rate::new(Duration::from_millis(interval), burst));
    can.rates.recordings = Some(Rate::new(Duration::from_millis(110), 1));
    can
}

pub(crate) fn text(platform: Platform) -> (TextUnit, usize) {
    if platform.is_instagram() { (TextUnit::Bytes, 1000) } else { (CHARACTERS, 2000) }
}

pub(crate) fn album(platform: Platform) -> usize {
    if platform.is_instagram() { 10 } else { 30 }
}

pub(crate) fn button_template() -> ChoiceLimits {
    let mut limits = choices(3, 640);
    limits.links = true;
    limits
}

pub(crate) fn card() -> ChoiceLimits {
    let mut limits = button_template();
    (limits.title, limits.text) = (80, 80);
    limits.picture_by_url = true;
    limits
}

fn choices(count: usize, text: usize) -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(count, text, 20);
    limits.unit = Some(CHARACTERS);
    limits.id_bytes = 1000;
    limits
}
