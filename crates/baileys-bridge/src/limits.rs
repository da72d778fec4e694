//! What WhatsApp can do, as data for the engine. It publishes no limits for linked devices, so these
//! are its apps'.

use std::time::Duration;

use botmesh_spi::{Capabilities, ChoiceLimits, MediaKind, MediaLimits, Rate, Rates, TextUnit};

pub(crate) const CALL_TIMEOUT: Duration = Duration::from_secs(60);
pub(crate) const FILE_TIMEOUT: Duration = Duration::from_secs(600);

const CAPTION: usize = 1024;
const MB: usize = 1024 * 1024;

pub(crate) fn largest_file(kind: MediaKind) -> usize {
    match kind {
        MediaKind::Sticker => MB / 2,
        MediaKind::Document => 100 * MB,
        _ => 16 * MB,
    }
}

pub(crate) fn gentle_rates() -> Rates {
    let mut rates = Rates::default();
    rates.account = Some(Rate::new(Duration::from_secs(1), 10));
    rates.direct = Some(Rate::new(Duration::from_secs(2), 5));
    rates.group = Some(Rate::new(Duration::from_secs(3), 5));
    rates
}

/// WhatsApp drops a linked device's buttons and lists without an error, so none are declared.
pub(crate) fn capabilities(rates: Rates) -> Capabilities {
    use MediaKind::{Audio, Document, Image, Sticker, Video, Voice};

    let mut poll = ChoiceLimits::new(12, 255, 100);
    // A vote names its options by their hashes.
    poll.distinct = true;

    let mut can = Capabilities::default();
    can.text = 65_536;
    can.styles = true;
    can.marked_up_length =
        Some(|text| TextUnit::Utf16.measure(&botmesh_whatsapp_text::render(text)));
    can.media = [
        (Image, CAPTION),
        (Video, CAPTION),
        (Document, CAPTION),
        (Audio, 0),
        (Voice, 0),
        (Sticker, 0),
    ]
    .map(|(kind, caption)| MediaLimits::new(kind, largest_file(kind), caption))
    .into();
    can.poll = Some(poll);
    can.location = true;
    can.contact = true;
    can.reaction = true;
    can.edit = true;
    can.delete = true;
    // The indicator lasts about ten seconds.
    can.typing = Some(Duration::from_secs(8));
    can.read_marks = true;
    can.rates = rates;
    can
}
