//! A chat's id as WhatsApp's JID.

use botmesh_spi::{Refusal, TransportError};
use botmesh_whatsapp_text::phone_number;

const GROUP: &str = "@g.us";
const PHONE: &str = "@s.whatsapp.net";
const LID: &str = "@lid";

pub(crate) fn is_group(chat: &str) -> bool {
    chat.ends_with(GROUP)
}

pub(crate) fn is_lid(id: &str) -> bool {
    id.ends_with(LID)
}

/// No country code starts with a zero.
pub(crate) fn international_digits(typed: &str) -> Option<String> {
    let number = phone_number(typed)?;
    Some(number.trim_start_matches('+').to_owned()).filter(|digits| !digits.starts_with('0'))
}

pub(crate) fn jid(chat: &str) -> Result<String, TransportError> {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_digit() || it == b'-');
    if [GROUP, PHONE, LID].iter().any(|server| chat.strip_suffix(server).is_some_and(is_name)) {
        return Ok(chat.to_owned());
    }
    international_digits(chat).map(|digits| digits + PHONE).ok_or_else(|| {
        let detail = "the chat's id is not a phone number with its country code, a LID or a group";
        TransportError::permanent(Refusal::Invalid, detail)
    })
}
