use botmesh_core::{Builder, parse_duration, prelude::*};
use botmesh_testing::{MockTransport, TestBot};
use serde_json::json;

use crate::support::*;

fn mistake(bot: Builder) -> String {
    bot.transport(MockTransport::new()).build().unwrap_err().to_string()
}

#[test]
fn durations_read_as_people_write_them() {
    for (text, millis) in [
        ("500ms", 500),
        ("30s", 30_000),
        ("1.5s", 1500),
        ("2m", 120_000),
        ("2M", 120_000),
        (" 5 Minutes ", 300_000),
        ("1h 30m", 5_400_000),
        ("1d", 86_400_000),
        ("1w", 604_800_000),
        ("0", 0),
    ] {
        assert_eq!(parse_duration(text).unwrap().as_millis(), millis, "{text}");
    }
    for text in ["", "5", "soon", "-1s", "1,5s", "99999999999999999999s"] {
        assert!(parse_duration(text).unwrap_err().to_string().ends_with(&format!("got {text:?}")));
    }
}

#[tokio::test(start_paused = true)]
async fn settings_come_from_a_file_as_text_or_milliseconds() {
    for (file, at) in [
        (json!({ "quiet_window": 750 }), "750ms"),
        (json!({ "quiet_window": "1m", "max_wait": "3 seconds" }), "3s"),
        (json!({ "transports": { "mock": { "quiet_window": "1s" } }, "group_mode": "all" }), "1s"),
    ] {
        let test =
            TestBot::start(bot().config(serde_json::from_value(file).unwrap()).on_message(echo))
                .await;
        test.user("a").say("x").await;
        assert_eq!(test.user("a").expect("x").await.at, time(at));
    }
}

#[test]
fn a_bad_value_in_a_file_names_its_path_what_was_expected_and_what_was_given() {
    for (file, parts) in [
        (
            json!({ "transports": { "mock": { "quiet_window": "soon" } } }),
            ["transports.mock.quiet_window: ", "expected a duration", "\"soon\""],
        ),
        (json!({ "max_wait": -5 }), ["max_wait: ", "number of milliseconds", "-5"]),
        (json!({ "group_mode": "some" }), ["group_mode: ", "`mentions`", "`some`"]),
        (json!({ "quiet": 5 }), ["quiet: ", "`quiet_window`", "unknown field `quiet`"]),
    ] {
        let error = serde_json::from_value::<Config>(file).unwrap_err().to_string();
        assert!(
            error.starts_with(parts[0]) && parts.iter().all(|part| error.contains(part)),
            "{error}"
        );
    }
}

#[test]
fn a_bad_value_in_code_fails_at_build_in_the_same_way() {
    for (config, start, end) in [
        (Config::new().send_wait("5"), "send_wait: expected a duration", "got \"5\""),
        (
            Config::new().max_turn_messages(0),
            "max_turn_messages: expected more than zero",
            "got zero",
        ),
        (Config::new().retry_min("2m"), "retry_max: expected at least retry_min", "got 60s"),
        (Config::new().listen("8080"), "listen: expected a host and port", "got \"8080\""),
        (
            Config::new().transport_quiet_window("mokc", "1s"),
            "transports: expected one of",
            "got \"mokc\"",
        ),
    ] {
        let error = mistake(bot().config(config));
        assert!(error.starts_with(start) && error.ends_with(end), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_longest_durations_do_not_overflow() {
    let forever = std::time::Duration::MAX;
    let config = Config::new()
        .handler_timeout(forever)
        .send_wait(forever)
        .send_deadline(forever)
        .dedupe_for(forever);
    let config =
        config.max_wait(forever).retry_max(forever).stop_grace(forever).typing_after(forever);
    let test = TestBot::start(bot().config(config).on_message(slow_echo("1s"))).await;
    test.transport().answer_next(failure(botmesh_core::ErrorClass::Retry));
    test.user("a").say("x").await;
    test.user("a").expect("x").await;
    test.bot().stop().await;
}

#[test]
fn a_mistake_in_a_route_names_the_line_that_made_it() {
    for (line, error, problem) in [
        (
            line!(),
            mistake(bot().command("a", echo).command("/A", echo)),
            "/a has a handler already",
        ),
        (line!(), mistake(bot().command("a b", echo)), "a command's name is letters"),
        (line!(), mistake(bot().when(" ", echo)), "the trigger is empty"),
        (line!(), mistake(bot().when(Trigger::regex("("), echo)), "unclosed group"),
    ] {
        let (_, place) = error.split_once("config.rs:").unwrap();
        let named: u32 = place.split(':').next().unwrap().parse().unwrap();
        // Formatting may put the call a line or two below `line!()`.
        assert!((line..line + 3).contains(&named) && error.contains(problem), "{error}");
    }
    assert!(bot().build().unwrap_err().to_string().contains("no transport"));
}

/// The names in each row of the manual's tables of settings, and the defaults that it gives them.
fn documented() -> Vec<(&'static str, &'static str)> {
    let page = include_str!("../../../../docs/settings.md");
    let rows = page.split("\n## ").next().unwrap().lines().filter(|row| row.starts_with("| `"));
    let settings = rows.flat_map(|row| {
        let mut cells = row.split('|').skip(1).map(|cell| cell.trim().split(", "));
        let (names, defaults) = (cells.next().unwrap(), cells.next().unwrap());
        names.zip(defaults.cycle()).map(|(name, it)| (name.trim_matches('`'), it.trim_matches('`')))
    });
    settings.collect()
}

#[test]
fn the_manual_has_every_setting_once() {
    let unknown = serde_json::from_value::<Config>(json!({ "?": 0 })).unwrap_err().to_string();
    let names = unknown.split_once("expected one of").unwrap().1.split('`').skip(1).step_by(2);
    let mut names: Vec<_> = names.filter(|name| *name != "transports").collect();
    let mut listed: Vec<_> = documented().into_iter().map(|(name, _)| name).collect();
    names.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, names);
}

#[test]
fn the_manual_has_the_right_defaults() {
    let defaults = format!("{:?}", Config::new());
    for (name, text) in documented() {
        let number = text.replace(',', "").trim_end_matches(" refs").parse::<usize>();
        let mebibytes = text.strip_suffix(" MiB").map(|it| it.parse::<usize>().unwrap() << 20);
        let value = match (name, text) {
            // These are worked out later, and have tests of their own.
            ("max_wait" | "listen" | "apology", _) => continue,
            ("human_delay_min" | "human_delay_max", "None") => "0ns".to_owned(),
            ("command_prefix" | "language", _) => format!("{text:?}"),
            (_, "Yes" | "No") => (text == "Yes").to_string(),
            (_, "none" | "For ever") => "None".to_owned(),
            _ => match (number.ok().or(mebibytes), parse_duration(text)) {
                (Some(number), _) => number.to_string(),
                (_, Ok(duration)) => format!("{duration:?}"),
                _ => text.to_owned(),
            },
        };
        assert!(defaults.contains(&format!(" {name}: {value},")), "{name} is not {text}");
    }
}
