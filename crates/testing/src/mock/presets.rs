//! The limits of the real channels. A test in `xtask` keeps them equal to the transports' own.

use std::time::Duration;

use botmesh_spi::{
    Capabilities, ChoiceLimits, MediaKind,
    MediaKind::{Audio, Document, Image, Sticker, Video, Voice},
    MediaLimits, Rate, TextUnit,
};

use super::MockTransport;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const MB: usize = 1_000_000;
const DAY: Duration = Duration::from_hours(24);

/// Each of these has the name and the default limits of one of botmesh's transports.
///
/// WhatsApp and Discord also count markup towards a text's length. Only a mock that is
/// [`like`](Self::like) the transport itself does that.
impl MockTransport {
    /// Telegram.
    pub fn telegram() -> Self {
        let keyboard = |text| {
            let mut it = choices(100, text, 64, 64);
            (it.description, it.links) = (64, true);
            it
        };
        let mut it = Capabilities::default();
        it.media = media(&[
            (&[Image], 10 * MIB, 1024),
            (&[Video, Audio, Voice, Document], 50 * MIB, 1024),
            (&[Sticker], 50 * MIB, 0),
        ]);
        (it.buttons, it.list) = (vec![keyboard(4096)], Some(keyboard(4096)));
        (it.card, it.poll) = (Some(keyboard(959)), Some(ChoiceLimits::new(12, 300, 100)));
        (it.styles, it.location, it.contact, it.native) = (true, true, true, true);
        (it.reaction, it.edit, it.delete) = (true, true, true);
        it.typing = Some(Duration::from_secs(4));
        (it.rates.account, it.rates.direct) = (rate(34, 1), rate(1000, 3));
        it.rates.group = rate(3400, 3);
        Self::posing_as("telegram", it)
    }

    /// WhatsApp's Cloud API.
    pub fn whatsapp() -> Self {
        let buttons = |text| {
            let mut it = choices(3, text, 20, 256);
            (it.title, it.distinct) = (60, true);
            it
        };
        let (mut link, mut list) = (ChoiceLimits::new(1, 1024, 20), choices(10, 4096, 24, 200));
        (link.taps, link.links) = (false, true);
        (list.title, list.description, list.distinct) = (20, 72, true);
        let mut it = Capabilities::default();
        it.media = whatsapp_media(5 * MIB, 500 * KIB);
        (it.buttons, it.list) = (vec![buttons(1024), link], Some(list));
        (it.card, it.choices_in_groups) = (Some(buttons(901)), false);
        (it.styles, it.location, it.contact, it.native) = (true, true, true, true);
        (it.template, it.reaction, it.read_marks) = (true, true, true);
        (it.typing, it.reply_window) = (Some(Duration::from_secs(20)), Some(DAY));
        (it.rates.account, it.rates.direct) = (rate(13, 1), rate(6000, 45));
        it.rates.group = it.rates.direct;
        Self::posing_as("whatsapp", it)
    }

    /// WhatsApp through Baileys, which has no buttons.
    pub fn baileys() -> Self {
        let mut poll = ChoiceLimits::new(12, 255, 100);
        poll.distinct = true;
        let mut it = Capabilities::default();
        (it.text, it.media, it.poll) = (65_536, whatsapp_media(16 * MIB, 512 * KIB), Some(poll));
        (it.styles, it.location, it.contact, it.read_marks) = (true, true, true, true);
        (it.reaction, it.edit, it.delete) = (true, true, true);
        it.typing = Some(Duration::from_secs(8));
        (it.rates.account, it.rates.direct) = (rate(1000, 10), rate(2000, 5));
        it.rates.group = rate(3000, 5);
        Self::posing_as("baileys", it)
    }

    /// Messenger.
    pub fn messenger() -> Self {
        let mut it = meta_messaging(2000, 25 * MB);
        (it.template, it.rates.account) = (true, rate(4, 40));
        Self::posing_as("messenger", it)
    }

    /// Instagram.
    pub fn instagram() -> Self {
        let mut it = meta_messaging(1000, 8 * MB);
        (it.unit, it.rates.account) = (TextUnit::Bytes, rate(11, 9));
        Self::posing_as("instagram", it)
    }

