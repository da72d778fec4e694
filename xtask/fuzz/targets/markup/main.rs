//! Each channel's markup writer. The input is a byte of settings, then the text.

#![no_main]

mod discord;
mod telegram;
mod whatsapp;
mod wire;

use botmesh_fuzz::styled;
use botmesh_internal::split::is_blank;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [flags, source @ ..] = input else { return };
    let mut text = styled::read(&String::from_utf8_lossy(source), flags & 1 == 0);
    // As a translation is.
    text.is_composed |= flags & 8 != 0;
    // The engine sends no such text.
    if is_blank(&text.plain) {
        return;
    }
    match flags >> 1 & 3 {
        0 => telegram::check(&text),
        1 => whatsapp::check(&text),
        _ => discord::check(&text),
    }
});
