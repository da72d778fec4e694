//! Replies over Telegram's 4,096 UTF-16 units. The fake refuses a part that is too long.

use fake_telegram::Fault;

use crate::support::Rig;

/// The parts in which `text`, `times` over, arrives.
async fn parts(times: usize, text: &str) -> Vec<String> {
    let rig = Rig::start(&[]).await;
    rig.say(7, &format!("repeat {times} {text}")).await;
    rig.say(7, "/ping").await;
    let mut parts = Vec::new();
    loop {
        match rig.reply(7).await {
            pong if pong == "pong" => return parts,
            part => parts.push(part),
        }
    }
}

#[tokio::test]
async fn the_limit_is_used_to_its_last_unit() {
    assert_eq!(parts(4096, "a").await, ["a".repeat(4096)]);
    assert_eq!(parts(4097, "a").await, ["a".repeat(4096), "a".into()]);
}

#[tokio::test]
async fn a_grapheme_is_never_cut() {
    for grapheme in ["😀", "👨‍👩‍👧", "e\u{301}\u{302}", "🇬🇧"] {
        let parts = parts(2500, grapheme).await;
        assert_eq!(parts.concat(), grapheme.repeat(2500));
        assert!(parts.iter().all(|part| part.replace(grapheme, "").is_empty()), "{grapheme}");
    }
}

#[tokio::test]
async fn prose_is_cut_between_words() {
    let text = "lamps and mugs, ";
    let parts = parts(900, &format!("{text}x")).await;
    let whole = format!("{text}x").repeat(900);
    let words = parts.iter().flat_map(|part| part.split_whitespace());
    assert!(words.eq(whole.split_whitespace()));
    assert_eq!(parts.len(), 4);
}

#[tokio::test]
async fn a_refused_part_cancels_the_rest() {
    let rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::Error(400, "Bad Request: no".into()));
    rig.say(7, "repeat 9000 a").await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_kill_between_parts_loses_and_repeats_none() {
    let mut rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::Delay(Default::default()));
    rig.telegram.fail_next("sendMessage", Fault::Hang);
    rig.say(7, "repeat 3000 abc").await;
    rig.telegram.wait_for_calls("sendMessage", 2).await;
    rig.crash_and_resume().await;

    let whole = "abc".repeat(3000);
    rig.expect_only(7, &[&whole[..4096], &whole[4096..8192], &whole[8192..]]).await;
}
