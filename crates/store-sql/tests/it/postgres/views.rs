use botmesh_spi::store::{Batch, Body, Key, Kind, Record, Store as _};

use super::{session, sql, start};
use crate::{file, format::leave_unfinished_work};

#[tokio::test]
async fn the_views_say_what_those_of_sqlite_say() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    leave_unfinished_work(&path).await;
    let sqlite = &mut file::connect(&path).await;

    let (store, server) = start(&[]).await;
    let mut batch = Batch::default();
    for kind in [Kind::Chat, Kind::Inbox, Kind::Message, Kind::Receipt, Kind::Turn] {
        let rows = sqlx::query_as::<_, (String, u64, String, String)>(
            "SELECT owner, seq, name, body FROM botmesh_records WHERE kind = ?",
        );
        for (owner, seq, name, body) in
            rows.bind(kind.name()).fetch_all(&mut *sqlite).await.unwrap()
        {
            let key = Key { owner: owner.into(), kind, seq, name: name.into() };
            batch.put(Record::new(key, Body::from_json(body)));
        }
    }
    assert!(store.write(batch).await.is_ok());

    let postgres = &mut session(&server).await;
    for query in [
        "SELECT concat_ws('|', bot, chat, seq, substr(CAST(at AS text), 1, 19), turn, side, sender, \
         text, status) FROM botmesh_transcript ORDER BY chat, seq",
        "SELECT concat_ws('|', bot, chat, turn, id, sender, substr(CAST(finished AS text), 1, 19), \
         messages, attempts, outcome, detail) FROM botmesh_turns",
    ] {
        let expected: Vec<String> =
            sqlx::query_scalar(query).fetch_all(&mut *sqlite).await.unwrap();
        assert!(!expected.is_empty());
        assert_eq!(sql(postgres, query).await, expected);
    }
}

#[tokio::test]
async fn the_views_take_json_that_jsonb_refuses() {
    let (store, server) = start(&[]).await;
    let text = r#""\u0000 \\u0000 \\\u0000 \ud800 \uDC00 \ud83d\ude00 \ud83d\ud83d\ude00""#;
    let mut batch = Batch::default();
    for (kind, body) in [
        (Kind::Inbox, format!(r#"{{"inbound":{{"message":{{"text":{text}}}}}}}"#)),
        (Kind::Turn, format!(r#"{{"detail":{text}}}"#)),
    ] {
        batch.put(Record::new(Key::single(&"a\0".into(), kind), Body::from_json(body)));
    }
    assert!(store.write(batch).await.is_ok());
    let both = "SELECT text FROM botmesh_transcript; SELECT detail FROM botmesh_turns";
    let expected = r"? \u0000 \? ? ? 😀 ?😀".replace('?', "\u{fffd}");
    assert_eq!(sql(&mut session(&server).await, both).await, [&*expected; 2]);
}
