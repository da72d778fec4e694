use fake_discord::{APPLICATION_ID, events};
use serde_json::json;

use crate::{CHAT, call, start};

#[tokio::test]
async fn the_first_follow_up_fills_the_placeholder() {
    let discord = start().await;
    let command = events::command(CHAT, 20, "ask");
    discord.dispatch(&command);
    let callback = format!("POST /interactions/{}/{}/callback", command.id(), command.token());
    let follow_up = format!("POST /webhooks/{APPLICATION_ID}/{}", command.token());
    let deferral = json!({"type": 5, "data": {"flags": 64}});
    call(&discord, &callback, &deferral).await;
    assert_eq!(discord.wait_for_callback(&command).await.kind, 5);
    assert!(discord.messages(10).is_empty());

    let body = json!({"content": "@everyone"});
    call(&discord, &follow_up, &body).await;
    call(&discord, &follow_up, &body).await;
    let sent = discord.next_messages(10, 2).await;
    assert!(sent[0].ephemeral && !sent[1].ephemeral && sent[1].by_interaction && !sent[1].pings);
    discord.assert_no_violations();

    assert_eq!(call(&discord, &callback, &deferral).await["code"], 40060);
    discord.expire_token(&command);
    assert_eq!(call(&discord, &follow_up, &body).await["code"], 50027);
}
