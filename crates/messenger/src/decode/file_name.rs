//! A file's name and media type, which Meta gives only in its URL.

use botmesh_spi::MediaKind;
use percent_encoding::percent_decode_str;

/// The end of the URL's path, if that has an extension. Instagram's links usually have none.
pub(super) fn in_url(url: &str) -> Option<String> {
    let (_, host_and_path) = url.split(['?', '#']).next()?.split_once("://")?;
    let (_, last) = host_and_path.rsplit_once('/')?;
    let name = percent_decode_str(last).decode_utf8_lossy();
    let (_, extension) = name.rsplit_once('.')?;
    (!extension.is_empty()).then(|| name.into_owned())
}

/// What the extension says, unless Meta's own word for the file contradicts it.
pub(super) fn mime(name: &str, kind: MediaKind) -> Option<String> {
    let family = match kind {
        MediaKind::Image | MediaKind::Sticker => "image/",
        MediaKind::Audio => "audio/",
        MediaKind::Video => "video/",
        _ => "",
    };
    let mime = match mime_guess::from_path(name).first_raw()? {
        // Voice clips are named `.mp4`.
        "video/mp4" if kind == MediaKind::Audio => "audio/mp4",
        mime => mime,
    };
    mime.starts_with(family).then(|| mime.to_owned())
}
