//! The simulator on piped input. The fixture exits with an error if its own transport or store is used.

use std::{
    net::TcpListener,
    time::{Duration, Instant},
};

use crate::support::{complaint, fixture, pipe, play, printed, replies};

/// Plays the lines of a transcript that have a user's prompt, and expects all of it.
#[track_caller]
fn check(transcript: &str) {
    let typed = transcript.lines().filter(|line| !line.starts_with([' ', 'b']));
    let script: Vec<_> = typed.filter_map(|line| Some(line.split_once("> ")?.1)).collect();
    let output = play(&script.join("\n"));
    assert!(output == transcript, "expected:\n{transcript}\ngot:\n{output}");
}

#[test]
fn it_shows_the_window_moving_and_waits_for_the_last_reply() {
    check(
        "\
customer> one
  · quiet window: 2s left for #1
customer> :skip 1999ms
  · 2s later
customer> two
  · quiet window: 2s left for #1 #2
  · turn: #1 #2
bot> Text: one
     two
  · consumed by catch-all
",
    );
}

#[test]
fn a_skip_can_end_during_a_plan_which_then_gives_way() {
    check(
        "\
customer> slowly
  · quiet window: 2s left for #1
customer> :skip 2100ms
  · turn: #1
  · 2.1s later
customer> more
  · gave way to newer input
  · quiet window: 2s left for #1 #2
  · turn: #1 #2
bot> Text: slowly
     more
  · consumed by catch-all
",
    );
}

#[test]
fn members_of_a_group_have_their_own_windows() {
    check(
        "\
customer> :group team
customer in team> chatter
  · quiet window: 2s left for #1
customer in team> :user colleague
colleague in team> hello @bot
  · quiet window: 2s left for #2
colleague in team> :direct
  · (team) turn: #1
  · (team) ignored: not meant for the bot, whose handle is @bot
  · (team) turn: #2
bot in team> Text: hello @bot
  · (team) consumed by catch-all
",
    );
}

#[test]
fn an_empty_line_waits_for_the_answer() {
    assert_eq!(replies(&play("one\r\n\r\ntwo\r\n")), ["Text: one", "Text: two"]);
}

#[test]
fn buttons_are_tapped_by_number_label_or_id() {
    let output = play("/menu\n:tap 2\n:tap green TEA\n:tap milk\n:tap 3");
    assert_eq!(replies(&output), ["Which?", "Tap: milk", "Tap: tea", "Tap: milk"]);
    assert!(output.contains("[3] Shop (https://shop.example)") && output.contains("opens a link"));
}

#[test]
fn messages_are_edited_deleted_and_cancelled() {
    let output = play("tpyo\ngone\n:delete\n:edit typo\n\n:edit #1 later\n\nwait\n/cancel");
    assert_eq!(replies(&output), ["Text: typo", "Text: later", "Cancelled."]);
    assert!(output.contains("cancelled by a command: #3"), "{output}");
}

#[test]
fn calls_places_replies_and_languages_reach_the_bot() {
    let output = play(
        ":call\n:call video\n:location 1.5, -2\n\n:user visitor pt-BR\n/language\n\
         :group team\n/language\n:reply unmentioned",
    );
    let expected = ["No video, please.", "Location: ", "pt-BR", "pt-BR", "Text: unmentioned"];
    assert_eq!(replies(&output), expected);
}

#[test]
fn state_shows_what_is_stored() {
    let output = play("/count\n/remind 3h\nsignup\n\n:skip 1h\n:state\n/person\n:state");
    let waiting = "  profile       count = 1
  chat state    counted = true
  shared state  open = true
  conversation  signup waits for name, for another 22h
  handoff       none
  jobs          remind in 2h
  time skipped  1h
";
    assert!(output.contains(waiting), "{output}");
    assert!(output.contains("conversation  none\n  handoff       asked, for another 10m\n"));
}

