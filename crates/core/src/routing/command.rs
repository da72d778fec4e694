//! Commands, and how they are recognised.

/// A command such as `/help`. A plain `&str` converts into one.
///
/// A command does not wait for the quiet window. It is recognised in any letter case, and what
/// follows it is in [`Turn::args`](crate::Turn::args).
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) interrupting: bool,
}

impl Command {
    /// The command with this name. A leading `/` is optional.
    pub fn new(name: &str) -> Self {
        let name = name.strip_prefix('/').unwrap_or(name).to_lowercase();
        let interrupting = matches!(name.as_str(), "cancel" | "reset");
        Self { name, description: String::new(), interrupting }
    }

    /// What it does, for platforms that show a menu of commands.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: description.into(), ..self }
    }

    /// Whether it drops its sender's running plan and cancels their unread messages. By default
    /// `/cancel` and `/reset` do.
    pub fn interrupting(self, interrupting: bool) -> Self {
        Self { interrupting, ..self }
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
