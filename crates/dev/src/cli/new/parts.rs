//! What each transport and store adds to a project.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Transport {
    Webchat,
    Telegram,
    Whatsapp,
    Baileys,
    Messenger,
    Instagram,
    Discord,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Store {
    Sqlite,
    #[value(alias = "postgresql")]
    Postgres,
    Redis,
    Memory,
}

pub(super) struct Part {
    /// `None` if it is in the prelude.
    pub(super) provider: Option<Provider>,
    /// For a transport, an expression. For a store, statements that bind `store`.
    pub(super) code: &'static str,
    /// Its lines of `.env.example`.
    pub(super) variables: &'static str,
    /// Its paragraph of the README.
    pub(super) set_up: &'static str,
}

pub(super) struct Provider {
    /// The crate's folder in `crates`.
    pub(super) folder: &'static str,
    /// What follows the path in the manifest.
    pub(super) options: &'static str,
    pub(super) item: &'static str,
}

fn provider(folder: &'static str, item: &'static str) -> Option<Provider> {
    Some(Provider { folder, options: "", item })
}

impl Transport {
    pub(super) fn part(self) -> Part {
        match self {
            Self::Webchat => Part {
                provider: provider("webchat", "WebChat"),
                code: "WebChat::new().title(\"%name%\")",
                variables: "",
                set_up: "The web chat needs no account. It is at <http://127.0.0.1:8080/chat>.",
            },
            Self::Telegram => Part {
                provider: provider("telegram", "Telegram"),
                code: "Telegram::from_env()?",
                variables: "TELEGRAM_TOKEN=\n",
                set_up: "Ask @BotFather on Telegram for a token. The bot polls, so it needs no public address.",
            },
            Self::Whatsapp => Part {
                provider: provider("meta", "WhatsApp"),
                code: "WhatsApp::from_env()?",
                variables: "META_APP_SECRET=\nMETA_VERIFY_TOKEN=\nWHATSAPP_PHONE_NUMBER_ID=\nWHATSAPP_TOKEN=\n",
                set_up: "Point your Meta app's webhook at `/webhooks/whatsapp` on the bot's public HTTPS address.",
            },
            Self::Baileys => Part {
                provider: provider("baileys-bridge", "Baileys"),
                code: "Baileys::new(\"%name%\")",
                variables: "",
                set_up: "Baileys needs Node 20 or newer and npm. Scan the QR code under *Linked devices* in WhatsApp.\n\
                         It is an unofficial client, and WhatsApp may ban the account. The login is kept in the store.",
            },
            Self::Messenger => Part {
                provider: provider("messenger", "Messenger"),
                code: "Messenger::from_env()?",
                variables: "META_APP_SECRET=\nMETA_VERIFY_TOKEN=\nMESSENGER_PAGE_ID=\nMESSENGER_TOKEN=\n",
                set_up: "Point your Meta app's webhook at `/webhooks/messenger` on the bot's public HTTPS address.",
            },
            Self::Instagram => Part {
                provider: provider("messenger", "Instagram"),
                code: "Instagram::from_env()?",
                variables: "META_APP_SECRET=\nMETA_VERIFY_TOKEN=\nINSTAGRAM_APP_SECRET=\nINSTAGRAM_ACCOUNT_ID=\nINSTAGRAM_TOKEN=\n",
                set_up: "Point your Meta app's webhook at `/webhooks/instagram` on the bot's public HTTPS address.",
            },
            Self::Discord => Part {
                provider: provider("discord", "Discord"),
                code: "Discord::from_env()?",
                variables: "DISCORD_TOKEN=\n",
                set_up: "Copy the token from the Bot page of your application in Discord's developer portal.",
            },
        }
    }
}

impl Store {
    pub(super) fn part(self) -> Part {
        let sql = |options, item| Some(Provider { folder: "store-sql", options, item });
        match self {
            Self::Sqlite => Part {
                provider: sql(", features = [\"sqlite\"]", "SqliteStore"),
                code: "let store = SqliteStore::open(\"data/bot.db\").await?;",
                variables: "",
                set_up: "Conversations are kept in SQLite, in `data/bot.db`.",
            },
            Self::Postgres => Part {
                provider: sql(", features = [\"postgres\"]", "PostgresStore"),
                code: "let url = env::required(\"DATABASE_URL\", \"it is a postgres:// URL\")?;\n    \
                       let store = PostgresStore::connect(&url).await?;",
                variables: "DATABASE_URL=postgres://localhost/%library%\n",
                set_up: "Conversations are kept in PostgreSQL. Make the database, and the bot makes its tables.",
            },
            Self::Redis => Part {
                provider: provider("store-redis", "RedisStore"),
                code: "let url = env::required(\"REDIS_URL\", \"it is a redis:// URL\")?;\n    \
                       let store = RedisStore::connect(&url).await?;",
                variables: "REDIS_URL=redis://localhost\n",
                set_up: "Conversations are kept in Redis, which needs `appendonly yes` and must not evict keys.",
            },
            Self::Memory => Part {
                provider: None,
                code: "let store = MemoryStore::new();",
                variables: "",
                set_up: "Conversations are kept in memory, so the bot forgets everything when it stops.",
            },
        }
    }
}
