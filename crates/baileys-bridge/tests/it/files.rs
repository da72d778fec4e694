//! Files, both ways.

use botmesh_baileys_bridge::Baileys;
use botmesh_core::prelude::*;
use botmesh_spi::{Media, MediaKind, Source};
use serde_json::json;

use crate::{fake::*, rig::*};

#[tokio::test]
async fn a_file_is_decrypted_and_checked_under_the_cap() {
    let describe = async |ctx: Ctx| {
        let outcome = match ctx.download(ctx.attachments().next().unwrap()).await {
            Ok(file) => file.iter().filter(|it| **it == b'x').count().to_string(),
            Err(error) => error.to_string(),
        };
        Ok(ctx.reply(outcome).await?)
    };
    let Rig { fake, bot, .. } = &Rig::with(|bot| bot.on_message(describe)).await;
    for (id, size) in [("fits", 500_000), ("large", 500_001), ("damaged", 100)] {
        fake.order(
            "deliverFile",
            json!({ "key": direct(id), "size": size, "isDamaged": id == "damaged" }),
        );
    }
    for (id, path) in [("expired", "/expired"), ("elsewhere", "0/longer-port")] {
        fake.deliver(
            direct(id),
            json!({ "imageMessage": { "mediaKey": "AAAA", "directPath": path } }),
        );
    }
    let expected = ["500000", "over 500000 bytes", "signature", "no longer has", "no such file"];
    let texts = fake.texts(5).await;
    assert!(
        texts[0] == expected[0] && texts.iter().zip(expected).all(|(it, part)| it.contains(part)),
        "{texts:?}"
    );

    bot.send(&chat(LID), Media::document(Source::Id("fits".into()))).await.unwrap();
    assert_eq!(fake.saw(6, "sent").await[5]["message"]["documentMessage"]["fileLength"], "500000");
}

#[tokio::test]
async fn a_large_file_holds_up_no_other_chat() {
    let Rig { fake, bot, .. } = &Rig::start().await;
    let (one, other) = (chat(LID), chat("7@lid"));
    let file = bot.send(&one, Media::document(Source::bytes(vec![1; 20 << 20])));
    let (file, text) = tokio::join!(biased; file, bot.send(&other, "meanwhile"));
    file.and(text).unwrap();
    let sent = fake.saw(2, "sent").await;
    assert_eq!(sent[1]["message"]["documentMessage"]["fileLength"], (20 << 20).to_string());
}

async fn refusal(bot: &Bot, url: String) -> String {
    let sticker = Media::new(MediaKind::Sticker, Source::url(url));
    bot.send(&chat(LID), sticker).await.unwrap_err().to_string()
}

#[tokio::test]
async fn a_url_may_not_name_this_machine_by_default() {
    let Rig { fake, bot, .. } = &Rig::start().await;
    for host in ["127.0.0.1", "localhost"] {
        let error = refusal(bot, format!("http://{host}:{}/file", fake.port)).await;
        assert!(error.contains("private address"), "{error}");
    }
}

#[tokio::test]
async fn a_url_is_fetched_over_http_only_and_under_the_cap() {
    let open = |baileys: Baileys| baileys.allow_private_urls(true);
    let Rig { fake, bot, heard, .. } = &Rig::launch(Fake::start().await, open, |it| it).await;
    heard.connected(1).await;
    fake.seen.push(json!({ "path": "/file", "hex": "00".repeat(600_000) }));
    let url = |path| format!("http://127.0.0.1:{}{path}", fake.port);
    bot.send(&chat(LID), Media::document(Source::url(url("/file")))).await.unwrap();
    assert_eq!(fake.saw(1, "sent").await[0]["message"]["documentMessage"]["fileLength"], "600000");
    for (url, expected) in [
        (url("/file"), "is over"),
        (url("/absent"), "404"),
        (url("/to-file"), "302"),
        ("file:///absent".into(), "not http"),
        ("/absent".into(), "not a URL"),
    ] {
        let error = refusal(bot, url).await;
        assert!(error.contains(expected), "{error}");
    }
}
