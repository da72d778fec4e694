//! Answers in the browser's language, or in the one that the user picks.

use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;

const ENGLISH: &str = "
how-many = How many lamps?
basket = { $count ->
    [one] One lamp is in your basket.
   *[other] { $count } lamps are in your basket.
}
language-set = I'll speak English.
language-unknown = Send /language en or /language es.
";

const SPANISH: &str = "
how-many = ¿Cuántas lámparas?
basket = { $count ->
    [one] Hay una lámpara en tu cesta.
   *[other] Hay { $count } lámparas en tu cesta.
}
language-set = Hablaré en español.
language-unknown = Envía /language en o /language es.
";

#[tokio::main]
async fn main() -> Outcome {
    let chat = WebChat::new().greeting("Say “buy”, or send “/language es” and say “comprar”.");
    println!("Open http://127.0.0.1:8080/chat");
    Ok(bot(MemoryStore::new()).transport(chat).run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    Bot::builder(store)
        // In a larger bot: `include_str!("en.ftl")`.
        .translations("en", ENGLISH)
        .translations("es", SPANISH)
        .command("language", set_language)
        .conversation(conversation("buy", buy).on(["buy", "comprar"]))
}

async fn buy(mut c: Conversation) -> Outcome {
    let count = c.ask("count", Question::integer(t("how-many"))).await;
    c.say(t("basket").with("count", count)).await;
    Ok(())
}

async fn set_language(ctx: Ctx) -> Outcome<Delivery> {
    // This sets the turn's language, and the profile that of later turns.
    if !ctx.set_language(ctx.args()) {
        return Ok(ctx.reply(t("language-unknown")).await?);
    }
    ctx.profile().set("lang", &ctx.language().tag)?;
    Ok(ctx.reply(t("language-set")).await?)
}
