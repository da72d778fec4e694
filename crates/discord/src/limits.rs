//! What Discord can do, as data for the engine.

use std::time::Duration;

use botmesh_spi::{Capabilities, ChoiceLimits, MediaKind, MediaLimits, Rate, TextUnit};

use crate::markup;

pub(crate) const TEXT: usize = 2000;
pub(crate) const BUTTONS_IN_A_ROW: usize = 5;
const FILE_BYTES: usize = 10 * 1024 * 1024;

pub(crate) fn capabilities() -> Capabilities {
    use MediaKind::{Audio, Document, Image, Sticker, Video, Voice};

    let mut can = Capabilities::default();
    can.unit = TextUnit::Utf16;
    can.text = TEXT;
    can.styles = true;
    can.marked_up_length = Some(|text| TextUnit::Utf16.measure(&markup::write(text)));
    let kinds = [Image, Video, Audio, Voice, Document, Sticker];
    can.media = kinds.map(|kind| MediaLimits::new(kind, FILE_BYTES, TEXT)).into();
    can.buttons = vec![buttons_under(TEXT)];
    can.list = Some(select());
    can.card = Some(embed());
    can.poll = Some(ChoiceLimits::new(10, 300, 55));
    can.native = true;
    can.reaction = true;
    can.edit = true;
    can.delete = true;
    can.placeholders = true;
    // The indicator lasts ten seconds.
    can.typing = Some(Duration::from_secs(8));
    // Of a bot's 50 requests a second, this leaves a few for typing.
    can.rates.account = Some(Rate::new(Duration::from_millis(25), 5));
    // Discord publishes no rate for a channel. Its headers, which are obeyed too, have the last word.
    can.rates.direct = Some(Rate::new(Duration::from_secs(1), 5));
    can.rates.group = can.rates.direct;
    can.rates.per_thread = true;
    can
}

fn buttons_under(text: usize) -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(5 * BUTTONS_IN_A_ROW, text, 80);
    (limits.id_bytes, limits.links, limits.distinct) = (100, true, true);
    limits
}

fn select() -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(25, TEXT, 100);
    (limits.title, limits.description, limits.id_bytes, limits.distinct) = (150, 100, 100, true);
    limits
}

fn embed() -> ChoiceLimits {
    let mut limits = buttons_under(4096);
    // Escapes can double a title, which may then be 256 long.
    limits.title = 128;
    limits
}
