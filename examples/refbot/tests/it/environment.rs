//! Starts that must fail, and say why.

use std::net::TcpListener;

use crate::support::Rig;

/// What the bot says as it refuses to start.
async fn refusal(rig: &Rig) -> String {
    let process = rig.spawn();
    assert_eq!(process.exit().await.code(), Some(1), "{}", process.log());
    process.log()
}

#[tokio::test]
async fn a_bad_value_is_named_with_what_was_expected() {
    for (name, value, expected) in [
        ("QUIET_MS", "soon", r#"QUIET_MS: expected a whole number, got "soon""#),
        ("MAX_WAIT_MS", "-1", r#"MAX_WAIT_MS: expected a whole number, got "-1""#),
        ("PLAN_MS", "1.5", r#"PLAN_MS: expected a whole number, got "1.5""#),
        ("ROUTES", "many", r#"ROUTES: expected a whole number, got "many""#),
        ("STORE", "", "STORE: expected `memory`, `sqlite://PATH`, `postgres://…` or `redis://…`"),
        ("LEASE_MS", "99", "lease: expected between 100ms and 1d"),
        ("STORE", "sqlite://", "cannot open"),
        ("LISTEN", "8080", "listen: expected a host and port"),
        ("TELEGRAM_TOKEN", "", "the bot has no transport"),
        ("TELEGRAM_API_URL", "ftp://127.0.0.1", "URL"),
    ] {
        let said = refusal(&Rig::prepare(&[(name, value)]).await).await;
        assert!(said.contains(expected), "{name}={value}: {said}");
    }
}

#[tokio::test]
async fn a_bad_secret_is_not_repeated() {
    for (name, value, expected) in [
        ("STORE", "mysql://bot:hunter2@127.0.0.1/bot", "STORE"),
        ("TELEGRAM_TOKEN", "hunter2", "token"),
        ("TELEGRAM_TOKEN", "4242:hunter2", "Unauthorized"),
        ("TELEGRAM_WEBHOOK_SECRET", "hunter2!", "TELEGRAM_WEBHOOK_SECRET must be"),
    ] {
        let said = refusal(&Rig::prepare(&[(name, value)]).await).await;
        assert!(said.contains(expected) && !said.contains("hunter2"), "{name}={value}: {said}");
    }
}

#[tokio::test]
async fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let said = refusal(&Rig::prepare(&[("LISTEN", &address)]).await).await;
    assert!(said.contains(&format!("cannot listen on {address}")), "{said}");
}

#[tokio::test]
async fn a_second_process_on_one_file_is_refused_and_the_first_carries_on() {
    let rig = Rig::start(&[]).await;
    let said = refusal(&rig).await;
    assert!(said.contains("another bot is using") && said.contains("bot.db"), "{said}");
    rig.expect_only(7, &[]).await;
}
