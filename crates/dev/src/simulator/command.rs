//! What a typed line asks for.

use std::time::Duration;

use botmesh_core::{Outcome, parse_duration};
use botmesh_spi::Location;

const MAX_SKIP: Duration = Duration::from_hours(3660 * 24);

/// Each command's name, its arguments, and what it does.
const COMMANDS: [(&str, &str, &str); 20] = [
    ("attach", "PATH [CAPTION]", "Send a file"),
    ("voice", "PATH", "Send a file as a voice note"),
    ("location", "LATITUDE LONGITUDE", "Send a place"),
    ("tap", "NUMBER|LABEL", "Press a button"),
    ("reply", "TEXT", "Reply to the bot's last message"),
    ("react", "EMOJI", "React to the bot's last message"),
    ("edit", "[#NUMBER] TEXT", "Change your last message, or that one"),
    ("delete", "[#NUMBER]", "Delete your last message, or that one"),
    ("call", "[video|end]", "Call the bot, or hang up"),
    ("user", "NAME [LANGUAGE]", "Become another user"),
    ("group", "NAME", "Go to a group"),
    ("direct", "", "Go back to your own chat with the bot"),
    ("agent", "TEXT", "Answer as a member of staff"),
    ("resume", "", "Give a handed-off chat back to the bot"),
    ("state", "", "Show stored values, the conversation, handoff and jobs"),
    ("skip", "DURATION", "Let time pass, such as 90s or 2h"),
    ("wait", "", "Skip until every message is answered, as an empty line does"),
    ("restart", "", "Kill the bot and start it again"),
    ("help", "", "Show this"),
    ("quit", "", "Leave, as Ctrl-C and Ctrl-D do"),
];

pub(super) enum Command<'a> {
    Say(&'a str),
    Attach { path_and_caption: &'a str, is_voice: bool },
    Locate(Location),
    Tap(&'a str),
    Reply(&'a str),
    React(&'a str),
    Edit(Option<u64>, &'a str),
    Delete(Option<u64>),
    Call { video: bool, ended: bool },
    User { name: &'a str, language: Option<&'a str> },
    Group(Option<&'a str>),
    Agent(&'a str),
    Resume,
    State,
    Skip(Duration),
    Wait,
    Restart,
    Help,
    Quit,
}

/// What the simulator's commands start with, which is never what the bot's do.
pub(super) fn sign(bot_prefix: &str) -> char {
    if bot_prefix.starts_with(':') { '!' } else { ':' }
}

impl<'a> Command<'a> {
    pub(super) fn parse(line: &'a str, sign: char) -> Outcome<Self> {
        let line = line.trim();
        let command = match line.strip_prefix(sign) {
            _ if line.is_empty() => return Ok(Self::Wait),
            Some(escaped) if escaped.starts_with(sign) => return Ok(Self::Say(escaped)),
            Some(command) if command.starts_with(char::is_alphabetic) => command,
            _ => return Ok(Self::Say(line)),
        };
        let (typed, rest) = first_word(command);
        let name = typed.to_lowercase();
        let Some((_, arguments, _)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
            let hint = match nearest(&name) {
                Some(nearest) => format!("Did you mean {sign}{nearest}?"),
                None => format!("{sign}help lists them, and {sign}{sign}{typed} sends that text."),
            };
            return Err(format!("the simulator has no command {sign}{typed}. {hint}").into());
        };
        let usage = || format!("usage: {sign}{name} {arguments}").trim_end().to_owned().into();
        Self::with_arguments(&name, rest)?.ok_or_else(usage)
    }

    /// `None` if they are not of the right shape.
    fn with_arguments(name: &str, rest: &'a str) -> Outcome<Option<Self>> {
        let words: Vec<_> = rest.split_whitespace().collect();
        Ok(Some(match (name, &words[..]) {
            ("attach" | "voice", [_, ..]) => {
                Self::Attach { path_and_caption: rest, is_voice: name == "voice" }
            }
            ("location", _) => return Ok(location(rest).map(Self::Locate)),
            ("tap", [_, ..]) => Self::Tap(rest),
            ("reply", [_, ..]) => Self::Reply(rest),
            ("react", [emoji]) => Self::React(emoji),
            ("edit", [first, ..]) => match (number(first), first_word(rest).1) {
                (None, _) => Self::Edit(None, rest),
                (_, "") => return Ok(None),
                (number, text) => Self::Edit(number, text),
            },
            ("delete", []) => Self::Delete(None),
            ("delete", [which]) => {
                let number = number(which).or(which.parse().ok());
                return Ok(number.map(|number| Self::Delete(Some(number))));
            }
            ("call", [] | ["video"] | ["end"]) => {
                Self::Call { video: rest == "video", ended: rest == "end" }
            }
            ("user", [name] | [name, _]) => Self::User {
                name: checked_name(name)?,
                language: words.get(1).map(|tag| checked_language(tag)).transpose()?,
            },
            ("group", [name]) => Self::Group(Some(checked_name(name)?)),
            ("direct", []) => Self::Group(None),
            ("agent", [_, ..]) => Self::Agent(rest),
            ("resume", []) => Self::Resume,
            ("state", []) => Self::State,
            ("skip", [_, ..]) => match parse_duration(rest)? {
                span if span > MAX_SKIP => return Err("one skip is ten years at most".into()),
                span => Self::Skip(span),
            },
            ("wait", []) => Self::Wait,
            ("restart", []) => Self::Restart,
            ("help", _) => Self::Help,
            ("quit", []) => Self::Quit,
            _ => return Ok(None),
        }))
    }
}

pub(super) fn help(sign: char) -> String {
    let rows = COMMANDS.map(|(name, arguments, about)| {
        format!("  {:30}{about}", format!("{sign}{name} {arguments}"))
    });
    let others =
        format!("Any other line is a message. To begin one with {sign}, type {sign}{sign}.");
    format!("{}\n  {others}", rows.join("\n"))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn nearest(typed: &str) -> Option<&'static str> {
    let distance = |name: &str| match typed.len() > 1 && name.starts_with(typed) {
        true => 0,
        false => strsim::osa_distance(typed, name),
    };
    let nearest = COMMANDS.iter().map(|(name, ..)| *name).min_by_key(|name| distance(name));
    nearest.filter(|name| distance(name) <= name.len() / 3)
}

fn number(word: &str) -> Option<u64> {
    word.strip_prefix('#')?.parse().ok()
}

fn location(text: &str) -> Option<Location> {
    let numbers: Vec<_> = text.split([',', ' ']).filter(|it| !it.is_empty()).collect();
    let [latitude, longitude] = numbers[..] else { return None };
    Some(Location::new(latitude.parse().ok()?, longitude.parse().ok()?)).filter(Location::is_valid)
}

fn checked_name(name: &str) -> Outcome<&str> {
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "-_+.".contains(it));
    match is_plain && name.chars().count() <= 32 {
        true => Ok(name),
        false => Err("a name is up to 32 letters, digits and any of - _ + .".into()),
    }
}

fn checked_language(tag: &str) -> Outcome<&str> {
    let is_part =
        |part: &str| !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric());
    let language = tag.split('-').next().unwrap_or_default();
    match (2..=3).contains(&language.len()) && tag.split('-').all(is_part) {
        true => Ok(tag),
        false => {
            Err(format!("a name is one word, and {tag} is no language such as es or pt-BR").into())
        }
    }
}
