//! The rules for application commands.

use std::collections::HashSet;

use super::Field;
use crate::error::Outcome;

const SLASH: u64 = 1;

pub(crate) fn check(commands: &Field) -> Outcome {
    commands.require()?;
    let mut names = HashSet::new();
    for command in commands.objects(0..=130)? {
        let kind = command.get("type").number(1..=4)?.unwrap_or(SLASH);
        if kind == SLASH {
            check_slash(&command)?;
        } else {
            command.get("name").text(1..=32)?;
            command.get("description").text(0..=0)?;
        }
        let is_new = names.insert((kind, &command.value["name"]));
        let message = "Application command names must be unique";
        command.ensure(is_new, "APPLICATION_COMMANDS_DUPLICATE_NAME", message)?;
    }
    let slashes = names.iter().filter(|(kind, _)| *kind == SLASH).count();
    commands.ensure(slashes <= 100, "BASE_TYPE_MAX_LENGTH", "Must be 100 or fewer in length.")
}

/// A slash command, or an option of one: the rules are the same.
fn check_slash(command: &Field) -> Outcome {
    let name = command.get("name");
    name.text(1..=32)?;
    let is_allowed = |c: char| (c.is_alphanumeric() && !c.is_uppercase()) || "-_'".contains(c);
    let is_valid = name.value.as_str().unwrap_or_default().chars().all(is_allowed);
    name.ensure(is_valid, "APPLICATION_COMMAND_INVALID_NAME", "Command name is invalid")?;
    command.get("description").text(1..=100)?;
    command.get("choices").objects(0..=25)?;

    let mut names = HashSet::new();
    let mut follows_optional = false;
    for option in command.get("options").objects(0..=25)? {
        option.get("type").require()?;
        option.get("type").number(1..=11)?;
        check_slash(&option)?;
        let code = "APPLICATION_COMMAND_OPTIONS_NAME_ALREADY_EXISTS";
        option.ensure(names.insert(&option.value["name"]), code, "Option names must be unique")?;
        let is_required = option.value["required"] == true;
        let message = "Required options must be placed before non-required options";
        let code = "APPLICATION_COMMAND_OPTIONS_REQUIRED_INVALID";
        option.ensure(!(is_required && follows_optional), code, message)?;
        follows_optional |= !is_required;
    }
    Ok(())
}
