//! A plugin with a command, a hook and a service, which comes and goes while the bot runs.

use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;

#[tokio::main]
async fn main() -> Outcome {
    let chat = WebChat::new().greeting("Say “price”, then /toggle, then “price” and /help.");
    println!("Open http://127.0.0.1:8080/chat");
    Ok(bot(MemoryStore::new()).transport(chat).run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    Bot::builder(store)
        .plugin(SlashCommands::new())
        .command(Command::new("toggle").description("Start or end the sale"), toggle)
        .when("price", async |ctx: Ctx| {
            let percent = ctx.service::<Discount>().map_or(0, |discount| discount.0);
            Ok(ctx.reply(format!("A lamp is £{}.", 40 * (100 - percent) / 100)).await?)
        })
}

/// A real bot would check who is asking.
async fn toggle(ctx: Ctx) -> Outcome<Delivery> {
    let news = if let Some(sale) = ctx.bot().plugin("sale") {
        sale.unplug()?;
        "The sale is over."
    } else {
        ctx.bot().plug(Sale { percent: 25 })?;
        "The sale is on."
    };
    Ok(ctx.reply(news).await?)
}

struct Sale {
    percent: u32,
}

/// What the plugin offers to every handler.
struct Discount(u32);

impl Plugin for Sale {
    fn name(&self) -> &str {
        "sale"
    }

    fn install(self, setup: Setup) -> Outcome<Setup> {
        let offer = format!("Everything is {}% off.", self.percent);
        Ok(setup
            .service(Discount(self.percent))
            .command(Command::new("sale").description("Show the offer"), async move |ctx: Ctx| {
                Ok(ctx.reply(offer).await?)
            })
            .after(async |ctx: Ctx| {
                println!("A turn during the sale, in {}", ctx.chat());
                Ok(())
            })
            .on_dispose(|| println!("The sale has been unplugged.")))
    }
}
