//! A real bot on the fake.

use std::time::Duration;

use botmesh_core::{Event, prelude::*};
use botmesh_discord::Discord;
use fake_discord::{BOT_ID, Chat, FakeDiscord, Sent, TOKEN, events};
use tokio::{sync::mpsc, time::timeout};

pub(crate) const USER: u64 = 20;
pub(crate) const DIRECT: Chat = Chat::direct(10);
pub(crate) const CHANNEL: Chat = Chat::guild(1, 11);
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) fn transport(fake: &FakeDiscord, token: &str) -> Discord {
    Discord::new(token).api_url(fake.url()).unwrap().gateway_url(fake.gateway_url()).unwrap()
}

pub(crate) fn config() -> Config {
    Config::new().quiet_window(Duration::ZERO).pacing(false)
}

pub(crate) fn bot() -> Builder {
    Bot::builder(MemoryStore::default()).config(config())
}

pub(crate) fn echo_bot() -> Builder {
    bot().on_message(async |ctx: Ctx| Ok(ctx.reply(ctx.text().to_owned()).await?))
}

pub(crate) fn direct_chat() -> ChatKey {
    ChatKey::new("discord", &BOT_ID.to_string(), "dm:10")
}

pub(crate) async fn until(condition: impl Fn() -> bool) {
    let polled = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(PATIENCE, polled).await.expect("the condition comes to hold");
}

pub(crate) struct Rig {
    pub(crate) fake: FakeDiscord,
    pub(crate) discord: Discord,
    pub(crate) bot: Bot,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Rig {
    pub(crate) async fn start(bot: Builder) -> Self {
        let rig = Self::launch(FakeDiscord::start().await, |discord| discord, bot).await;
        rig.fake.wait_for_sessions(1).await;
        rig
    }

    /// Does not wait for the gateway.
    pub(crate) async fn launch(
        fake: FakeDiscord,
        configure: fn(Discord) -> Discord,
        bot: Builder,
    ) -> Self {
        fake.add_channel(DIRECT);
        let (discord, (sender, events)) =
            (configure(transport(&fake, TOKEN)), mpsc::unbounded_channel());
        let bot = bot.transport(discord.clone()).on_event(async move |_, event| {
            let _ = sender.send(event);
            Ok(())
        });
        let bot = bot.build().unwrap();
        bot.start().await.unwrap();
        Self { fake, discord, bot, events }
    }

    pub(crate) fn say(&self, chat: Chat, text: &str) {
        self.fake.dispatch(&events::message(chat, USER, text));
    }

    pub(crate) async fn expect(&self, chat: Chat, text: &str) -> Sent {
        let sent = self.fake.next_message(chat.channel).await;
        assert_eq!(sent.content, text);
        sent
    }

    pub(crate) async fn send(&self, content: impl Into<Content>) -> Sent {
        self.bot.send(&direct_chat(), content.into()).await.unwrap();
        self.fake.next_message(DIRECT.channel).await
    }

    /// Skips events until `pick` takes one.
    pub(crate) async fn event<T>(&mut self, pick: impl Fn(Event) -> Option<T>) -> T {
        loop {
            let event = timeout(PATIENCE, self.events.recv()).await.expect("the event comes");
            if let Some(found) = pick(event.unwrap()) {
                return found;
            }
        }
    }

    pub(crate) async fn expect_error(&mut self, words: &str) {
        self.event(|event| match event {
            Event::Error { error, .. } => error.to_string().contains(words).then_some(()),
            _ => None,
        })
        .await;
    }
}
