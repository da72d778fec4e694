//! Commands, and how they are recognised.

use crate::Phrase;

/// A command such as `/help`. A plain `&str` converts into one.
///
/// A command does not wait for the quiet window. It is recognised in any letter case, and what
/// follows it is in [`Turn::args`](crate::Turn::args).
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    pub(crate) name: String,
    about: Phrase,
    pub(crate) interrupting: bool,
    pub(crate) during_handoff: bool,
}

impl Command {
    /// The command with this name. A leading `/` is optional.
    pub fn new(name: &str) -> Self {
        let name = name.strip_prefix('/').unwrap_or(name).to_lowercase();
        let interrupting = matches!(name.as_str(), "cancel" | "reset");
        Self { name, about: "".into(), interrupting, during_handoff: false }
    }

    /// What it does, for `/help` and for platforms that show a menu of commands.
    pub fn description(self, description: impl Into<Phrase>) -> Self {
        Self { about: description.into(), ..self }
    }

    /// Whether it drops its sender's running plan, and cancels their unread messages and their
    /// waiting conversation. By default `/cancel` and `/reset` do.
    pub fn interrupting(self, interrupting: bool) -> Self {
        Self { interrupting, ..self }
    }

    /// Lets it run while a person has the chat.
    pub fn during_handoff(self) -> Self {
        Self { during_handoff: true, ..self }
    }

    /// Its name, in lower case and without the prefix.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its [description](Self::description).
    pub fn about(&self) -> &Phrase {
        &self.about
    }
}

impl From<&str> for Command {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

/// Text that has the form of a command.
pub(crate) struct Parsed<'a> {
    pub(crate) name: &'a str,
    /// The `name` of `/command@name`.
    pub(crate) addressee: Option<&'a str>,
    pub(crate) args: &'a str,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(text: &'a str, prefix: &str) -> Option<Self> {
        let text = text.trim_start().strip_prefix(prefix)?;
        let (word, args) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let (name, addressee) = word.split_once('@').map_or((word, None), |(n, a)| (n, Some(a)));
        is_name(name).then(|| Self { name, addressee, args: args.trim() })
    }
}

pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}
