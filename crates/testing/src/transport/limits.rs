//! Text and files on their way out, up to exactly the declared limits.

use botmesh_spi::{MediaLimits, Source};

use super::{
    Platform,
    filler::{self, AWKWARD, LETTERS},
    rig::Rig,
};

/// A larger limit is tried at this size.
const LARGEST_FILE: usize = 32 << 20;

/// The user gets the very characters that the bot wrote.
pub async fn sends_awkward_text_unchanged(platform: impl Platform) {
    let (mut rig, user) = Rig::in_chat(platform).await;
    for (what, text) in AWKWARD {
        rig.expect_shown(&user, what, text).await;
    }
    rig.stop().await;
}

/// The longest text arrives whole, in narrow and in wide characters.
pub async fn sends_text_at_its_limit(platform: impl Platform) {
    let (mut rig, user) = Rig::in_chat(platform).await;
    let limit = format!("at `text` = {} {:?}", rig.can.text, rig.can.unit);
    for letter in LETTERS {
        let text = filler::text(letter, rig.can.text, &rig.can);
        rig.expect_shown(&user, &format!("a text of {letter:?} {limit}"), &text.plain).await;
    }
    let what = format!("a text of markup characters {limit} (escapes go in `marked_up_length`)");
    rig.expect_accepted(&user, &what, filler::markup(rig.can.text, &rig.can)).await;
    rig.stop().await;
}

/// The longest text is accepted with every style in it.
pub async fn sends_styled_text_at_its_limit(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let can = &rig.can;
    for letter in LETTERS.into_iter().filter(|_| can.styles) {
        let what = format!(
            "a styled text of {letter:?} at `text` = {} (markup goes in `marked_up_length`)",
            can.text
        );
        rig.expect_accepted(&user, &what, filler::styled(letter, can.text, can)).await;
    }
    rig.stop().await;
}

/// Each kind of file is accepted with its longest caption.
pub async fn sends_captions_at_their_limits(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let (can, samples) = (&rig.can, rig.platform.samples());
    for &MediaLimits { kind, caption, .. } in can.media.iter().filter(|it| it.caption > 0) {
        for letter in LETTERS {
            let what = format!("{kind:?} with a caption of {letter:?} at `caption` = {caption}");
            let styled = can.styles.then(|| filler::styled(letter, caption, can));
            for text in [filler::text(letter, caption, can)].into_iter().chain(styled) {
                rig.expect_accepted(&user, &what, samples.file(kind).caption(text)).await;
            }
        }
    }
    rig.stop().await;
}

/// Each kind of file is accepted at its largest, or at 32 MiB if that is less.
pub async fn sends_files_at_their_limits(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let samples = rig.platform.samples();
    for &MediaLimits { kind, bytes, .. } in &rig.can.media {
        let (mut file, size) = (samples.file(kind), bytes.min(LARGEST_FILE));
        if let Source::Bytes(sample) = &file.source {
            let mut padded = vec![0; size];
            let start = padded.get_mut(..sample.0.len()).unwrap_or_else(|| {
                panic!("the {kind:?} sample is over {size} bytes: see `Platform::samples`")
            });
            start.copy_from_slice(&sample.0);
            file.source = Source::bytes(padded);
        }
        rig.expect_accepted(&user, &format!("a file of kind {kind:?} and {size} bytes"), file)
            .await;
    }
    rig.stop().await;
}
