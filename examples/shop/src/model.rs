//! Lets a language model answer in place of the rules, if the shop has been given one.

use botmesh_ai::{Ai, Assistant, Mistake, OpenAi, Tool, WithAssistant};
use botmesh_core::{env, prelude::*};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Delay, Item, Orders, State, Wish, assistant, choices, dialogue::Dialogue, person,
    wording::Words,
};

const INSTRUCTIONS: &str = "You answer the customers of a lamp shop, briefly and in their own \
    language. Look up their orders before you say anything about them. What is being prepared can be \
    cancelled, and what has shipped can be returned. If you do not know something, say so.";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Cancel {
    /// The order's number.
    order: u32,
    /// The names of the items to cancel, exactly as they are on the order.
    items: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Return {
    /// The order's number.
    order: u32,
    /// The item's name, exactly as it is on the order.
    item: String,
}

/// Adds the model that `MODEL_URL`, `MODEL` and `MODEL_KEY` describe, if the first is set.
pub fn with_model_from_env(bot: Builder<Orders>) -> Outcome<Builder<Orders>> {
    let Some(url) = env::variable("MODEL_URL")? else { return Ok(bot) };
    let name = env::required("MODEL", "it is the name of the model at MODEL_URL")?;
    let mut model =
        OpenAi::compatible(&url, &name).map_err(|error| format!("MODEL_URL: {error}"))?;
    if let Some(key) = env::variable("MODEL_KEY")? {
        model = model.key(key).map_err(|error| format!("MODEL_KEY: {error}"))?;
    }
    Ok(with_model(bot, model))
}

/// Has a model answer questions about orders, and small talk.
pub fn with_model(bot: Builder<Orders>, model: impl Into<Ai>) -> Builder<Orders> {
    let call_person = async |ctx, ()| person::call(ctx).await.map(|()| String::new());
    bot.before(withdraw_rules_offer).assistant(
        Assistant::new(model)
            .when(Trigger::predicate(is_for_the_model))
            .instructions(INSTRUCTIONS)
            .tool(Tool::reading("orders", "The customer's orders, item by item", orders))
            .tool(Tool::changing("cancel", "Cancels items and refunds them", cancel).asking(offer))
            // The flow asks its own questions, and a customer can always leave a person.
            .tool(Tool::changing("start_return", "Starts a return", start_return).unconfirmed())
            .tool(
                Tool::changing("call_person", "Calls a member of staff", call_person).unconfirmed(),
            ),
    )
}

/// The rules keep buttons, photos, reminders, languages and calls for a person. They also keep
/// Instagram, where a customer may not see the buttons that confirm.
fn is_for_the_model(turn: &Turn<Orders>) -> bool {
    turn.messages().all(|message| message.parts.is_empty())
        && turn.tap().is_none()
        && Wish::read(turn.text()).is_none()
        && !Delay::is_in(turn.text())
        && !choices::may_be_hidden(turn)
}

/// An offer of the rules' ends when the customer moves on, also if it is the model that hears that.
async fn withdraw_rules_offer(ctx: Ctx<Orders>) -> Outcome<Next> {
    if is_for_the_model(&ctx) && ctx.conversation().is_none() {
        assistant::forget(&ctx)?;
    }
    Ok(Next::Continue)
}

/// The model is never asked whose orders: that comes from the turn.
async fn orders(turn: Turn<Orders>, (): ()) -> Outcome<Vec<OrderRow>> {
    let orders = turn.state().of(&turn.user()).await?;
    let rows = orders.iter().flat_map(|order| {
        order.items.iter().map(|item| OrderRow {
            order: order.number,
            item: item.name.clone(),
            price: Words(&turn).money(item.pence),
            state: item.state.key(),
        })
    });
    Ok(rows.collect())
}

#[derive(Serialize)]
struct OrderRow {
    order: u32,
    item: String,
    price: String,
    state: &'static str,
}

async fn offer(turn: Turn<Orders>, request: Cancel) -> Outcome<String> {
    let items = named_items(&turn, &request).await?;
    if let Some(item) = items.iter().find(|item| item.state != State::Preparing) {
        let reason = format!("the {} cannot be cancelled: it is {}", item.name, item.state.key());
        return Err(Mistake::new(reason).into());
    }
    Ok(Words(&turn).offer(request.order, &items, &[]))
}

async fn cancel(ctx: Ctx<Orders>, Cancel { order, items }: Cancel) -> Outcome<String> {
    let cancellation = ctx.state().cancel(&ctx.user(), order, &items, ctx.id()).await?;
    Ok(Words(&ctx).done(order, &cancellation))
}

async fn named_items(turn: &Turn<Orders>, request: &Cancel) -> Outcome<Vec<Item>> {
    let orders = turn.state().of(&turn.user()).await?;
    let order = orders.into_iter().find(|order| order.number == request.order);
    let mut items = order.ok_or(Mistake::new("this customer has no such order"))?.items;
    items.retain(|item| request.items.contains(&item.name));
    if items.is_empty() || items.len() != request.items.len() {
        return Err(Mistake::new("name each item once, as the `orders` tool gives it").into());
    }
    Ok(items)
}

/// The rules know what to say if the item cannot be returned.
async fn start_return(ctx: Ctx<Orders>, Return { order, item }: Return) -> Outcome<String> {
    let orders = ctx.state().of(&ctx.user()).await?;
    let mut dialogue = Dialogue::default();
    let reply = dialogue.advance(&ctx, &format!("return the {item} on order {order}"), &orders);
    assistant::answer(ctx, (dialogue, reply)).await?;
    Ok(String::new())
}
