//! What to say next, given what the customer has asked for so far. Nothing here does I/O.

use serde::{Deserialize, Serialize};

use crate::{Intent, Item, Order, Remark, Request, State, wording};

/// What is remembered between one customer's turns.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Dialogue {
    request: Request,
    pub(crate) offer: Option<Offer>,
}

/// A cancellation that waits for a tap.
#[derive(Serialize, Deserialize)]
pub(crate) struct Offer {
    /// The id of the turn that made it, which sets its buttons apart from all others.
    id: String,
    pub(crate) order: u32,
    pub(crate) items: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Say(String),
    /// A question, and the ids of its two buttons.
    Confirm {
        question: String,
        yes: String,
        no: String,
    },
}

impl Offer {
    pub(crate) fn yes(&self) -> String {
        format!("yes:{}", self.id)
    }

    pub(crate) fn no(&self) -> String {
        format!("no:{}", self.id)
    }
}

impl Dialogue {
    /// Takes in a turn's text, and decides on the reply.
    pub(crate) fn advance(&mut self, text: &str, orders: &[Order], turn_id: &str) -> Reply {
        let items = orders.iter().flat_map(|order| &order.items);
        let products: Vec<_> = items.map(|item| item.name.as_str()).collect();
        Reply::Say(match self.request.hear(text, &products) {
            Remark::Request => return self.serve(orders, turn_id),
            Remark::Yes if self.offer.is_some() => wording::USE_THE_BUTTONS.to_owned(),
            Remark::Thanks => wording::WELCOME.to_owned(),
            Remark::Greeting => wording::help(orders),
            Remark::Yes | Remark::Unclear => wording::unclear(orders),
        })
    }

    /// Ends the request. The order number stays, for "and where is it now?".
    pub(crate) fn close(&mut self) {
        self.request = Request { order: self.request.order, ..Request::default() };
        self.offer = None;
    }

    fn serve(&mut self, orders: &[Order], turn_id: &str) -> Reply {
        // The request has changed, so the old buttons no longer stand for it.
        self.offer = None;
        if self.request.intent == Some(Intent::Withdraw) {
            return self.withdraw();
        }
        let Some(number) = self.request.order else {
            return Reply::Say(wording::which_order(orders));
        };
        let Some(order) = orders.iter().find(|order| order.number == number) else {
            self.request.order = None;
            return Reply::Say(wording::no_such_order(number, orders));
        };
        match self.request.intent {
            Some(Intent::Cancel) => self.offer_to_cancel(order, turn_id),
            _ => Reply::Say(wording::status(order)),
        }
    }

    fn offer_to_cancel(&mut self, order: &Order, turn_id: &str) -> Reply {
        let selection = &mut self.request.selection;
        let is_on_order = |name: &String| order.items.iter().any(|item| item.name == *name);
        if selection.has_unknown || !selection.named.iter().all(is_on_order) {
            selection.named.retain(is_on_order);
            return Reply::Say(wording::which_items(order));
        }

        let chosen = order.items.iter().filter(|item| selection.includes(&item.name));
        let (possible, too_late): (Vec<Item>, Vec<Item>) =
            chosen.cloned().partition(|item| item.state == State::Preparing);
        if possible.is_empty() && too_late.is_empty() {
            return self.withdraw();
        }
        if possible.is_empty() {
            self.close();
            return Reply::Say(wording::too_late(order.number, &too_late));
        }

        let question = wording::offer(order.number, &possible, &too_late);
        let items = possible.into_iter().map(|item| item.name).collect();
        let offer = self.offer.insert(Offer { id: turn_id.to_owned(), order: order.number, items });
        Reply::Confirm { question, yes: offer.yes(), no: offer.no() }
    }

    fn withdraw(&mut self) -> Reply {
        self.close();
        Reply::Say(wording::WITHDRAWN.to_owned())
    }
}
