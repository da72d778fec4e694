//! Settings from the environment.

use botmesh_spi::config::{self, ConfigError};
use reqwest::Url;

use crate::{Telegram, Webhook};

const TOKEN: &str = "TELEGRAM_TOKEN";
const API_URL: &str = "TELEGRAM_API_URL";
const WEBHOOK_SECRET: &str = "TELEGRAM_WEBHOOK_SECRET";
const WEBHOOK_URL: &str = "TELEGRAM_WEBHOOK_URL";

impl Telegram {
    /// Reads the settings from the environment. An empty variable counts as unset.
    ///
    /// | Variable | Meaning |
    /// |---|---|
    /// | `TELEGRAM_TOKEN` | The bot's token. Required. |
    /// | `TELEGRAM_WEBHOOK_SECRET` | Serve a [`Webhook`] with this secret instead of polling. |
    /// | `TELEGRAM_WEBHOOK_URL` | Register the webhook at this [URL](Webhook::public_url). |
    /// | `TELEGRAM_API_URL` | Use [another server](Self::api_url). |
    pub fn from_env() -> Result<Self, ConfigError> {
        from_variables(config::variable)
    }
}

fn from_variables(
    read: impl Fn(&'static str) -> Result<Option<String>, ConfigError>,
) -> Result<Telegram, ConfigError> {
    let hint = "ask @BotFather on Telegram for a bot token";
    let mut telegram =
        Telegram::new(read(TOKEN)?.ok_or(ConfigError::Missing { variable: TOKEN, hint })?);
    if let Some(url) = read(API_URL)? {
        telegram = telegram.api_url(url).map_err(|err| err.of(API_URL))?;
    }
    let webhook = read(WEBHOOK_SECRET)?.map(Webhook::new).transpose();
    match (webhook.map_err(|err| err.of(WEBHOOK_SECRET))?, read(WEBHOOK_URL)?) {
        (None, None) => Ok(telegram),
        (Some(webhook), None) => Ok(telegram.webhook(webhook)),
        (Some(webhook), Some(url)) => {
            Ok(telegram.webhook(webhook.public_url(url).map_err(|err| err.of(WEBHOOK_URL))?))
        }
        (None, Some(_)) => Err(ConfigError::Missing {
            variable: WEBHOOK_SECRET,
            hint: "TELEGRAM_WEBHOOK_URL asks for a webhook, and a webhook needs a secret",
        }),
    }
}

pub(crate) fn http_url(setting: &'static str, text: &str) -> Result<Url, ConfigError> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(
        ConfigError::Invalid { setting, expected: "a URL that starts with https:// or http://" },
    )
}

// Setting a real variable is unsafe, so these cannot be integration tests.
#[cfg(test)]
mod tests {
    use botmesh_spi::{Transport, web::Route};

    use super::*;

    fn configure(variables: &[(&str, &str)]) -> Result<Telegram, ConfigError> {
        from_variables(|name| {
            let found = variables.iter().find(|(variable, _)| *variable == name);
            Ok(found.map(|(_, value)| value.to_string()))
        })
    }

    #[test]
    fn the_secret_chooses_between_polling_and_a_webhook() {
        assert_eq!(configure(&[(TOKEN, "t")]).unwrap().routes(), []);
        let called = configure(&[(TOKEN, "t"), (WEBHOOK_SECRET, "secret")]).unwrap();
        assert_eq!(called.routes(), [Route::Exact("/webhooks/telegram".into())]);
    }

    #[test]
    fn an_error_names_the_variable_and_not_its_value() {
        let token = (TOKEN, "t");
        let cases: [(&[_], _); 5] = [
            (&[], TOKEN),
            (&[token, (API_URL, "oops:8081")], API_URL),
            (&[token, (WEBHOOK_SECRET, "oops!")], WEBHOOK_SECRET),
            (&[token, (WEBHOOK_URL, "https://oops.example")], WEBHOOK_SECRET),
            (&[token, (WEBHOOK_SECRET, "s"), (WEBHOOK_URL, "oops")], WEBHOOK_URL),
        ];
        for (variables, blamed) in cases {
            let error = configure(variables).unwrap_err().to_string();
            assert!(error.starts_with(blamed) && !error.contains("oops"), "{error}");
        }
    }
}
