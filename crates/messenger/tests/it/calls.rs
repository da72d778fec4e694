//! The calls that bypass the engine.

use botmesh_core::{Media, Source};
use botmesh_messenger::UserProfile;
use fake_graph::{Kind, Product};
use serde_json::json;

use crate::rig::{PAGE, PNG, PROFESSIONAL, Rig, USER};

#[tokio::test]
async fn a_profile_has_what_each_platform_tells() {
    let rig = Rig::start(Product::Messenger).await;
    rig.fake.set_profile(PAGE, USER, json!({ "first_name": "First", "last_name": "Last" }));
    rig.fake.set_profile(PROFESSIONAL, USER, json!({ "username": "handle" }));
    assert_eq!(rig.messenger.user_profile(PAGE, USER).await.unwrap().name.unwrap(), "First Last");
    let profile = rig.instagram.user_profile(PROFESSIONAL, USER).await.unwrap();
    assert_eq!((profile.name, profile.username.as_deref()), (None, Some("handle")));
    assert_eq!(rig.messenger.user_profile(PAGE, "8").await.unwrap(), UserProfile::default());
}

#[tokio::test]
async fn an_upload_can_be_sent_by_its_id() {
    let rig = Rig::start(Product::Instagram).await;
    for source in [Source::bytes(PNG), Source::url("https://files.example/a.png")] {
        let id = rig.instagram.upload(PROFESSIONAL, &Media::image(source)).await.unwrap();
        rig.message_for(Media::image(Source::Id(id))).await;
    }
}

#[tokio::test]
async fn meta_takes_a_subscription_a_handover_and_a_private_reply() {
    let Rig { fake, messenger, .. } = &Rig::start(Product::Messenger).await;
    messenger.subscribe(PAGE, &["feed"]).await.unwrap();
    let fields = fake.calls_of(Kind::Subscription)[0].body["subscribed_fields"].to_string();
    assert!(fields.contains("message_echoes,") && fields.contains(",feed"), "{fields}");

    messenger.pass_thread_control(PAGE, USER, "99", Some("why")).await.unwrap();
    messenger.take_thread_control(PAGE, USER, None).await.unwrap();
    let passed = json!({ "recipient": { "id": USER }, "target_app_id": "99", "metadata": "why" });
    assert_eq!(fake.calls_of(Kind::ThreadControl)[0].body, passed);

    messenger.private_reply(PAGE, "5_6", "Thanks").await.unwrap();
    assert_eq!(fake.next_message("5_6").await.body["recipient"], json!({ "comment_id": "5_6" }));
    fake.assert_no_violations();
}
