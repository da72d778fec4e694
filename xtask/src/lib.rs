//! Compiles and runs the Rust in the README and the manual, as doctests.
#![cfg(doctest)]

macro_rules! pages {
    ($($page:ident = $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $page {}
    )*};
}

pages! {
    readme = "README.md",
    admin = "docs/admin.md",
    ai = "docs/ai.md",
    baileys = "docs/baileys.md",
    coming_from = "docs/coming-from.md",
    conversations = "docs/conversations.md",
    deployment = "docs/deployment.md",
    dev = "docs/dev.md",
    discord = "docs/discord.md",
    durability = "docs/durability.md",
    faults = "docs/faults.md",
    flows = "docs/flows.md",
    handoff = "docs/handoff.md",
    hooks = "docs/hooks.md",
    instagram = "docs/instagram.md",
    jobs = "docs/jobs.md",
    messenger = "docs/messenger.md",
    operating = "docs/operating.md",
    plugins = "docs/plugins.md",
    questions = "docs/questions.md",
    replicas = "docs/replicas.md",
    routing = "docs/routing.md",
    sending = "docs/sending.md",
    settings = "docs/settings.md",
    stores = "docs/stores.md",
    telegram = "docs/telegram.md",
    testing = "docs/testing.md",
    translations = "docs/translations.md",
    turns = "docs/turns.md",
    voice = "docs/voice.md",
    webchat = "docs/webchat.md",
    whatsapp = "docs/whatsapp.md",
}
