//! Uploads and downloads.

use botmesh_core::{MediaKind, Said, prelude::*};
use fake_graph::{FakeGraph, Fault, Kind, webhook::whatsapp::image};
use serde_json::json;

use crate::rig::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

fn file(kind: MediaKind, mime: &str, size: usize) -> Media {
    Media::new(kind, Source::bytes(vec![1; size])).mime(mime)
}

#[tokio::test]
async fn an_upload_is_repeated_safely_and_its_id_is_kept() {
    let rig = Rig::start().await;
    rig.fake.fail_next(Kind::Upload, Fault::LoseAnswer);
    rig.fake.fail_next(Kind::Upload, Fault::LoseAnswer);
    let sent = rig.sent(PHONE, Media::image(Source::bytes(PNG)).caption("Look")).await;
    let upload = rig.fake.calls_of(Kind::Upload).pop().unwrap();
    let id = upload.media_id.unwrap();
    assert_eq!(upload.upload.unwrap().mime, "image/png");
    assert_eq!(sent["image"], json!({ "id": id, "caption": "Look" }));

    let row = rig.bot.transcript(&chat(PHONE), None, 1).await.unwrap().remove(0);
    let Said::Bot(said) = row.said else { panic!() };
    assert!(matches!(&said.content, Content::Media(it) if it.source == Source::Id(id.into())));
}

#[tokio::test]
async fn each_kind_has_its_own_fields() {
    let rig = Rig::start().await;
    let voice =
        rig.parts(PHONE, file(MediaKind::Voice, "audio/ogg; codecs=opus", 9).caption("Hear")).await;
    assert_eq!((&voice[0].body["audio"]["voice"], voice[1].text()), (&json!(true), "Hear"));
    assert!(
        rig.sent(PHONE, file(MediaKind::Voice, "audio/mpeg", 9)).await["audio"]["voice"].is_null()
    );
    let linked = Media::new(MediaKind::Voice, Source::url("https://example.com/a.MP3?v=1"));
    assert!(rig.sent(PHONE, linked).await["audio"]["voice"].is_null());
    let report = Media::document(Source::bytes("text")).file_name("report.txt");
    assert_eq!(rig.sent(PHONE, report).await["document"]["filename"], "report.txt");
    rig.sent(PHONE, file(MediaKind::Video, "video/mp4", 9).file_name("a.mp4")).await;
    rig.sent(PHONE, file(MediaKind::Document, "image/png", 9)).await;
    rig.sent(PHONE, file(MediaKind::Sticker, "image/webp", 100 << 10)).await;

    let mut animated = b"RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0\x02".to_vec();
    animated.resize(500 << 10, 0);
    rig.sent(PHONE, Media::new(MediaKind::Sticker, Source::bytes(animated))).await;
}

#[tokio::test]
async fn a_file_that_whatsapp_does_not_take_is_never_uploaded() {
    let rig = Rig::start().await;
    for (media, words) in [
        (file(MediaKind::Image, "image/gif", 9), "JPEG or PNG, not image/gif"),
        (file(MediaKind::Image, "image/webp", 9), "JPEG or PNG"),
        (file(MediaKind::Voice, "audio/wav", 9), "Ogg Opus"),
        (file(MediaKind::Document, "text/csv", 9), "text/plain"),
        (file(MediaKind::Document, "image/png", (5 << 20) + 1), "5242880 fit"),
        (file(MediaKind::Sticker, "image/webp", (100 << 10) + 1), "102400 fit"),
        (file(MediaKind::Image, "image/png", 0), "is empty"),
        (Media::image(Source::url("a.png")), "http(s) URL"),
    ] {
        rig.refuses(PHONE, media, words).await;
    }
}

#[tokio::test]
async fn a_file_can_be_uploaded_once_and_deleted() {
    let rig = Rig::start().await;
    let id = rig.whatsapp.upload(NUMBER_ID, &Media::image(Source::bytes(PNG))).await.unwrap();
    rig.sent(PHONE, Media::image(Source::Id(id.clone()))).await;
    rig.whatsapp.delete_media(NUMBER_ID, &id).await.unwrap();
    rig.refusal(PHONE, Media::image(Source::Id(id))).await;
}

/// What a bot that tells of its downloads says, and how many lookups and downloads it made.
async fn download(size: usize, arrange: impl FnOnce(&FakeGraph)) -> (String, usize, usize) {
    let tell = async |ctx: Ctx| {
        let bytes = ctx.download(ctx.attachments().next().unwrap()).await;
        Ok(ctx.reply(bytes.map_or_else(|err| err.to_string(), |it| it.len().to_string())).await?)
    };
    let rig = Rig::with(|it| it, |it| it.on_message(tell)).await;
    rig.fake.add_media(NUMBER_ID, "7", "image/png", vec![1; size]);
    arrange(&rig.fake);
    rig.post(&body([image("wamid.1", PHONE, "7")])).await;
    let said = rig.fake.next_message(PHONE).await.text().to_owned();
    (said, rig.fake.calls_of(Kind::Lookup).len(), rig.fake.calls_of(Kind::Download).len())
}

#[tokio::test]
async fn an_expired_url_is_looked_up_once_more() {
    assert_eq!(download(100, |_| ()).await, ("100".into(), 1, 1));
    assert_eq!(download(100, FakeGraph::expire_next_media_url).await, ("100".into(), 2, 2));
    let twice = download(100, |fake| (0..2).for_each(|_| fake.expire_next_media_url())).await;
    assert!(matches!(&twice, (said, 2, 2) if said.contains("404")), "{twice:?}");
}

#[tokio::test]
async fn a_file_over_the_cap_is_not_fetched() {
    for as_string in [false, true] {
        let outcome = download(101, |fake| fake.file_size_as_string(as_string)).await;
        assert!(matches!(&outcome, (said, 1, 0) if said.contains("100 bytes")), "{outcome:?}");
    }
}

#[tokio::test]
async fn the_token_goes_to_no_other_host() {
    let elsewhere = FakeGraph::start().await;
    let (said, ..) = download(9, |fake| fake.serve_media_from(elsewhere.url())).await;
    assert!(said.contains("not one of Meta's hosts") && elsewhere.calls().is_empty(), "{said}");
}
