//! A shop's support bot. It says where an order is, and cancels items once the customer confirms.
//!
//! This file is the whole of its dealings with botmesh. The rest is the shop's own business: what
//! customers mean ([`Request`]), what to tell them, and the [`Orders`] table.

mod dialogue;
mod orders;
mod request;
mod wording;

use botmesh_core::prelude::*;
use dialogue::{Dialogue, Reply};
pub use orders::{Cancellation, Item, Order, Orders, State};
pub use request::{Intent, Remark, Request, Selection};

/// The bot, still without its transports.
pub fn bot(store: impl Store, orders: Orders) -> Builder<Orders> {
    Bot::builder(store)
        .state(orders)
        .before(sign_in)
        .command(Command::new("start").description("Say hello"), help)
        .command(Command::new("help").description("What I can do"), help)
        .when(MessageKind::Tap, settle_offer)
        .on_message(plan(understand).act(answer))
}

/// A real shop would link the sender to an account here. The demo gives them sample orders.
async fn sign_in(ctx: Ctx<Orders>) -> Outcome<Next> {
    ctx.state().give_samples(&ctx.user()).await?;
    Ok(Next::Continue)
}

async fn help(ctx: Ctx<Orders>) -> Outcome<Delivery> {
    let orders = ctx.state().of(&ctx.user()).await?;
    Ok(ctx.reply(wording::help(&orders)).await?)
}

/// The plan only reads. If the customer types more meanwhile, it is dropped and runs again on all
/// that they wrote.
async fn understand(turn: Turn<Orders>) -> Outcome<(Dialogue, Reply)> {
    let orders = turn.state().of(&turn.user()).await?;
    let mut dialogue = recall(&turn).await?;
    let reply = dialogue.advance(turn.text(), &orders, turn.id());
    Ok((dialogue, reply))
}

/// The act runs once the customer has finished.
async fn answer(ctx: Ctx<Orders>, (dialogue, reply): (Dialogue, Reply)) -> Outcome<Delivery> {
    remember(&ctx, &dialogue)?;
    Ok(match reply {
        Reply::Say(text) => ctx.reply(text).await?,
        Reply::Confirm { question, yes, no } => {
            let buttons = Buttons::new(question).button(yes, "Yes, cancel").button(no, "No, keep");
            ctx.reply(buttons).await?
        }
    })
}

/// The only place that cancels anything. A tap's id comes from the customer's device, so it counts
/// only if it names the offer that is open for this customer in this chat.
async fn settle_offer(ctx: Ctx<Orders>) -> Outcome<Delivery> {
    let mut dialogue = recall(&ctx).await?;
    let text = match dialogue.offer.take() {
        Some(offer) if ctx.tap() == Some(&offer.yes()) => {
            let customer = ctx.user();
            let cancel = ctx.state().cancel(&customer, offer.order, &offer.items, ctx.id());
            let cancellation = ctx.once("cancel", cancel).await?;
            wording::done(offer.order, &cancellation)
        }
        Some(offer) if ctx.tap() == Some(&offer.no()) => wording::WITHDRAWN.to_owned(),
        _ => return Ok(ctx.reply(wording::NO_SUCH_OFFER).await?),
    };
    dialogue.close();
    remember(&ctx, &dialogue)?;
    Ok(ctx.reply(text).await?)
}

async fn recall(turn: &Turn<Orders>) -> Outcome<Dialogue> {
    Ok(turn.chat_state().get(&dialogue_key(turn)).await?.unwrap_or_default())
}

fn remember(ctx: &Ctx<Orders>, dialogue: &Dialogue) -> Outcome {
    Ok(ctx.chat_state().set(&dialogue_key(ctx), dialogue)?)
}

/// A group's members share its chat state, and each has a dialogue of their own.
fn dialogue_key(turn: &Turn<Orders>) -> String {
    format!("dialogue:{}", turn.user())
}
