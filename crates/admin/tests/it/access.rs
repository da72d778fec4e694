use botmesh_admin::Admin;
use botmesh_testing::{MockTransport, TestBot};
use serde_json::json;

use crate::support::*;

/// Read from the table itself, so that a new route is tested too.
fn routes() -> Vec<(&'static str, &'static str)> {
    let arms = include_str!("../../src/api/mod.rs").lines().filter_map(|line| {
        let (arm, _) = line.trim().strip_prefix("(\"")?.split_once("\") =>")?;
        arm.split_once("\", \"")
    });
    arms.collect()
}

#[tokio::test(start_paused = true)]
async fn every_route_refuses_a_missing_or_wrong_token() {
    let test = start().await;
    let wrong = ["Bearer", "Bearer ", TOKEN].map(String::from).into_iter().chain([
        format!("Bearer {}", &TOKEN[..TOKEN.len() - 1]),
        format!("Bearer {TOKEN}0"),
        format!("Bearer {}", TOKEN.to_uppercase()),
        format!("Basic {TOKEN}"),
    ]);
    let wrong: Vec<_> = wrong.map(Some).chain([None]).collect();
    assert_eq!(routes().len(), 18);
    for (method, route) in routes() {
        let path = format!("/admin/api/{route}");
        for authorization in &wrong {
            let body = r#"{"user": "mock/bot/a"}"#;
            let response = request(&test, (method, &path), authorization.as_deref(), body).await;
            assert_eq!(response.status(), 401, "{method} {route} with {authorization:?}");
        }
        let response =
            request(&test, (method, &path), Some(&format!("bearer {TOKEN}")), "{}").await;
        assert!(matches!(response.status().as_u16(), 200 | 400), "{method} {route}");
    }
    assert_eq!(get(&test, "blocked").await, json!({ "blocked": [] }));
}

#[tokio::test(start_paused = true)]
async fn no_other_spelling_of_a_route_gets_past_the_token() {
    let test = start().await;
    let paths = [
        "/admin//api/chats",
        "/admin/./api/chats",
        "/admin/x/../api/chats",
        "/admin/%61pi/chats",
        "/admin/API/chats",
        "/admin/api%2Fchats",
        "/admin/admin/api/chats",
        "/adminapi/chats",
        "/admin/api/chats/",
        "/admin/api/../main.js",
    ];
    for path in paths {
        for method in ["GET", "HEAD", "POST", "OPTIONS"] {
            let status = request(&test, (method, path), None, "").await.status();
            assert!(matches!(status.as_u16(), 401 | 404), "{method} {path}: {status}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_off_without_a_token_and_once_unplugged() {
    let without = TestBot::start(builder().plugin(Admin::from_env())).await;
    let unplugged = start().await;
    unplugged.bot().plugin("admin").unwrap().unplug().unwrap();
    for test in [without, unplugged] {
        for path in ["/admin/", "/admin/api/chats"] {
            let response =
                request(&test, ("GET", path), Some(&format!("Bearer {TOKEN}")), "").await;
            assert_eq!(response.status(), 404);
        }
    }
}

#[test]
fn a_weak_token_or_a_taken_path_fails_the_build_and_no_token_is_printed() {
    let error = |admin| {
        builder().transport(MockTransport::new()).plugin(admin).build().unwrap_err().to_string()
    };
    for token in ["", "hunter2", "twenty-four characters and more"] {
        let error = error(Admin::new(token));
        assert!(error.contains("must be 24 or more") && !error.contains("hunter2"), "{error}");
    }
    assert!(error(Admin::new(TOKEN).path("/readyz")).contains("is served already"));
    assert!(!format!("{:?}", Admin::new(TOKEN)).contains("0123"));
    let url = Admin::new(format!(" {TOKEN}\n")).path("/staff/").url("https://bot.example/");
    assert_eq!(
        url.unwrap(),
        "https://bot.example/staff/#token=0123456789abcdef0123456789%2B%2F%3D%26"
    );
}

#[tokio::test(start_paused = true)]
async fn bad_input_is_refused_with_its_cause() {
    let test = start().await;
    test.user("a").say("hi").await;
    let send = |chat, text| json!({ "chat": chat, "text": text, "agent": "Support" }).to_string();
    let handoff = json!({ "chat": "mock/bot/a", "reason": "", "lasting": "soon" }).to_string();
    for (method, route, body, status, cause) in [
        ("GET", "chats?limit=0", "", 400, "from 1 to 500"),
        ("GET", "chats?limt=3", "", 400, "unknown field `limt`"),
        ("GET", "transcript?chat=a", "", 400, "transport/account/id"),
        ("GET", "transcript?chat=mock/bot/z", "", 404, "no chat mock/bot/z"),
        ("GET", "file?chat=mock/bot/a&seq=1", "", 404, "no such file"),
        ("GET", "erase?user=mock/bot/a", "", 404, "no route GET erase"),
        ("POST", "send", "{", 400, "EOF"),
        ("POST", "send", r#"{"chat": 1}"#, 400, "chat: invalid type"),
        ("POST", "send", &send("mock/bot/a", " "), 400, "cannot be empty"),
        ("POST", "send", &send("mock/bot/z", "hi"), 404, "no chat mock/bot/z"),
        ("POST", "handoff", &handoff, 400, "soon"),
        ("POST", "block", "{}", 400, "either `user` or `chat`"),
        ("POST", "trigger", r#"{"chat": "mock/bot/a", "flow": "x"}"#, 404, "no flow"),
        ("POST", "dead-letters/retry", r#"{"id": "1-x"}"#, 404, "no dead letter"),
        ("POST", "dead-letters/discard", r#"{"id": "x"}"#, 400, "not the id"),
    ] {
        let (got, answer) = call(&test, method, route, body).await;
        assert!(
            got == status && answer["error"].as_str().unwrap().contains(cause),
            "{route}: {got} {answer}"
        );
    }
    assert_eq!(each(&get(&test, "chats").await["chats"], "handoff"), json!([null]));
}
