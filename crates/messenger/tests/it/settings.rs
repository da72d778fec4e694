//! Settings from the environment. Setting a variable is unsafe, so a child process reads them.

use std::{env, process::Command};

use botmesh_messenger::{Instagram, Messenger};

use crate::rig::app;

#[test]
#[ignore = "other tests run it with an environment"]
fn print_settings() {
    let messenger = Messenger::from_env().map_err(|err| err.to_string());
    println!("{messenger:?} {:?}", Instagram::from_env().map_err(|err| err.to_string()));
}

fn settings_from(variables: &str) -> String {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--ignored", "--nocapture", "print_settings"]).env_clear();
    child.envs(variables.split(' ').map(|it| it.split_once('=').unwrap()));
    String::from_utf8(child.output().unwrap().stdout).unwrap()
}

#[test]
fn each_variable_is_read_and_a_mistake_names_it() {
    let instagram = "INSTAGRAM_APP_SECRET=s INSTAGRAM_TOKEN=t INSTAGRAM_ACCOUNT_ID=9";
    let pages = "META_APP_SECRET=s MESSENGER_TOKEN=a,b MESSENGER_PAGE_ID=1,2";
    let linked = "INSTAGRAM_LOGIN=facebook META_APP_SECRET=s INSTAGRAM_ACCOUNT_ID=8,9";
    let shared = "INSTAGRAM_TOKEN must be a different one for each";
    for (variables, expected) in [
        (pages.to_owned(), r#"accounts: ["1", "2"]"#),
        (pages.to_owned(), "INSTAGRAM_TOKEN is not set"),
        (instagram.to_owned(), "META_APP_SECRET is not set"),
        (format!("{instagram} GRAPH_API_VERSION=25"), r#"version: "v25.0", accounts: ["9"]"#),
        (format!("{instagram} INSTAGRAM_LOGIN=Facebook META_APP_SECRET=s"), "Ok(Instagram"),
        // Instagram's own secret is not read through a Page.
        (format!("{instagram} INSTAGRAM_LOGIN=facebook"), r#"") Err("META_APP_SECRET is not set"#),
        (format!("{linked} INSTAGRAM_TOKEN=a,b,"), r#"accounts: ["8", "9"]"#),
        (format!("{linked} INSTAGRAM_TOKEN=a"), shared),
        (format!("{linked} INSTAGRAM_TOKEN=a,a"), shared),
        (format!("{instagram} INSTAGRAM_LOGIN=page"), "INSTAGRAM_LOGIN must be"),
    ] {
        let common = "META_VERIFY_TOKEN=v GRAPH_API_URL=http://127.0.0.1:1";
        let shown = settings_from(&format!("{common} {variables}"));
        assert!(shown.contains(expected), "{shown}");
    }
}

#[test]
fn accounts_that_go_through_pages_cannot_share_a_token() {
    let linked = Instagram::through_page(app(), "8", "first").unwrap();
    for token in ["first", " Bearer first\n"] {
        let error = linked.clone().account("9", token).unwrap_err().to_string();
        assert!(error.contains("wrong Page") && !error.contains("first"), "{error}");
    }
    let both = linked.clone().account("8", "first").unwrap().account("9", "second").unwrap();
    assert!(both.replace_token("9", "first").unwrap_err().to_string().contains("wrong Page"));
    linked.account("8", "second").unwrap().account("9", "first").unwrap();
    // These name the account in each call, so Meta refuses a token that is not its own.
    Instagram::new(app(), "8", "first").unwrap().account("9", "first").unwrap();
}
