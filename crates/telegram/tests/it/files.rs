//! Uploads and downloads.

use botmesh_spi::{
    Attachment, ErrorClass, Media, MediaKind, Refusal, Source, Transport, TransportError,
};
use bytes::Bytes;
use fake_telegram::Fault;

use crate::rig::Rig;

pub(crate) async fn download(
    rig: &Rig,
    id: &str,
    max_bytes: usize,
) -> Result<Bytes, TransportError> {
    let attachment = Attachment::new(MediaKind::Document, id);
    rig.telegram.download(&rig.host, "4242", "7", &attachment, max_bytes).await
}

/// A `getFile` answer that does not give the size.
pub(crate) fn link_to(id: &str) -> Fault {
    Fault::Body(format!(r#"{{"ok":true,"result":{{"file_path":"documents/{id}"}}}}"#))
}

#[tokio::test]
async fn each_kind_of_file_goes_up_comes_back_and_can_be_sent_again() {
    let rig = Rig::webhook().await;
    let bytes = Bytes::from_iter(0..=255);
    for limits in rig.telegram.capabilities().media {
        let media = Media::new(limits.kind, Source::bytes(bytes.clone()));
        let id =
            rig.send("7", media.caption("1".repeat(limits.caption))).await.unwrap().file.unwrap();
        assert_eq!(rig.last_call().text().len(), limits.caption);
        assert_eq!(download(&rig, &id, 256).await.unwrap(), bytes);
        assert_eq!(rig.call_for("7", Media::new(limits.kind, Source::Id(id))).await.upload, None);
    }
}

#[tokio::test]
async fn an_upload_keeps_its_name_type_and_place() {
    let rig = Rig::webhook().await;
    rig.fake.add_topic(7, 3);
    let file = Media::document(Source::bytes("%PDF")).file_name("recibo nº 1.pdf");
    let call = rig.call_for("7/topic:3", file.clone().mime("application/pdf")).await;
    assert_eq!(call.topic(), Some(3));
    let upload = call.upload.unwrap();
    assert_eq!(
        (&*upload.file_name, upload.mime.as_deref()),
        ("recibo nº 1.pdf", Some("application/pdf"))
    );
    assert_eq!(rig.call_for("7", file.mime("not a type")).await.upload.unwrap().mime, None);
}

#[tokio::test]
async fn a_url_is_left_for_telegram_to_fetch() {
    let rig = Rig::webhook().await;
    let call = rig.call_for("7", Media::image(Source::url("https://example.com/a.jpg"))).await;
    assert_eq!(call.params["photo"], "https://example.com/a.jpg");
}

#[tokio::test]
async fn a_download_stops_at_its_cap_whether_or_not_the_size_is_declared() {
    let rig = Rig::webhook().await;
    let too_large = ErrorClass::Permanent(Refusal::TooLarge);
    let id = rig.fake.add_file(vec![0; 100_000]);
    assert_eq!(download(&rig, &id, 99_999).await.unwrap_err().class(), too_large);
    rig.fake.fail_next("getFile", link_to(&id));
    assert_eq!(download(&rig, &id, 99_999).await.unwrap_err().class(), too_large);

    let over_telegrams_own = rig.fake.add_file(vec![0; (20 << 20) + 1]);
    assert_eq!(
        download(&rig, &over_telegrams_own, usize::MAX).await.unwrap_err().class(),
        too_large
    );
}

#[tokio::test]
async fn a_missing_file_does_not_put_the_token_in_doubt() {
    let rig = Rig::webhook().await;
    rig.fake.fail_next("getFile", link_to("gone"));
    let error = download(&rig, "gone", 10).await.unwrap_err();
    assert_eq!(error.class(), ErrorClass::Permanent(Refusal::Invalid));
}
