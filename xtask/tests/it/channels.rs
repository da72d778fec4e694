//! The manual's table of channels says what the transports declare. No transport is started here.

use botmesh_baileys_bridge::Baileys;
use botmesh_discord::Discord;
use botmesh_messenger::{Instagram, Messenger};
use botmesh_meta::{App, WhatsApp};
use botmesh_spi::{Capabilities, ChoiceLimits, MediaKind, TextUnit, Transport};
use botmesh_telegram::Telegram;
use botmesh_webchat::WebChat;

fn declared_by(column: &str) -> Capabilities {
    let app = App::new("secret", "verify").unwrap();
    match column {
        "[Telegram](telegram.md)" => Telegram::new("1:token").capabilities(),
        "[WhatsApp](whatsapp.md)" => WhatsApp::new(app, "1", "token").unwrap().capabilities(),
        "[Baileys](baileys.md)" => Baileys::new("shop").capabilities(),
        "[Messenger](messenger.md)" => Messenger::new(app, "1", "token").unwrap().capabilities(),
        "[Instagram](instagram.md)" => Instagram::new(app, "1", "token").unwrap().capabilities(),
        "[Discord](discord.md)" => Discord::new("token").capabilities(),
        "[Web chat](webchat.md)" => WebChat::new().capabilities(),
        _ => panic!("no transport is known for the column {column}"),
    }
}

/// What a cell should say, without the commas in its number.
fn expected(row: &str, can: &Capabilities) -> String {
    use MediaKind::{Audio, Document, Image, Sticker, Video};

    let sends = |kind| can.media.iter().any(|it| it.kind == kind);
    let yes = |all: &[bool]| {
        assert!(all.iter().all(|it| *it == all[0]), "{row} no longer go together");
        if all[0] { "Yes" } else { "" }.to_owned()
    };
    let most = |forms: &[ChoiceLimits]| {
        forms.iter().map(|it| it.count).max().map(|it| it.to_string()).unwrap_or_default()
    };
    match row {
        "Longest text" if can.unit == TextUnit::Bytes => format!("{} bytes", can.text),
        "Longest text" => can.text.to_string(),
        "Styles" => yes(&[can.styles]),
        "Images" => yes(&[sends(Image)]),
        "Video, audio, documents" => yes(&[Video, Audio, Document].map(sends)),
        "Stickers" => yes(&[sends(Sticker)]),
        "Buttons" => most(&can.buttons),
        "Rows in a list" => most(can.list.as_slice()),
        "Options in a poll" => most(can.poll.as_slice()),
        "Cards" => yes(&[can.card.is_some()]),
        "Places, contacts" => yes(&[can.location, can.contact]),
        "Templates" => yes(&[can.template]),
        "Native payloads" => yes(&[can.native]),
        "Reactions" => yes(&[can.reaction]),
        "Edits, deletes" => yes(&[can.edit, can.delete]),
        "Typing" => yes(&[can.typing.is_some()]),
        "Read marks" => yes(&[can.read_marks]),
        "Reply window" => {
            can.reply_window.map(|it| format!("{} h", it.as_secs() / 3600)).unwrap_or_default()
        }
        _ => panic!("no capability is known for the row {row}"),
    }
}

#[test]
fn each_cell_is_what_its_transport_declares() {
    let lines = include_str!("../../../docs/channels.md").lines();
    let rows = lines.filter_map(|line| line.strip_prefix("| ")?.strip_suffix('|'));
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').map(str::trim).collect()).collect();
    let (columns, rows) = rows.split_first().expect("the page has a table");
    assert!(columns.len() > 1 && !rows.is_empty());
    for (place, column) in columns.iter().enumerate().skip(1) {
        let can = declared_by(column);
        for row in rows {
            assert_eq!(row[place].replace(',', ""), expected(row[0], &can), "{}, {column}", row[0]);
        }
    }
}
