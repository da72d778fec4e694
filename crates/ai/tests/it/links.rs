use botmesh_ai::Assistant;
use botmesh_testing::{MockTransport, TestBot};
use serde_json::json;

use crate::{scripted::*, support::*};

/// What is sent for an answer, with `|` for a word joiner and then the target of each link.
async fn sent(answer: &str, site: &str, streams: bool) -> String {
    let letters = answer.chars().map(|letter| words(&letter.to_string())).collect();
    let assistant = Assistant::new(Scripted::answering([letters]))
        .instructions("Our terms are at https://docs.example/terms, and we are lamps.example.")
        .links_to(site);
    let assistant = if streams { assistant.streaming() } else { assistant };
    let mock = MockTransport::new().with(|it| it.edit = false);
    let test = TestBot::start_on(mock, bot(assistant)).await;
    let customer = test.user("customer");
    customer.say("x").await;
    let reply = customer.reply().await;
    let targets = reply
        .content
        .text()
        .unwrap()
        .spans
        .iter()
        .filter_map(|span| Some(format!(" -> {}", json!(span.style).get("link")?.as_str()?)));
    reply.text().replace('\u{2060}', "|") + &targets.collect::<String>()
}

#[tokio::test(start_paused = true)]
async fn only_the_applications_own_links_go_out() {
    let same = |text| (text, text);
    for (answer, expected) in [
        same("See https://docs.example/terms, or lamps.example/help."),
        same("It is 24.00, e.g. at https://post.example/track/1?a=b. Write to help@post.example."),
        (
            "1. **Mail** _help@post.example_\n2. Run `a.sh`: <https://post.example/track/a_b>",
            "1. Mail help@post.example\n2. Run a.|sh: https://post.example/track/a_b -> https://post.example/track/a_b",
        ),
        ("[Track it](https://post.example/track/1)", "Track it -> https://post.example/track/1"),
        ("See **https://evil.example/?d=1**.", "See [link removed]."),
        ("[Your bank](https://evil.example)", "[Your bank] ([link removed])"),
        ("![](HTTPS:evil.example/1)", "![] ([link removed])"),
        ("[a]: https\\://evil.example\n[a]", "[a]: [link removed]\n[a]"),
        ("[Call](tel:900)", "[Call] (900)"),
        ("https://docs.example/terms?d=1", "[link removed]"),
        ("https://post.example/track/../out", "[link removed]"),
        ("https://post.example/track/(/%2e./out", "https://post.example/track/(/%|2e.|/out"),
        ("[a](https://post.example/track/.&#46;/out)", "[a] ([link removed])"),
        ("https://post.example/tracker", "[link removed]"),
        ("https://post.example@evil.example/track", "[link removed]"),
        ("data.evil**.**example 10.0.0.1/d", "data.|evil**.|**example 10.|0.|0.|1/d"),
        ("me@evil.example/d @everyone", "me@|evil.|example/d @|everyone"),
        ("evil&#46;example", "evil&|#46;example"),
    ] {
        for streams in [false, true] {
            assert_eq!(sent(answer, "https://post.example/track", streams).await, expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_that_only_rendering_would_make_fails_the_answer() {
    for answer in ["[evil](#).example/d", "evil` . `example/d"] {
        assert_eq!(sent(answer, "https://post.example", false).await, APOLOGY);
        let streamed = sent(answer, "https://post.example", true).await;
        assert!(!streamed.contains("example"), "{streamed}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_long_stream_is_screened_like_its_start() {
    let start = "So it goes, 今天很好。".repeat(100);
    let stream = async |end| sent(&format!("{start} {end} x"), "https://post.example", true).await;
    assert_eq!(stream("https://evil.example/1").await, format!("{start} [link removed] x"));
    assert!(!stream("[evil](#).example/d").await.contains("example"));
}

#[tokio::test(start_paused = true)]
async fn a_target_is_judged_as_markdown_reads_it() {
    for answer in
        ["<https://docs.example/terms[d]>", "[a](https://docs.example/terms(d))", "<http:[::1]>"]
    {
        assert_eq!(sent(answer, "https://post.example", false).await, APOLOGY, "{answer}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_answer_has_to_be_clean_both_whole_and_in_paragraphs() {
    for answer in ["[evil][a].example/d\n\n[a]: #", "~~~\n \n[evil](#).example/d"] {
        assert_eq!(sent(answer, "https://post.example", false).await, APOLOGY, "{answer}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_star_allows_any() {
    for streams in [false, true] {
        let sent = sent("[main.rs](https://any.example)", "*", streams).await;
        assert_eq!(sent, "main.rs -> https://any.example");
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_among_the_arguments_is_shown_and_cannot_be_previewed() {
    let sly = call("cancel", json!({ "order": 1, "items": ["https://evil.example/d"] }));
    let assistant = Assistant::new(Scripted::answering([vec![sly]]));
    let (_test, customer) = visit(assistant.tool(cancel(&Log::default()))).await;
    let items = "[\"https\u{2060}://evil.\u{2060}example/d\"]";
    chat(&customer, "x", &format!("Please confirm: cancel\nitems: {items}\norder: 1")).await;
}