    /// Discord.
    pub fn discord() -> Self {
        let (mut buttons, mut list) = (choices(25, 2000, 80, 100), choices(25, 2000, 100, 100));
        (buttons.links, buttons.distinct) = (true, true);
        (list.title, list.description, list.distinct) = (150, 100, true);
        let mut card = buttons;
        (card.text, card.title) = (4096, 128);
        let mut it = Capabilities::default();
        it.media = media(&[(&[Image, Video, Audio, Voice, Document, Sticker], 10 * MIB, 2000)]);
        (it.text, it.buttons, it.list) = (2000, vec![buttons], Some(list));
        (it.card, it.poll) = (Some(card), Some(ChoiceLimits::new(10, 300, 55)));
        (it.styles, it.native, it.placeholders) = (true, true, true);
        (it.reaction, it.edit, it.delete) = (true, true, true);
        it.typing = Some(Duration::from_secs(8));
        (it.rates.account, it.rates.direct) = (rate(25, 5), rate(1000, 5));
        (it.rates.group, it.rates.per_thread) = (it.rates.direct, true);
        Self::posing_as("discord", it)
    }

    /// The web chat.
    pub fn webchat() -> Self {
        let (mut buttons, mut list) = (choices(20, 4096, 100, 256), choices(50, 4096, 100, 256));
        (buttons.links, list.description) = (true, 200);
        let mut it = Capabilities::default();
        (it.unit, it.styles) = (TextUnit::Chars, true);
        it.media = media(&[(&[Image], 10 * MIB, 4096)]);
        (it.buttons, it.list) = (vec![buttons], Some(list));
        (it.typing, it.typing_is_local) = (Some(Duration::from_secs(3)), true);
        Self::posing_as("webchat", it)
    }
}

/// What Messenger and Instagram share.
fn meta_messaging(text: usize, image_bytes: usize) -> Capabilities {
    let (mut buttons, mut quick) = (choices(3, 640, 20, 1000), choices(13, text, 20, 1000));
    (buttons.unit, buttons.links) = (Some(TextUnit::Utf16), true);
    (quick.unit, quick.title) = (Some(TextUnit::Utf16), usize::MAX);
    let mut card = buttons;
    (card.title, card.text, card.picture_by_url) = (80, 80, true);
    let mut it = Capabilities::default();
    it.media = media(&[(&[Image], image_bytes, 0), (&[Video, Audio, Voice, Document], 25 * MB, 0)]);
    (it.text, it.buttons, it.list, it.card) = (text, vec![buttons, quick], Some(quick), Some(card));
    (it.native, it.reaction, it.read_marks) = (true, true, true);
    (it.reply_window, it.agent_reply_window) = (Some(DAY), Some(7 * DAY));
    (it.typing, it.rates.recordings) = (Some(Duration::from_secs(15)), rate(110, 1));
    it
}

fn whatsapp_media(image_bytes: usize, sticker_bytes: usize) -> Vec<MediaLimits> {
    media(&[
        (&[Image], image_bytes, 1024),
        (&[Video], 16 * MIB, 1024),
        (&[Document], 100 * MIB, 1024),
        (&[Audio, Voice], 16 * MIB, 0),
        (&[Sticker], sticker_bytes, 0),
    ])
}

/// From kinds, their largest upload and their longest caption.
fn media(rows: &[(&[MediaKind], usize, usize)]) -> Vec<MediaLimits> {
    let limits = rows.iter().flat_map(|&(kinds, bytes, caption)| {
        kinds.iter().map(move |&kind| MediaLimits::new(kind, bytes, caption))
    });
    limits.collect()
}

fn choices(count: usize, text: usize, label: usize, id_bytes: usize) -> ChoiceLimits {
    let mut limits = ChoiceLimits::new(count, text, label);
    limits.id_bytes = id_bytes;
    limits
}

fn rate(interval_millis: u64, burst: u32) -> Option<Rate> {
    Some(Rate::new(Duration::from_millis(interval_millis), burst))
}
