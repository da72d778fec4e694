//! Pairing, for a person at the terminal.

use std::io::{Write as _, stderr};

use botmesh_spi::Connection;
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

const MENU: &str = "On the phone, open WhatsApp > Linked devices > Link a device";

pub(crate) fn show(state: &Connection) {
    if let Some(instructions) = instructions(state) {
        let _ = writeln!(stderr(), "{instructions}");
    }
}

fn instructions(state: &Connection) -> Option<String> {
    match state {
        Connection::QrCode(text) => {
            let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
            let drawing = code.render::<Dense1x2>().build();
            // Black on white, whatever the terminal's own colours are.
            let lines = drawing.lines().map(|line| format!("\x1b[30;107m{line}\x1b[0m\n"));
            Some(format!("{}{MENU}, and scan this.", lines.collect::<String>()))
        }
        Connection::PairingCode(code) => {
            Some(format!("{MENU}, choose to link with a phone number, and type {code}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qr_code_of_whatsapps_length_fits_eighty_columns() {
        let shown = instructions(&Connection::QrCode("2@aB+/,".repeat(40))).unwrap();
        let line = shown.lines().nth(5).unwrap();
        assert!(line.contains('█') && line.chars().filter(|it| " █▀▄".contains(*it)).count() <= 80);
    }
}
