//! The bot's commands as the application's slash commands.

use botmesh_spi::{Command, Host, Refusal, TransportError};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{api::Request, session::Session, setup::UNNAMED};

const MAX_COMMANDS: usize = 100;

impl Session {
    /// A bot works without its commands. One that has none leaves alone any that were registered otherwise.
    pub(crate) async fn offer_commands(&self, host: &dyn Host) {
        let has_commands = !self.commands.lock().is_empty();
        if has_commands && let Err(error) = self.register_commands().await {
            host.report(error);
        }
    }

    pub(crate) async fn register_commands(&self) -> Result<(), TransportError> {
        let (mut listed, mut left_out): (Vec<_>, Vec<_>) =
            self.commands.lock().iter().cloned().partition(has_valid_name);
        left_out.extend(listed.drain(MAX_COMMANDS.min(listed.len())..));
        let application = self.application.lock().clone();
        if application == UNNAMED {
            // They are offered again when the gateway names it.
            return Ok(());
        }
        let request = Request::new(Method::PUT, &["applications", &application, "commands"]);
        let registered =
            self.api.perform(request.json(&listed.iter().map(slash_command).collect())).await;
        registered.map_err(|failure| failure.during("the slash commands were not registered"))?;
        if left_out.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = left_out.iter().map(|command| &command.name).collect();
        let detail = format!(
            "Discord lists {MAX_COMMANDS} commands, named with up to 32 letters, digits, `-` or `_`, so not {names:?}"
        );
        Err(TransportError::permanent(Refusal::Invalid, detail))
    }
}

fn has_valid_name(Command { name, .. }: &Command) -> bool {
    (1..=32).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
}

fn slash_command(Command { name, description, .. }: &Command) -> Value {
    // Discord needs a description, of up to 100 characters.
    let description = if description.trim().is_empty() { name } else { description.trim() };
    json!({
        "type": 1,
        "name": name,
        "description": description.chars().take(100).collect::<String>(),
        "options": [{ "type": 3, "name": "text", "description": "…", "required": false }],
    })
}
