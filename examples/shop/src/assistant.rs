//! The handlers that carry a customer's [`Dialogue`] from turn to turn.

use botmesh_core::prelude::*;

use crate::{
    Orders, choices,
    dialogue::{Dialogue, Reply},
    language, person, reminder, returns, taps,
    wording::Words,
};

/// The plan only reads. If the customer types more meanwhile, it is dropped and runs again on all
/// that they wrote.
pub(crate) async fn understand(turn: Turn<Orders>) -> Outcome<(Dialogue, Reply)> {
    let orders = turn.state().of(&turn.user()).await?;
    let mut dialogue = recall(&turn).await?;
    let reply = dialogue.advance(&turn, turn.text(), &orders);
    Ok((dialogue, reply))
}

/// The act runs once the customer has finished.
pub(crate) async fn answer(ctx: Ctx<Orders>, (dialogue, reply): (Dialogue, Reply)) -> Outcome {
    remember(&ctx, &dialogue)?;
    match reply {
        Reply::Say(text) => Ok(ctx.reply(text).await.map(drop)?),
        Reply::Confirm { question, yes, no } => {
            choices::ask(&ctx, question, &[(&yes, t("offer-yes")), (&no, t("offer-no"))]).await
        }
        Reply::Return(parcel) => Ok(ctx.start(Start::new(returns::FLOW).data(parcel))?),
        Reply::Person => person::call(ctx).await,
        Reply::Remind { delay, note } => reminder::set(&ctx, delay, note).await,
        Reply::DropReminder => reminder::cancel(&ctx).await,
        Reply::Language(tag) => language::choose(&ctx, &tag).await,
    }
}

/// A button that the shop did not send, such as an ice breaker, goes on to be read by its label.
pub(crate) async fn tapped(ctx: Ctx<Orders>) -> Outcome {
    match ctx.tap().filter(|id| taps::can_expire(id)) {
        Some(id) => _ = settle_offer(&ctx, id).await?,
        None => ctx.pass(),
    }
    Ok(())
}

/// The only place that cancels anything. A tap's id comes from the customer's device, so it counts
/// only if it names the offer that is open for this customer in this chat.
pub(crate) async fn settle_offer(ctx: &Ctx<Orders>, id: &str) -> Outcome<Delivery> {
    let mut dialogue = recall(ctx).await?;
    let text = match dialogue.offer.take() {
        Some(offer) if id == offer.yes() => {
            let customer = ctx.user();
            let cancel = ctx.state().cancel(&customer, offer.order, &offer.items, ctx.id());
            let cancellation = ctx.once("cancel", cancel).await?;
            Words(ctx).done(offer.order, &cancellation)
        }
        Some(offer) if id == offer.no() => ctx.translate(t("withdrawn")),
        _ => return Ok(ctx.reply(t("no-such-offer")).await?),
    };
    dialogue.close();
    remember(ctx, &dialogue)?;
    Ok(ctx.reply(text).await?)
}

pub(crate) async fn greet(ctx: Ctx<Orders>) -> Outcome<Delivery> {
    let orders = ctx.state().of(&ctx.user()).await?;
    Ok(ctx.reply(Words(&ctx).with_orders(t("hello"), &orders)).await?)
}

/// `/return the kettle` means what it does without its slash.
pub(crate) async fn begin_return(ctx: Ctx<Orders>) -> Outcome {
    let orders = ctx.state().of(&ctx.user()).await?;
    let mut dialogue = Dialogue::default();
    let reply = dialogue.advance(&ctx, &format!("return {}", ctx.args()), &orders);
    ctx.cancel_conversation();
    answer(ctx, (dialogue, reply)).await
}

/// Drops whatever is under way: a request, an open offer or a return.
pub(crate) async fn stop(ctx: Ctx<Orders>) -> Outcome<Delivery> {
    ctx.cancel_conversation();
    forget(&ctx)?;
    Ok(ctx.reply(t("withdrawn")).await?)
}

pub(crate) async fn recall(turn: &Turn<Orders>) -> Outcome<Dialogue> {
    Ok(turn.chat_state().get(&dialogue_key(turn)).await?.unwrap_or_default())
}

fn remember(ctx: &Ctx<Orders>, dialogue: &Dialogue) -> Outcome {
    Ok(ctx.chat_state().set(&dialogue_key(ctx), dialogue)?)
}

pub(crate) fn forget(ctx: &Ctx<Orders>) -> Outcome {
    Ok(ctx.chat_state().delete(&dialogue_key(ctx))?)
}

/// A group's members share its chat state, and each has a dialogue of their own.
fn dialogue_key(turn: &Turn<Orders>) -> String {
    format!("dialogue:{}", turn.user())
}
