//! The transport against a fake of LINE.

mod fake;

use botmesh_core::prelude::*;
use botmesh_testing::transport::Platform as _;
use fake::FakeLine;
use serde_json::json;

mod conformance {
    botmesh_testing::transport_conformance!(super::FakeLine::start().await);
}

#[tokio::test]
async fn a_group_is_answered_when_the_bot_is_mentioned() {
    let line = FakeLine::start().await;
    let bot = Bot::builder(MemoryStore::new())
        .config(Config::new().quiet_window("0s").listen("127.0.0.1:0"))
        .transport(line.transport())
        .on_message(async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?))
        .build()
        .unwrap();
    bot.start().await.unwrap();
    let message = |id: &str, is_self: bool| {
        let mention = json!({ "mentionees": [{ "isSelf": is_self }] });
        json!({
            "type": "message",
            "source": { "type": "group", "groupId": "Cgroup", "userId": fake::USER },
            "message": { "type": "text", "id": id, "text": id, "mention": mention },
        })
    };
    let events =
        [message("for another", false), json!({ "type": "join" }), message("for us", true)];
    let (request, body) = fake::webhook(&events).into_parts();
    let url = format!("http://{}{}", bot.local_addr().unwrap(), request.uri);
    let post = reqwest::Client::new().post(url).headers(request.headers).body(body);
    assert_eq!(post.send().await.unwrap().status(), 200);
    bot.stop().await;
    assert_eq!(line.pushed(), [("Cgroup".to_owned(), "for us".to_owned())]);
}
