//! Settings from the environment. Setting a variable is unsafe, so a child process reads them.

use std::{env, process::Command};

use botmesh_messenger::{Instagram, Messenger};

#[test]
#[ignore = "the other test runs it with an environment"]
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
    for (variables, expected) in [
        (pages.to_owned(), r#"accounts: ["1", "2"]"#),
        (pages.to_owned(), "INSTAGRAM_TOKEN is not set"),
        (instagram.to_owned(), "META_APP_SECRET is not set"),
        (format!("{instagram} GRAPH_API_VERSION=25"), r#"version: "v25.0", accounts: ["9"]"#),
        (format!("{instagram} INSTAGRAM_LOGIN=Facebook"), "Ok(Instagram"),
        (format!("{instagram} INSTAGRAM_LOGIN=page"), "INSTAGRAM_LOGIN must be"),
    ] {
        let common = "META_VERIFY_TOKEN=v GRAPH_API_URL=http://127.0.0.1:1";
        let shown = settings_from(&format!("{common} {variables}"));
        assert!(shown.contains(expected), "{shown}");
    }
}
