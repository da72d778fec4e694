//! What a start asks Discord: who the bot is, what it may read, and to list its commands.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use botmesh_spi::{Account, Command, Host, Id, Refusal, TransportError};
use reqwest::Method;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use twilight_gateway::Intents;

use crate::{
    address::snowflake,
    api::{Api, Failure, Request},
    config::Settings,
    session::Session,
};

/// Either flag grants the message content intent: one after Discord's review, one before it is due.
const MESSAGE_CONTENT_FLAGS: u64 = 1 << 18 | 1 << 19;
const MAX_COMMANDS: usize = 100;

const UNPRIVILEGED: Intents = Intents::GUILDS
    .union(Intents::GUILD_MESSAGES)
    .union(Intents::GUILD_MESSAGE_REACTIONS)
    .union(Intents::GUILD_MESSAGE_TYPING)
    .union(Intents::GUILD_MESSAGE_POLLS)
    .union(Intents::DIRECT_MESSAGES)
    .union(Intents::DIRECT_MESSAGE_REACTIONS)
    .union(Intents::DIRECT_MESSAGE_TYPING)
    .union(Intents::DIRECT_MESSAGE_POLLS);

#[derive(Deserialize)]
struct User {
    id: Id,
    #[serde(default)]
    username: String,
}

#[derive(Deserialize)]
struct Application {
    id: Id,
    #[serde(default)]
    flags: u64,
    bot: Option<User>,
}

pub(crate) async fn identify(api: &Api) -> Result<Account, TransportError> {
    let user = match api.fetch(Request::get(&["users", "@me"])).await {
        Ok(user) => user,
        // A proxy may pass on only some routes.
        Err(failure) if failure.has_status(&[404]) => {
            let bot = application(api).await.ok().and_then(|application| application.bot);
            bot.or_else(|| user_in_token(api)).ok_or(failure)?
        }
        Err(failure) => return Err(failure.into()),
    };
    let User { id, username } = user;
    let mut account = Account::new(id);
    // The engine takes a handle to be one word.
    let handle: String = username.split_whitespace().collect();
    account.handle = Some(if handle.is_empty() { "bot".into() } else { handle });
    Ok(account)
}

/// A token starts with its bot's id in Base64.
fn user_in_token(api: &Api) -> Option<User> {
    let id = BASE64_STANDARD_NO_PAD.decode(api.token().expose_secret().split('.').next()?).ok()?;
    Some(User {
        id: snowflake("bot", str::from_utf8(&id).ok()?).ok()?.into(),
        username: String::new(),
    })
}

async fn application(api: &Api) -> Result<Application, Failure> {
    match api.fetch(Request::get(&["applications", "@me"])).await {
        Err(_) => api.fetch(Request::get(&["oauth2", "applications", "@me"])).await,
        found => found,
    }
}

impl Session {
    pub(crate) async fn start(
        api: Arc<Api>,
        settings: Settings,
        host: &Arc<dyn Host>,
        commands: &[Command],
    ) -> Result<Self, TransportError> {
        let account = identify(&api).await?;
        let (application, flags) = match application(&api).await {
            Ok(Application { id, flags, .. }) => (id, flags),
            Err(failure) => {
                host.report(in_context(
                    "cannot ask whether the bot may read message content",
                    failure,
                ));
                // All but the oldest applications share their bot's id. The gateway will tell.
                (account.id.clone(), 0)
            }
        };
        let mut intents = UNPRIVILEGED;
        intents.set(
            Intents::MESSAGE_CONTENT,
            settings.message_content.unwrap_or(flags & MESSAGE_CONTENT_FLAGS != 0),
        );
        let session = Self {
            account,
            application: application.into(),
            commands: commands.to_vec().into(),
            intents,
            settings,
            api,
            host: Arc::downgrade(host),
            new_token: Default::default(),
            interactions: Default::default(),
            nonces: Default::default(),
        };
        session.offer_commands(&**host).await;
        Ok(session)
    }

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
        let request = Request::new(Method::PUT, &["applications", &application, "commands"]);
        let registered =
            self.api.perform(request.json(&listed.iter().map(slash_command).collect())).await;
        registered
            .map_err(|failure| in_context("the slash commands were not registered", failure))?;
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

pub(crate) fn in_context(context: &str, failure: Failure) -> TransportError {
    let error = TransportError::from(failure);
    TransportError::new(error.class(), format!("{context}: {error}"))
}
