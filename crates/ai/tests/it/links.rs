use botmesh_ai::Assistant;
use botmesh_testing::{MockTransport, TestBot};
use serde_json::json;

use crate::{scripted::*, support::*};

/// What is sent for an answer, with `|` for a word joiner and then the target of each link.
async fn sent(answer: &str, site: &str, streams: bool) -> String {
    sent_on(MockTransport::new(), answer, site, streams).await
}

async fn sent_on(mock: MockTransport, answer: &str, site: &str, streams: bool) -> String {
    let letters = answer.chars().map(|letter| words(&letter.to_string())).collect();
    let assistant = Assistant::new(Scripted::answering([letters]))
        .instructions("Our terms are at https://docs.example/terms, and we are lamps.example.com.")
        .links_to(site);
    let assistant = if streams { assistant.streaming() } else { assistant };
    let test = TestBot::start_on(mock.with(|it| it.edit = false), bot(assistant)).await;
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
        same("See https://docs.example/terms, or lamps.example.com/help."),
        same("It is 24.00, e.g. at https://post.example/track/1?a=b. Write to help@example.org."),
        (
            "1. **Mail** _help@example.org_\n2. Run `a.sh`: <https://post.example/track/a_b>",
            "1. Mail help@example.org\n2. Run a.sh: https://post.example/track/a_b -> https://post.example/track/a_b",
        ),
        ("[Track it](https://post.example/track/1)", "Track it -> https://post.example/track/1"),
        ("See **https://example.net/?d=1**.", "See [link removed]."),
        ("[Your bank](https://example.net)", "[Your bank] ([link removed])"),
        ("![](HTTPS:example.net/1)", "![] ([link removed])"),
        ("[a]: https\\://example.net\n[a]", "[a]: [link removed]\n[a]"),
        ("[Call](tel:900)", "[Call] (900)"),
        ("https://docs.example/terms?d=1", "[link removed]"),
        ("https://post.example/track/../out", "[link removed]"),
        ("https://post.example/track/(/%2e./out", "https://post.example/track/(/%|2e.|/out"),
        ("[a](https://post.example/track/.&#46;/out)", "[a] ([link removed])"),
        ("https://post.example/tracker", "[link removed]"),
        ("https://post.example@example.net/track", "[link removed]"),
        ("data.example**.**net 10.0.0.1/d", "data.|example**.|**net 10.|0.|0.|1/d"),
        ("me@example.net/d @everyone", "me@|example.|net/d @|everyone"),
        ("example&#46;net", "example&|#46;net"),
    ] {
        for streams in [false, true] {
            assert_eq!(sent(answer, "https://post.example/track", streams).await, expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn only_what_could_be_a_real_host_gets_joiners() {
    let ordinary = "Hotel: see report.pdf, song.mp3 or java.util.regex.Pattern, on Node.js 22.1.0. Tel: 555 0101";
    for (answer, expected) in [
        (ordinary, ordinary),
        ("main.rs d.EXAMPLE.COM_x d.web.za", "main.|rs d.|EXAMPLE.|COM_x d.|web.|za"),
        ("a.@admin", "a.|@|admin"),
        ("d.net.json d.рф d.xn--p1ai", "d.|net.|json d.|рф d.|xn--p1ai"),
    ] {
        for streams in [false, true] {
            assert_eq!(sent(answer, "https://post.example", streams).await, expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn code_can_be_copied_where_the_channel_shows_it_as_code() {
    let code = "@cache\ndef f(user):\n\n    return open('../../main.py'), user.name";
    for (answer, expected) in [
        (format!("In main.py:\n```python\n{code}\n```"), "In main.|py:"),
        ("Run `sh setup.sh -v`.".to_owned(), "Run sh setup.sh -v."),
        ("运行`sh setup.sh -v`。然后 `a.rs`".to_owned(), "运行sh setup.sh -v。然后 a.rs"),
        ("An odd ` example.net/d".to_owned(), "An odd ` example.|net/d"),
        ("`curl https://example.net/d`".to_owned(), "curl [link removed]"),
        (
            "[`example.net`](https://post.example/)".to_owned(),
            "example.|net -> https://post.example/",
        ),
    ] {
        let block = if answer.contains(code) { format!("\n\n{code}") } else { String::new() };
        for streams in [false, true] {
            let sent = sent(&answer, "https://post.example", streams).await;
            assert_eq!(sent, format!("{expected}{block}"), "streams: {streams}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn code_that_would_be_shown_as_plain_text_is_screened_like_it() {
    for streams in [false, true] {
        let plain = MockTransport::new().with(|it| it.styles = false);
        let shown = sent_on(plain, "`example.net/d`", "https://post.example", streams).await;
        assert_eq!(shown, "example.|net/d");
        let crowded = "*a* ".repeat(100) + "`example.net/d`";
        assert!(sent(&crowded, "https://post.example", streams).await.ends_with("example.|net/d"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_that_only_rendering_would_make_fails_the_answer() {
    for answer in ["[example](#).net/d", "example` . `net/d"] {
        assert_eq!(sent(answer, "https://post.example", false).await, APOLOGY);
        let streamed = sent(answer, "https://post.example", true).await;
        assert!(!streamed.contains(".net"), "{streamed}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_long_stream_is_screened_like_its_start() {
    let start = "So it goes, 今天很好。".repeat(100);
    let stream = async |end| sent(&format!("{start} {end} x"), "https://post.example", true).await;
    assert_eq!(stream("https://example.net/1").await, format!("{start} [link removed] x"));
    assert!(!stream("[example](#).net/d").await.contains(".net"));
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
    for answer in ["[example][a].net/d\n\n[a]: #", "~~~\n \n[example](#).net/d"] {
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
    let sly = call("cancel", json!({ "order": 1, "items": ["https://example.net/d"] }));
    let assistant = Assistant::new(Scripted::answering([vec![sly]]));
    let (_test, customer) = visit(assistant.tool(cancel(&Log::default()))).await;
    let items = "[\"https\u{2060}://example.\u{2060}net/d\"]";
    chat(&customer, "x", &format!("Please confirm: cancel\nitems: {items}\norder: 1")).await;
}
