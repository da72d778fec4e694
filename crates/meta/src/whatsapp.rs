//! The handle that applications hold.

use botmesh_graph::{App, Graph, Request, Webhook};
use botmesh_spi::{Failures, Id, Media, Source, TransportError, config::ConfigError};
use serde_json::Value;

use crate::{
    Decoder,
    errors::{WHATSAPP, invalid},
    files::File,
};

/// One or more business numbers of a Meta app. Each is an account, named by its phone number id.
///
/// Clones are handles to the same numbers: configure it, keep a clone, and give the other to the
/// engine.
#[derive(Clone, Debug)]
pub struct WhatsApp {
    pub(crate) graph: Graph,
    pub(crate) webhook: Webhook,
    pub(crate) decoder: Decoder,
    pub(crate) messages_per_second: u32,
    pub(crate) rewrite_test_recipients: bool,
}

impl WhatsApp {
    /// The number with this id, which is not the number that people dial. The token is first used, and
    /// so checked, by the first send.
    pub fn new(
        app: App,
        phone_number_id: impl AsRef<str>,
        token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        Self::without_numbers(app).number(phone_number_id, token)
    }

    /// Reads the settings from the environment. An empty variable counts as unset.
    ///
    /// | Variable | Meaning |
    /// |---|---|
    /// | `META_APP_SECRET`, `META_VERIFY_TOKEN` | The [`App`]. Required. |
    /// | `WHATSAPP_PHONE_NUMBER_ID` | One id, or several with commas between them. Required. |
    /// | `WHATSAPP_TOKEN` | One access token for all of them, or one for each. Required. |
    /// | `GRAPH_API_URL` | Use [another server](Self::api_url). |
    /// | `GRAPH_API_VERSION` | Use [another version](Self::api_version). |
    pub fn from_env() -> Result<Self, ConfigError> {
        let mut whatsapp = Self::without_numbers(App::from_env()?);
        let hint = "it is under WhatsApp > API Setup in the Meta app's dashboard";
        whatsapp.graph.add_accounts_from_env("WHATSAPP_PHONE_NUMBER_ID", "WHATSAPP_TOKEN", hint)?;
        whatsapp.graph.configure_from_env()?;
        Ok(whatsapp)
    }

    fn without_numbers(app: App) -> Self {
        Self {
            graph: Graph::new(&WHATSAPP),
            webhook: Webhook::new(app, "/webhooks/whatsapp"),
            decoder: Decoder::default(),
            messages_per_second: 80,
            rewrite_test_recipients: false,
        }
    }

    /// Serves one more number of the same app.
    pub fn number(
        mut self,
        phone_number_id: impl AsRef<str>,
        token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        self.graph.add_account(phone_number_id.as_ref(), token.as_ref())?;
        Ok(self)
    }

    /// Serves the webhook at a path other than `/webhooks/whatsapp`.
    #[must_use]
    pub fn path(self, path: impl AsRef<str>) -> Self {
        Self { webhook: self.webhook.at(path.as_ref()), ..self }
    }

    /// Uses a server other than `https://graph.facebook.com`. The URL has no version in it.
    pub fn api_url(mut self, url: impl AsRef<str>) -> Result<Self, ConfigError> {
        self.graph.set_url(url.as_ref())?;
        Ok(self)
    }

    /// Uses another version of the Graph API, such as `v25.0`.
    pub fn api_version(mut self, version: impl AsRef<str>) -> Result<Self, ConfigError> {
        self.graph.set_version(version.as_ref())?;
        Ok(self)
    }

    /// Whether each message keeps its own JSON, to be stored with it. Off by default.
    #[must_use]
    pub fn keep_raw(self, keep_raw: bool) -> Self {
        Self { decoder: self.decoder.keep_raw(keep_raw), ..self }
    }

    /// How fast each number may send: 80 by default, 20 if it is also used in the WhatsApp Business app,
    /// and 1,000 once Meta has upgraded it. Meta counts inbound messages against the same limit.
    pub fn messages_per_second(self, messages_per_second: u32) -> Result<Self, ConfigError> {
        if !(1..=1000).contains(&messages_per_second) {
            let (setting, expected) = ("messages_per_second", "from 1 to 1000");
            return Err(ConfigError::Invalid { setting, expected });
        }
        Ok(Self { messages_per_second, ..self })
    }

    /// Whether to dial `521…` as `+52…` and `549…` as `+54…`. Meta's test numbers refuse the forms in which
    /// Mexican and Argentine users arrive. Stored ids never change. Off by default.
    #[must_use]
    pub fn rewrite_test_recipients(self, rewrite_test_recipients: bool) -> Self {
        Self { rewrite_test_recipients, ..self }
    }

    /// Switches a number to a new token, and resumes sends that were paused for want of one.
    pub fn replace_token(
        &self,
        account: &str,
        token: impl AsRef<str>,
    ) -> Result<(), TransportError> {
        self.graph.replace_token(account, token.as_ref())
    }

    /// Uploads media that has its [bytes](Source::bytes). This number can send the result as a
    /// [`Source::Id`] for 30 days.
    pub async fn upload(&self, account: &str, media: &Media) -> Result<Id, TransportError> {
        let Source::Bytes(blob) = &media.source else {
            return Err(invalid("an upload needs the file's bytes: use `Source::bytes`"));
        };
        File::new(media, &blob.0)?.upload(&self.graph, account, Failures::default()).await
    }

    /// Deletes a file that was uploaded.
    pub async fn delete_media(&self, account: &str, id: &str) -> Result<(), TransportError> {
        self.call(account, Request::delete(&[id], &Value::Null)).await.map(drop)
    }

    /// Makes any call to the Graph API with a number's token. It bypasses the engine, so it is not paced,
    /// retried or recorded.
    ///
    /// ```
    /// # use botmesh_meta::{Request, WhatsApp};
    /// # async fn example(whatsapp: WhatsApp, number: &str) -> Result<(), botmesh_spi::TransportError> {
    /// let fields = serde_json::json!({ "fields": "quality_rating" });
    /// let answer = whatsapp.call(number, Request::get(&[number], &fields)).await?;
    /// # Ok(()) }
    /// ```
    pub async fn call(&self, account: &str, request: Request<'_>) -> Result<Value, TransportError> {
        Ok(self.graph.call(account, request).await?)
    }
}