#[test]
fn staff_answer_a_handed_off_chat_and_give_it_back() {
    let output = play("/person\nhello?\n\n:agent Yes?\n:resume\nthanks");
    assert_eq!(replies(&output), ["Yes?", "Text: thanks"]);
    assert!(output.contains("left to the person who has the chat"));
}

#[test]
fn years_pass_at_once_and_jobs_run_in_their_order() {
    let began = Instant::now();
    let output =
        play("/remind 1000d\n/remind 90s\n/remind 2h\n:skip 999d\n/ping\n:skip 1d\n/count");
    let expected = [
        "It has been 90s.",
        "It has been 2h.",
        "pong",
        "It has been 1000d.",
        "1 stored, 1 in memory",
    ];
    assert_eq!(replies(&output), expected);
    assert!(began.elapsed() < Duration::from_secs(30));
}

#[test]
fn a_handler_that_waits_for_the_outside_world_is_not_timed_out() {
    assert_eq!(replies(&play("/fetch\n:skip 1h\n/fetch")), ["Fetched.", "Fetched."]);
}

#[test]
fn a_restart_keeps_the_store_and_the_time_and_nothing_else() {
    let output = play("/count\n/remind 2h\n:skip 1h\nunread\n:restart\n\n/count\n:skip 1h");
    let expected =
        ["1 stored, 1 in memory", "Text: unread", "2 stored, 1 in memory", "It has been 2h."];
    assert_eq!(replies(&output), expected);
}

#[test]
fn errors_and_panics_of_handlers_and_jobs_are_shown() {
    let output = play("/fail no stock\n/panic no way\n/remind 13s\n:skip 1m");
    for shown in
        ["the turn failed", "! error in a turn: no stock", "bot.rs:", "no way", "an unlucky job"]
    {
        assert!(output.contains(shown), "no {shown:?} in:\n{output}");
    }
}

#[test]
fn no_text_can_drive_the_terminal() {
    let nasty = "a\x1b]0;title\x07\u{9b}2J\rb\u{202e}c";
    let output =
        pipe(&mut fixture(), &format!("{nasty}\n/fail {nasty}\n/panic {nasty}\n:tap {nasty}"));
    let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(all.contains(r"bot> Text: a\u{1b}]0;title\u{7}\u{9b}2J\u{d}b\u{202e}c"), "{all}");
    assert!(!all.contains(|it: char| it.is_control() && it != '\n' || it == '\u{202e}'), "{all:?}");
}

#[test]
fn the_configured_address_is_left_alone() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let output = pipe(fixture().env("LISTEN", taken.local_addr().unwrap().to_string()), "hello");
    assert_eq!(replies(&printed(output)), ["Text: hello"]);
}

#[test]
fn its_commands_keep_out_of_the_way() {
    assert_eq!(replies(&play(":)\n\n::skip\n\n/skip")), ["Text: :)", "Text: :skip", "Text: /skip"]);
    let output = printed(pipe(fixture().env("PREFIX", ":"), ":menu\n!tap 1\n!help"));
    assert_eq!(replies(&output), ["Which?", "Tap: tea"]);
    assert!(output.contains("!skip DURATION") && output.contains(":count :menu"));
}

#[test]
fn a_script_stops_at_a_mistake_and_says_what_it_was() {
    for (line, expected) in [
        (":skpi 2s", "line 2: the simulator has no command :skpi. Did you mean :skip?"),
        (":D", "::D sends that text"),
        (":skip", "usage: :skip DURATION"),
        (":skip soon", "soon"),
        (":skip 9999w", "ten years at most"),
        (":tap 1", "the bot has sent no buttons"),
        (":edit #7 text", "customer has no message #7"),
        (":location 91 0", "usage: :location"),
        (":user a/b", "a name is"),
        (":user two words", "a name is one word"),
        (":resume", "the bot has this chat already"),
    ] {
        let output = pipe(&mut fixture(), &format!("/ping\n{line}\n/count"));
        assert!(!String::from_utf8_lossy(&output.stdout).contains("/count"));
        let complaint = complaint(output);
        assert!(complaint.contains(expected), "{line}: {complaint}");
    }
}
