//! The commands that nearly every bot has.

use std::fmt::Write as _;

use crate::{Command, Ctx, Delivery, Outcome, Phrase, Plugin, Setup, t};

const NAMES: [&str; 6] = ["start", "help", "reset", "cancel", "id", "ping"];

/// A plugin with `/start`, `/help`, `/reset`, `/cancel`, `/id` and `/ping`, in the user's language.
///
/// `/help` lists the bot's commands. `/cancel` ends a waiting conversation, and `/reset` also clears
/// the state of a direct chat. To reword one, give the bot a
/// [translation](crate::Builder::translations) with its id, such as `botmesh-start`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SlashCommands {
    left_out: Vec<String>,
}

impl SlashCommands {
    /// All six.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves one out, so that the application can have its own.
    pub fn without(mut self, command: &str) -> Self {
        self.left_out.push(Command::new(command).name().to_owned());
        self
    }
}

impl Plugin for SlashCommands {
    fn name(&self) -> &str {
        "slash-commands"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn install(self, mut setup: Setup) -> Outcome<Setup> {
        if let Some(name) = self.left_out.iter().find(|name| !NAMES.contains(&name.as_str())) {
            return Err(format!("expected one of {NAMES:?} to leave out, got {name:?}").into());
        }
        for name in NAMES.into_iter().filter(|name| !self.left_out.iter().any(|it| it == name)) {
            let command = Command::new(name).description(t(&format!("botmesh-about-{name}")));
            setup = setup.command(command, move |ctx| answer(name, ctx));
        }
        Ok(setup)
    }
}

async fn answer(command: &str, ctx: Ctx) -> Outcome<Delivery> {
    let reply: Phrase = match command {
        "start" => t("botmesh-start").with("prefix", ctx.bot().command_prefix()),
        "help" => help(&ctx).into(),
        "cancel" => t("botmesh-cancelled"),
        "reset" => {
            // A group's state is not one member's to clear.
            if !ctx.is_group() {
                ctx.chat_state().clear().await?;
            }
            t("botmesh-reset")
        }
        "id" => (t("botmesh-id").with("chat", ctx.chat().to_string()))
            .with("user", ctx.user().to_string()),
        _ => "pong".into(),
    };
    Ok(ctx.reply(reply).await?)
}

fn help(ctx: &Ctx) -> String {
    let mut help = ctx.translate(t("botmesh-help"));
    for command in ctx.bot().commands() {
        let _ = write!(help, "\n{}{}", ctx.bot().command_prefix(), command.name());
        let about = ctx.translate(command.about().clone());
        if !about.is_empty() {
            help.extend([" - ", &about]);
        }
    }
    help
}
