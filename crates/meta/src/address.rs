//! What a chat's id stands for.

use botmesh_spi::TransportError;
pub(crate) use botmesh_whatsapp_text::phone_number;

use crate::errors::invalid;

/// Marks the callback data that holds the chat id which a message was sent to.
const CALLBACK_PREFIX: &str = "botmesh:";
/// Meta's opaque group ids are twice as long. A name or a mistyped number is shorter.
const SHORTEST_GROUP_ID: usize = 24;

pub(crate) enum Address<'a> {
    /// Digits, after a `+` if they are known to start with a country code.
    Phone(String),
    /// A business-scoped user id, or its parent form.
    User(&'a str),
    Group(&'a str),
}

impl<'a> Address<'a> {
    pub(crate) fn parse(chat: &'a str) -> Result<Self, TransportError> {
        match phone_number(chat) {
            Some(number) => Ok(Self::Phone(number)),
            None if is_user_id(chat) => Ok(Self::User(chat)),
            None if is_group_id(chat) => Ok(Self::Group(chat)),
            None => Err(invalid(
                "the chat's id is not a phone number, a business-scoped user id or a group's id",
            )),
        }
    }
}

pub(crate) fn digits(number: &str) -> String {
    number.chars().filter(char::is_ascii_digit).collect()
}

pub(crate) fn is_user_id(id: &str) -> bool {
    let Some((country, rest)) = id.split_once('.') else { return false };
    let rest = rest.strip_prefix("ENT.").unwrap_or(rest);
    country.len() == 2
        && country.bytes().all(|it| it.is_ascii_uppercase())
        && (1..=128).contains(&rest.len())
        && rest.bytes().all(|it| it.is_ascii_alphanumeric())
}

/// Meta writes these in two ways: `1203…@g.us`, and Base64.
pub(crate) fn is_group_id(id: &str) -> bool {
    id.strip_suffix("@g.us").is_some_and(|name| !name.is_empty())
        || id.len() >= SHORTEST_GROUP_ID
            && id.bytes().any(|it| it.is_ascii_alphabetic())
            && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=_-".contains(&it))
}

/// Whether Meta made this `wa_id` by putting a country code before what was dialled. Those digits alone
/// may be someone's number in another country, so the two must not be linked.
pub(crate) fn is_national_form(dialled: &str, wa_id: &str) -> bool {
    wa_id.len() > dialled.len() && wa_id.ends_with(dialled)
}

/// Drops the digit that WhatsApp puts after Mexico's and Argentina's country codes.
pub(crate) fn without_mobile_digit(number: &str) -> String {
    let digits = number.trim_start_matches('+');
    match digits.split_at_checked(3) {
        Some(("521" | "549", rest)) if rest.len() == 10 => format!("+{}{rest}", &digits[..2]),
        _ => number.to_owned(),
    }
}

/// A status can beat the send's answer, which is the only other place where Meta says that a dialled
/// number and a `wa_id` are one chat. So the chat's id travels with the message.
pub(crate) fn to_callback_data(chat: &str) -> String {
    format!("{CALLBACK_PREFIX}{chat}")
}

pub(crate) fn from_callback_data(data: &str) -> Option<&str> {
    data.strip_prefix(CALLBACK_PREFIX).filter(|chat| phone_number(chat).is_some())
}
