//! Everything that the bot says.

use crate::{Cancellation, Item, Order, State};

pub(crate) const WITHDRAWN: &str = "All right, I'll leave things as they are.";
pub(crate) const WELCOME: &str = "You're welcome.";
pub(crate) const USE_THE_BUTTONS: &str = "To confirm, please press “Yes, cancel” above.";
pub(crate) const NO_SUCH_OFFER: &str =
    "That button is out of date or was meant for someone else, so it has changed nothing.";

const ABILITIES: &str = "I can tell you where an order is, or cancel all or part of one.";

pub(crate) fn help(orders: &[Order]) -> String {
    format!("Hello! {ABILITIES} {}", your_orders(orders))
}

pub(crate) fn unclear(orders: &[Order]) -> String {
    format!("Sorry, I didn't follow that. {ABILITIES} {}", your_orders(orders))
}

pub(crate) fn which_order(orders: &[Order]) -> String {
    format!("Which order is it? {}", your_orders(orders))
}

pub(crate) fn no_such_order(number: u32, orders: &[Order]) -> String {
    format!("I can't find order {number}. {}", your_orders(orders))
}

pub(crate) fn which_items(order: &Order) -> String {
    format!("Order {} has {}. Which should I cancel?", order.number, names(&order.items))
}

pub(crate) fn status(order: &Order) -> String {
    let line = |item: &Item| {
        let state = match item.state {
            State::Preparing => "being prepared",
            State::Shipped => "shipped",
            State::Cancelled => "cancelled",
        };
        format!("\n• {}, {}: {state}", item.name, money(item.pence))
    };
    format!("Order {}:{}", order.number, order.items.iter().map(line).collect::<String>())
}

pub(crate) fn offer(order: u32, possible: &[Item], too_late: &[Item]) -> String {
    let (names, refund, obstacles) = (names(possible), total(possible), obstacles(too_late));
    format!(
        "{obstacles}I can cancel {names} on order {order} and refund {refund}. Shall I go ahead?"
    )
}

pub(crate) fn too_late(order: u32, items: &[Item]) -> String {
    format!("{}I have changed nothing on order {order}.", obstacles(items))
}

pub(crate) fn done(order: u32, Cancellation { cancelled, missed }: &Cancellation) -> String {
    if cancelled.is_empty() {
        return too_late(order, missed);
    }
    let (names, refund, obstacles) = (names(cancelled), total(cancelled), obstacles(missed));
    format!("{obstacles}I have cancelled {names} on order {order}. Your refund is {refund}.")
}

/// Why these items cannot be cancelled, as sentences that each end in a space.
fn obstacles(items: &[Item]) -> String {
    let sentence = |(state, verb)| {
        let items: Vec<_> = items.iter().filter(|item| item.state == state).cloned().collect();
        (!items.is_empty()).then(|| format!("We have already {verb} {}. ", names(&items)))
    };
    let verbs = [(State::Shipped, "shipped"), (State::Cancelled, "cancelled")];
    verbs.into_iter().filter_map(sentence).collect()
}

fn your_orders(orders: &[Order]) -> String {
    format!("Your orders are {}.", list(orders.iter().map(|order| order.number.to_string())))
}

fn names(items: &[Item]) -> String {
    list(items.iter().map(|item| format!("the {}", item.name)))
}

fn list(words: impl Iterator<Item = String>) -> String {
    match words.collect::<Vec<_>>().as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        one => one.concat(),
    }
}

fn total(items: &[Item]) -> String {
    money(items.iter().map(|item| item.pence).sum())
}

fn money(pence: u32) -> String {
    format!("{}.{:02} GBP", pence / 100, pence % 100)
}
