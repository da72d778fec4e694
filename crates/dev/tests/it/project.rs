//! `botmesh new` and `botmesh dev`.
//!
//! Projects start from this workspace's lock file and share its target folder, so they build offline.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use crate::support::{Terminal, complaint, pipe, printed, profile_folder, replies};

fn within(folder: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("CARGO_NET_OFFLINE", "true");
    command.env("CARGO_TARGET_DIR", profile_folder().parent().unwrap());
    command
}

fn botmesh(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = within(folder, env!("CARGO_BIN_EXE_botmesh"));
    command.args(arguments);
    command
}

fn new(folder: &Path, arguments: &[&str]) -> Output {
    botmesh(folder, &["new"]).args(arguments).output().unwrap()
}

#[track_caller]
fn cargo(project: &Path, arguments: &str) -> String {
    printed(within(project, env!("CARGO")).args(arguments.split(' ')).output().unwrap())
}

fn edit(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old));
    fs::write(file, text.replace(old, new)).unwrap();
}

/// One test, as the steps share a build.
#[test]
fn a_new_project_passes_its_tests_and_is_rebuilt_around_its_conversation() {
    // Always the same path, or each run would leave its own files in the target folder.
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    let project = folder.join("first-bot");
    let _ = fs::remove_dir_all(&project);
    printed(new(&folder, &["first-bot", "--store", "memory"]));
    assert!(cargo(&project, "test --tests --examples").contains("2 passed"));
    assert!(!cargo(&project, "tree --edges normal").contains("botmesh-dev"));

    let scripted = printed(pipe(&mut botmesh(&project, &["dev"]), "where is\nmy order?"));
    assert_eq!(replies(&scripted), ["You said: where is my order?"]);

    let mut terminal = Terminal::open(botmesh(&project, &["dev"]));
    let mut enter = |line: &str, prompt: &str| {
        terminal.expect(prompt);
        terminal.press(&format!("{line}\r"));
        terminal.expect("\n");
    };
    enter(":user visitor", "customer> ");
    enter("signup", "visitor> ");
    enter(":skip 3h", "visitor> ");
    terminal.expect("3h later");

    let mut second = Terminal::open(botmesh(&project, &["dev"]));
    second.expect("another `botmesh dev` is running");

    let library = project.join("src/lib.rs");
    edit(&library, "format!(\"Welcome,", "formt!(\"Greetings,");
    terminal.expect("cannot find macro `formt`");
    terminal.expect("the old bot goes on");
    terminal.press("Visitor\r");
    terminal.expect("bot> Which plan?");

    terminal.press(":sta");
    edit(&library, "formt!", "format!");
    terminal.expect("rebuilt");
    terminal.press("te\r");
    terminal.expect("signup waits for plan, for another 23h");
    terminal.expect("time skipped  3h");
    terminal.expect("visitor> ");
    terminal.press(":tap team\r");
    terminal.expect("bot> Greetings, Visitor!");
    terminal.expect("visitor> ");
    assert!(terminal.leave().success());

    let mut terminal = Terminal::open(botmesh(&project, &["dev", "--fresh"]));
    terminal.expect("customer> ");
    assert!(terminal.leave().success());
}

/// Building them all would take minutes. Cargo resolves each one, and rustfmt parses it.
#[test]
fn every_transport_goes_with_every_store() {
    let folder = tempfile::tempdir().unwrap();
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for transport in
        ["webchat", "telegram", "whatsapp", "baileys", "messenger", "instagram", "discord"]
    {
        for store in ["sqlite", "postgres", "redis", "memory"] {
            let name = format!("{transport}-{store}");
            printed(new(folder.path(), &[&name, "-t", transport, "-s", store]));
            let project = folder.path().join(&name);
            let tree = cargo(&project, "tree --edges normal --depth 1");
            let mut rustfmt = Command::new("rustfmt");
            printed(
                rustfmt
                    .args(["--check", "--edition=2024"])
                    .arg(project.join("src/main.rs"))
                    .output()
                    .unwrap(),
            );

            let main = fs::read_to_string(project.join("src/main.rs")).unwrap();
            let imports = main.lines().filter_map(|line| line.strip_prefix("use botmesh_"));
            for (library, items) in imports.filter_map(|it| it.strip_suffix(';')?.split_once("::"))
            {
                let library = library.replace('_', "-");
                assert!(tree.contains(&format!("botmesh-{library} ")), "{name} lacks {library}");
                let root = fs::read_to_string(crates.join(&library).join("src/lib.rs")).unwrap();
                for item in items.trim_matches(['{', '}']).split(", ") {
                    assert!(root.contains(item.trim_end_matches("::*")), "{library} has no {item}");
                }
            }
            let code = main.split_once("async fn main").unwrap().1.to_lowercase();
            assert!(
                code.contains(&format!("{transport}::"))
                    && code.contains(&format!("{store}store::"))
            );
        }
    }
}

#[test]
fn git_sees_neither_secrets_nor_data() {
    let folder = tempfile::tempdir().unwrap();
    printed(new(folder.path(), &["bot"]));
    let git = |arguments: &[&str]| {
        printed(within(&folder.path().join("bot"), "git").args(arguments).output().unwrap())
    };
    git(&["init", "--quiet"]);
    let private = [".env", ".env.production", "data/bot.db", "bot.db-wal", ".botmesh/history"];
    let ignored = git(&[&["check-ignore", ".env.example", "Cargo.lock"], &private[..]].concat());
    assert_eq!(ignored.lines().collect::<Vec<_>>(), private);
}

#[test]
fn a_project_can_depend_on_a_git_url() {
    let folder = tempfile::tempdir().unwrap();
    printed(new(folder.path(), &["bot", "--botmesh", "git@git.example:team/botmesh.git"]));
    let manifest = fs::read_to_string(folder.path().join("bot/Cargo.toml")).unwrap();
    assert!(
        manifest.contains(r#"botmesh-core = { git = "ssh://git@git.example/team/botmesh.git" }"#)
    );
    assert!(!manifest.contains("path ="));
    cargo(&folder.path().join("bot"), "metadata --no-deps --format-version 1");
}

#[test]
fn mistakes_are_explained_and_leave_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("taken")).unwrap();
    for (arguments, expected) in [
        (&["taken"][..], "taken exists already"),
        (&["My Bot"], "starting with a letter"),
        (&["1bot"], "starting with a letter"),
        (&["."], "give the name of a new folder"),
        (&["match"], "a Rust keyword"),
        (&["tokio"], "has that name"),
        (&["botmesh-core"], "has that name"),
        (&["bot", "--transport", "fax"], "telegram"),
        (&["bot", "--botmesh", "taken"], "taken is not a botmesh checkout"),
    ] {
        let complaint = complaint(new(folder.path(), arguments));
        assert!(complaint.contains(expected), "{arguments:?}: {complaint}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_dir(folder.path().join("taken")).unwrap().count(), 0);

    let dev = || complaint(botmesh(folder.path(), &["dev"]).output().unwrap());
    assert!(dev().contains("make one with `botmesh new NAME`"));
    cargo(folder.path(), "init --vcs none --name plain");
    assert!(dev().contains("the project has no examples/simulator.rs"));
}
