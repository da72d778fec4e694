//! Buttons and lists as inline keyboards.

use botmesh_spi::{Button, ButtonAction, ListRow, TransportError};
use teloxide_core::types::{InlineKeyboardButton, InlineKeyboardMarkup};

use super::invalid;

/// A row shares its width equally, and a phone shows about this many characters across it.
const ROW_WIDTH: usize = 30;
const ROW_BUTTONS: usize = 3;

/// A few short buttons sit side by side. Otherwise each has a row, so that no label is cut off.
pub(super) fn of_buttons(
    buttons: &[Button],
) -> Result<Option<InlineKeyboardMarkup>, TransportError> {
    let keys = buttons.iter().map(key).collect::<Result<Vec<_>, _>>()?;
    let Some(widest) = keys.iter().map(|key| key.text.chars().count()).max() else {
        return Ok(None);
    };
    Ok(Some(if keys.len() <= ROW_BUTTONS && keys.len() * widest <= ROW_WIDTH {
        InlineKeyboardMarkup::new([keys])
    } else {
        InlineKeyboardMarkup::new(keys.into_iter().map(|key| [key]))
    }))
}

pub(super) fn of_list(rows: &[ListRow]) -> InlineKeyboardMarkup {
    InlineKeyboardMarkup::new(rows.iter().map(|row| {
        let label = match row.description.as_str() {
            "" => row.label.clone(),
            description => format!("{} · {description}", row.label),
        };
        [InlineKeyboardButton::callback(label, &row.id)]
    }))
}

fn key(button: &Button) -> Result<InlineKeyboardButton, TransportError> {
    match &button.action {
        ButtonAction::Tap(id) => Ok(InlineKeyboardButton::callback(&button.label, id)),
        ButtonAction::Link(url) => {
            let url = url.parse().map_err(|_| invalid("a button's link is not a URL"))?;
            Ok(InlineKeyboardButton::url(&button.label, url))
        }
        _ => Err(invalid("Telegram has no such kind of button")),
    }
}
