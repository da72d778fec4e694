//! Installing the sidecar, with scripts in place of Node and npm.
#![cfg(unix)]

use std::{fs, path::Path, process::Command, time::Duration};

use botmesh_baileys_bridge::Baileys;
use tokio::time::timeout;

use crate::{fake::baileys, rig::*};

fn in_cache(folder: &Path) -> Baileys {
    baileys("ws://127.0.0.1:1".into(), None).cache_dir(folder.join("cache"))
}

/// Another process writes it, as a file that this one has had open may be too busy to run.
fn script(path: &Path, body: &str) -> std::path::PathBuf {
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    assert!(Command::new("sh").args(["-c", write]).arg(path).arg(body).status().unwrap().success());
    path.into()
}

#[tokio::test]
async fn a_start_names_what_is_missing() {
    let temporary = tempfile::tempdir().unwrap();
    let (folder, absent) = (temporary.path(), temporary.path().join("absent"));
    let offline = "echo 'npm error code ENOTFOUND' >&2; echo 'npm error user:password' >&2; exit 1";
    for (baileys, expected) in [
        (in_cache(folder).node(&absent), "needs Node 20 or newer"),
        (in_cache(folder).node(script(&folder.join("node"), "echo v18.1.0")), "is 18.1.0"),
        (in_cache(folder).npm(&absent), "npm is needed"),
        (in_cache(folder).npm(script(&folder.join("npm"), offline)), "failed (ENOTFOUND)"),
    ] {
        let bot = Heard::default().builder(&Disk::default(), baileys).build().unwrap();
        let error = bot.start().await.unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("password"), "{error}");
    }
}

#[tokio::test]
async fn an_interrupted_install_is_redone_and_simultaneous_ones_are_one() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let slow = in_cache(folder).npm(script(&folder.join("slow"), "exec sleep 5"));
    assert!(timeout(Duration::from_millis(500), slow.install()).await.is_err());
    fs::create_dir_all(folder.join("cache/baileys-unfinished-killed/src")).unwrap();

    let npm = script(&folder.join("npm"), r#"sleep 0.3; echo "$@" >> ../../runs"#);
    let baileys = in_cache(folder).npm(npm);
    tokio::try_join!(baileys.install(), baileys.install(), baileys.install()).unwrap();
    let runs = fs::read_to_string(folder.join("runs")).unwrap();
    assert!(runs.lines().count() == 1 && runs.starts_with("ci --omit=dev --ignore-scripts"));
    assert_eq!(fs::read_dir(folder.join("cache")).unwrap().count(), 2, "the sidecar and the lock");
}
