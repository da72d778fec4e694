//! Decodes a folder of captured payloads, and prints what a bot would be given.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use botmesh_spi::Account;
use botmesh_telegram::{Decoded, Decoder};

/// Describes one payload, a line for each event.
type Describe = fn(&[u8]) -> Result<Vec<String>>;

/// Reads every `.json` file in `dir`, and fails at the end if any was unreadable.
pub(crate) fn run(transport: &str, dir: &Path) -> Result<()> {
    let describe: Describe = match transport {
        "telegram" => telegram,
        "discord" => discord,
        "whatsapp" => |payload| meta(botmesh_meta::Decoder::default().decode(payload)?),
        "messenger" | "instagram" => {
            |payload| meta(botmesh_messenger::Decoder::default().decode(payload)?)
        }
        _ => bail!(
            "there is no decoder for `{transport}`; there are for `telegram`, `whatsapp`, `messenger`, `instagram` and `discord`"
        ),
    };
    let files = payloads(dir).with_context(|| format!("cannot list {}", dir.display()))?;
    ensure!(!files.is_empty(), "there are no .json files in {}", dir.display());

    let mut out = io::stdout().lock();
    let mut unreadable = 0;
    for file in &files {
        writeln!(out, "{}", file.strip_prefix(dir)?.display())?;
        match fs::read(file).map_err(Into::into).and_then(|payload| describe(&payload)) {
            Ok(lines) => lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?,
            Err(err) => {
                unreadable += 1;
                writeln!(out, "  UNREADABLE: {err}")?;
            }
        }
    }
    ensure!(unreadable == 0, "{unreadable} of {} files could not be read", files.len());
    Ok(writeln!(out, "files read: {}", files.len())?)
}

fn payloads(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files =
        fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    Ok(files)
}

/// Events are printed as JSON, because their `Debug` hides the text.
fn telegram(payload: &[u8]) -> Result<Vec<String>> {
    // An update does not say which bot it was for, so nothing here counts as a mention of it.
    Ok(match Decoder::new(Account::new("bot")).decode(payload)? {
        Decoded::Events(events) => {
            events.iter().map(serde_json::to_string).collect::<Result<_, _>>()?
        }
        Decoded::Vote(vote) => {
            let vote = serde_json::to_string(&vote)?;
            vec![format!("a vote, whose chat only the bot that sent the poll knows: {vote}")]
        }
        Decoded::Ignored(kind) => {
            vec![format!("no event: the transport does not ask for `{kind}`")]
        }
        other => bail!("there is no way to show {other:?}"),
    })
}

fn discord(payload: &[u8]) -> Result<Vec<String>> {
    use botmesh_discord::Decoded::{Events, Ignored, Interaction, Role, Vote};

    // An interaction that was captured over HTTP is the same without the frame.
    let mut frame: serde_json::Value = serde_json::from_slice(payload)?;
    if frame.get("op").is_none() && frame.get("token").is_some() {
        frame = serde_json::json!({ "op": 0, "t": "INTERACTION_CREATE", "d": frame });
    }
    // A frame does not say which bot it was for, so nothing here counts as its own or mentions it.
    let decoder = botmesh_discord::Decoder::new(Account::new("bot"));
    Ok(match decoder.decode(&serde_json::to_vec(&frame)?)? {
        Events(events) => events.iter().map(serde_json::to_string).collect::<Result<_, _>>()?,
        Interaction(it) => vec![format!("an interaction: {}", serde_json::to_string(&it.event)?)],
        Vote { event, is_added } => {
            let change = if is_added { "cast" } else { "taken back" };
            vec![format!("a vote {change}: {}", serde_json::to_string(&event)?)]
        }
        Role(role) => vec![format!("no event: the bot's role is {role}")],
        Ignored(what) => vec![format!("no event: {what}")],
        other => bail!("there is no way to show {other:?}"),
    })
}

fn meta(items: Vec<botmesh_meta::Decoded>) -> Result<Vec<String>> {
    use botmesh_meta::Decoded::{Event, Fault, News};

    ensure!(!items.is_empty(), "nothing was found in it");
    let describe = |item| match item {
        Event(event) => Ok(serde_json::to_string(&event)?),
        News { account, news } => {
            Ok(format!("news for {account}: {}", serde_json::to_string(&news)?))
        }
        Fault(error) => Ok(format!("an error event: {error}")),
        other => bail!("there is no way to show {other:?}"),
    };
    items.into_iter().map(describe).collect()
}
