//! What a start asks Discord: who the bot is, and what it may read.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use botmesh_spi::{Account, Command, Host, Id, TransportError};
use secrecy::ExposeSecret;
use serde::Deserialize;
use twilight_gateway::Intents;

use crate::{
    address::snowflake,
    api::{Api, Failure, Request},
    config::Settings,
    session::Session,
};

/// Either flag grants the message content intent: one after Discord's review, one before it is due.
const MESSAGE_CONTENT_FLAGS: u64 = 1 << 18 | 1 << 19;
const NO_SUCH_ROUTE: [u16; 2] = [404, 405];
/// The account of a bot that neither the API nor its token names.
pub(crate) const UNNAMED: &str = "bot";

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

pub(crate) async fn identify(api: &Api, settings: &Settings) -> Result<Account, TransportError> {
    let user = match api.fetch(Request::get(&["users", "@me"])).await {
        Ok(user) => user,
        // A proxy may pass on only some routes.
        Err(failure) if failure.has_status(&NO_SUCH_ROUTE) => {
            match application(api).await?.and_then(|application| application.bot) {
                Some(bot) => bot,
                None => unnamed_user(api, settings).await?,
            }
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

/// Only the gateway can name this bot. A session is too dear to open for that, on every replica.
async fn unnamed_user(api: &Api, settings: &Settings) -> Result<User, Failure> {
    // Nothing has vouched for the token or the URL yet.
    if let Err(failure) = api.perform(Request::get(&["gateway", "bot"])).await
        && (failure.has_status(&[401])
            || (failure.has_status(&NO_SUCH_ROUTE) && settings.gateway_url.is_none()))
    {
        return Err(failure);
    }
    Ok(user_in_token(api).unwrap_or_else(|| User { id: UNNAMED.into(), username: String::new() }))
}

/// A token starts with its bot's id in Base64.
fn user_in_token(api: &Api) -> Option<User> {
    let id = BASE64_STANDARD_NO_PAD.decode(api.token().expose_secret().split('.').next()?).ok()?;
    Some(User {
        id: snowflake("bot", str::from_utf8(&id).ok()?).ok()?.into(),
        username: String::new(),
    })
}

/// `None` if the server has no route for it.
async fn application(api: &Api) -> Result<Option<Application>, Failure> {
    for path in [&["applications", "@me"][..], &["oauth2", "applications", "@me"]] {
        match api.fetch(Request::get(path)).await {
            Err(failure) if failure.has_status(&NO_SUCH_ROUTE) => {}
            found => return found.map(Some),
        }
    }
    Ok(None)
}

impl Session {
    pub(crate) async fn start(
        api: Arc<Api>,
        settings: Settings,
        host: &Arc<dyn Host>,
        commands: &[Command],
    ) -> Result<Self, TransportError> {
        let account = identify(&api, &settings).await?;
        let (application, is_granted) = match application(&api).await {
            Ok(Some(Application { id, flags, .. })) => (id, flags & MESSAGE_CONTENT_FLAGS != 0),
            Err(failure) if settings.message_content.is_none() => {
                return Err(failure.during("cannot ask whether the bot may read message content"));
            }
            // The gateway names the application, and says if it refuses the intent. Not to ask for
            // it would lose messages in silence.
            _ => (account.id.clone(), true),
        };
        let mut intents = UNPRIVILEGED;
        intents.set(Intents::MESSAGE_CONTENT, settings.message_content.unwrap_or(is_granted));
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
}
