//! Puts together the replies that are made of several translations. The words are in `locales/`.

use botmesh_core::{Phrase, Turn, t};

use crate::{Cancellation, Delay, Item, Order, Orders, State};

/// Writes in a turn's language.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(pub(crate) &'a Turn<Orders>);

impl Words<'_> {
    pub(crate) fn say(self, phrase: Phrase) -> String {
        self.0.translate(phrase)
    }

    /// A phrase that lists the customer's `$orders`.
    pub(crate) fn with_orders(self, phrase: Phrase, orders: &[Order]) -> String {
        let numbers = orders.iter().map(|order| order.number.to_string());
        self.say(phrase.with("orders", self.list(numbers)))
    }

    /// A phrase that names some `$items`, and may give their `$refund`.
    pub(crate) fn with_items(self, phrase: Phrase, items: &[Item]) -> String {
        let name = |item: &Item| self.say(t("the-item").with("item", item.name.as_str()));
        let refund = self.money(items.iter().map(|item| item.pence).sum());
        self.say(phrase.with("items", self.list(items.iter().map(name))).with("refund", refund))
    }

    pub(crate) fn status(self, order: &Order) -> String {
        let line = |item: &Item| {
            let line = t("status-line").with("item", item.name.as_str());
            self.say(line.with("price", self.money(item.pence)).with("state", item.state.key()))
        };
        let lines: Vec<_> = order.items.iter().map(line).collect();
        format!("{}\n{}", self.say(of_order("status", order.number)), lines.join("\n"))
    }

    pub(crate) fn offer(self, order: u32, possible: &[Item], too_late: &[Item]) -> String {
        self.obstacles(too_late) + &self.with_items(of_order("offer", order), possible)
    }

    pub(crate) fn too_late(self, order: u32, items: &[Item]) -> String {
        let text = self.obstacles(items) + &self.say(of_order("unchanged", order));
        if items.iter().any(|item| item.state == State::Shipped) {
            return format!("{text} {}", self.say(t("could-return")));
        }
        text
    }

    pub(crate) fn done(
        self,
        order: u32,
        Cancellation { cancelled, missed }: &Cancellation,
    ) -> String {
        if cancelled.is_empty() {
            return self.too_late(order, missed);
        }
        self.obstacles(missed) + &self.with_items(of_order("cancelled", order), cancelled)
    }

    /// What has already become of these items, as sentences that each end in a space.
    pub(crate) fn obstacles(self, items: &[Item]) -> String {
        let sentence = |state: State| {
            let items: Vec<_> = items.iter().filter(|item| item.state == state).cloned().collect();
            let phrase = t(&format!("already-{}", state.key()));
            (!items.is_empty()).then(|| self.with_items(phrase, &items) + " ")
        };
        let states = [State::Shipped, State::Cancelled, State::Returning];
        states.into_iter().filter_map(sentence).collect()
    }

    pub(crate) fn money(self, pence: u32) -> String {
        let (pounds, pence) = ((pence / 100).to_string(), format!("{:02}", pence % 100));
        self.say(t("money").with("pounds", pounds).with("pence", pence))
    }

    fn list(self, words: impl Iterator<Item = String>) -> String {
        match words.collect::<Vec<_>>().as_slice() {
            [most @ .., last] if !most.is_empty() => {
                self.say(t("list").with("most", most.join(", ")).with("last", last.as_str()))
            }
            one => one.concat(),
        }
    }
}

/// A phrase about one `$order`. Its number is a name, so it goes in as text.
pub(crate) fn of_order(id: &str, order: u32) -> Phrase {
    t(id).with("order", order.to_string())
}

/// A phrase that gives a `delay`.
pub(crate) fn with_delay(phrase: Phrase, delay: Delay) -> Phrase {
    let (count, unit) = delay.in_largest_unit();
    phrase.with("count", count).with("unit", unit)
}
