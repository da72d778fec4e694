//! What to do next, given what the customer has asked for so far. Nothing here does I/O.

use botmesh_core::{Attachment, MediaKind, Turn, t};
use serde::{Deserialize, Serialize};

use crate::{
    Delay, Intent, Item, Order, Orders, Remark, Remedy, Request, State, Wish, choices,
    orders::products,
    reminder,
    returns::{self, Parcel},
    wording::{Words, of_order, with_delay},
};

/// What is remembered between one customer's turns.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Dialogue {
    request: Request,
    pub(crate) offer: Option<Offer>,
    /// A photo that came before it was clear what it is of.
    photo: Option<Attachment>,
    /// The item that the latest returns flow was started for.
    pub(crate) returning: Option<String>,
    /// A request for a reminder that did not give a usable time.
    undated: Option<String>,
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
    Return(Parcel),
    Person,
    Remind {
        delay: Delay,
        note: String,
    },
    DropReminder,
    Language(String),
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
    /// Takes in what a turn says, and decides on the reply.
    pub(crate) fn advance(&mut self, turn: &Turn<Orders>, text: &str, orders: &[Order]) -> Reply {
        let words = Words(turn);
        if let Some(reply) = self.grant_wish(words, text) {
            return reply;
        }
        let (products, mut news) = (products(orders), Request::default());
        news.hear(text, &products);
        let mut remark = self.request.hear(text, &products);

        let photo = turn.attachments().filter(|file| file.kind == MediaKind::Image).last();
        if let Some(photo) = photo {
            self.photo = Some(photo.clone());
            // A return is all that the shop wants photos for.
            self.request.intent = news.intent.or(Some(Intent::Return));
            remark = Remark::Request;
        }
        // For what has shipped, "refund it" means a return, as does "no, the clock" during one.
        let is_returning = turn.conversation() == Some(returns::FLOW) && news.intent.is_none();
        let names = if news.selection.named.is_empty() { &self.request } else { &news };
        let named = find(orders, |_, item| names.selection.named.contains(&item.name));
        let has_shipped =
            !named.is_empty() && named.iter().all(|(_, it)| it.state == State::Shipped);
        if has_shipped && (is_returning || Remedy::read(text).is_some()) {
            self.request.intent = Some(Intent::Return);
        }

        Reply::Say(match remark {
            Remark::Request => return self.serve(words, &news, orders),
            // A button such as Get Started asks for nothing.
            Remark::Unclear if turn.tap().is_some() => words.with_orders(t("hello"), orders),
            Remark::Yes if self.offer.is_some() && choices::may_be_hidden(turn) => {
                words.say(t("use-the-label"))
            }
            Remark::Yes if self.offer.is_some() => words.say(t("use-the-buttons")),
            Remark::Yes | Remark::Unclear if self.request.intent == Some(Intent::Return) => {
                return self.serve(words, &news, orders);
            }
            Remark::Goodbye => words.say(t("goodbye")),
            Remark::Thanks => words.say(t("welcome")),
            Remark::Greeting => words.with_orders(t("hello"), orders),
            Remark::Yes | Remark::Unclear => words.with_orders(t("unclear"), orders),
        })
    }

    /// Whether the text says when, for a reminder that was waiting for that.
    pub(crate) fn dates_reminder(&self, text: &str) -> bool {
        self.undated.is_some() && Delay::is_in(text)
    }

    /// Ends the request. The order number stays, for "and where is it now?".
    pub(crate) fn close(&mut self) {
        self.request = Request { order: self.request.order, ..Request::default() };
        self.offer = None;
        self.photo = None;
    }

    /// Deals with what is not about an order, and leaves any request as it stands.
    fn grant_wish(&mut self, words: Words<'_>, text: &str) -> Option<Reply> {
        let (is_date, undated) = (self.dates_reminder(text), self.undated.take());
        let note = match Wish::read(text) {
            Some(Wish::Person) => return Some(Reply::Person),
            Some(Wish::Language(tag)) => return Some(Reply::Language(tag.to_owned())),
            Some(Wish::NoReminder) => return Some(Reply::DropReminder),
            Some(Wish::Reminder) => text.replace('\n', " "),
            None => undated.filter(|_| is_date)?,
        };
        let question = match (Delay::read(text), reminder::limit(words.0)) {
            (Some(delay), Some(limit)) if delay.duration() > limit.duration() => {
                with_delay(t("remind-too-late"), limit)
            }
            (Some(delay), _) => return Some(Reply::Remind { delay, note }),
            (None, Some(limit)) => with_delay(t("remind-when-limited"), limit),
            (None, None) => t("remind-when").with("days", Delay::MAX_DAYS),
        };
        self.undated = Some(note);
        Some(Reply::Say(words.say(question)))
    }

    /// `news` is what this turn says by itself.
    fn serve(&mut self, words: Words<'_>, news: &Request, orders: &[Order]) -> Reply {
        // The request has changed, so the old buttons no longer stand for it.
        self.offer = None;
        let named = find(orders, |_, item| news.selection.named.contains(&item.name));
        match (self.request.intent, &named[..]) {
            (Some(Intent::Withdraw), _) => return self.withdraw(words),
            (Some(Intent::Return), _) => return self.take_back(words, news, orders),
            // "Where is my kettle?" needs no number.
            (Some(Intent::Status) | None, [(order, _)]) if news.order.is_none() => {
                self.request.order = Some(order.number);
            }
            _ => {}
        }
        let Some(number) = self.request.order else {
            return Reply::Say(words.with_orders(t("which-order"), orders));
        };
        let Some(order) = orders.iter().find(|order| order.number == number) else {
            return self.no_such_order(words, number, orders);
        };
        match self.request.intent {
            Some(Intent::Cancel) => self.offer_to_cancel(words, order, String::new()),
            _ => Reply::Say(words.status(order)),
        }
    }

    fn offer_to_cancel(&mut self, words: Words<'_>, order: &Order, preface: String) -> Reply {
        let selection = &mut self.request.selection;
        let is_on_order = |name: &String| order.items.iter().any(|item| item.name == *name);
        if selection.has_unknown || !selection.named.iter().all(is_on_order) {
            selection.named.retain(is_on_order);
            return Reply::Say(
                words.with_items(of_order("which-items", order.number), &order.items),
            );
        }

        let chosen = order.items.iter().filter(|item| selection.includes(&item.name));
        let (possible, too_late): (Vec<Item>, Vec<Item>) =
            chosen.cloned().partition(|item| item.state == State::Preparing);
        if possible.is_empty() && too_late.is_empty() {
            return self.withdraw(words);
        }
        if possible.is_empty() {
            self.close();
            return Reply::Say(words.too_late(order.number, &too_late));
        }

        let question = preface + &words.offer(order.number, &possible, &too_late);
        let items = possible.into_iter().map(|item| item.name).collect();
        let id = words.0.id().to_owned();
        let offer = self.offer.insert(Offer { id, order: order.number, items });
        Reply::Confirm { question, yes: offer.yes(), no: offer.no() }
    }

    /// Settles which item is to come back. The flow does the rest.
    fn take_back(&mut self, words: Words<'_>, news: &Request, orders: &[Order]) -> Reply {
        let is_theirs = |number: &u32| orders.iter().any(|order| order.number == *number);
        if let Some(number) = news.order.filter(|number| !is_theirs(number)) {
            return self.no_such_order(words, number, orders);
        }
        let mut meant = find(orders, |_, item| news.selection.named.contains(&item.name));
        if meant.is_empty() && !news.selection.has_unknown {
            // "Return it" means what has shipped of the order, or the items, last spoken of.
            let Request { order: number, selection, .. } = &self.request;
            meant = find(orders, |order, item| {
                let is_on_order = number.is_none_or(|number| number == order.number);
                let is_named = news.order.is_some() || selection.includes(&item.name);
                item.state == State::Shipped && is_on_order && is_named
            });
        }

        let [(order, item)] = meant[..] else {
            let shipped = find(orders, |_, item| item.state == State::Shipped);
            let items: Vec<_> = shipped.into_iter().map(|(_, item)| item.clone()).collect();
            let id = if items.is_empty() { "return-nothing" } else { "return-which" };
            return Reply::Say(words.with_items(t(id), &items));
        };
        let (photos, just_it) = (Vec::from_iter(self.photo.take()), std::slice::from_ref(item));
        self.request.order = Some(order.number);
        self.close();
        match item.state {
            State::Shipped => {
                self.returning = Some(item.name.clone());
                let (item, words_apart) = (item.name.clone(), choices::may_be_hidden(words.0));
                Reply::Return(Parcel { order: order.number, item, photos, words_apart })
            }
            State::Preparing => {
                self.request.intent = Some(Intent::Cancel);
                self.request.selection.named.push(item.name.clone());
                let preface = words.with_items(t("return-not-shipped"), just_it) + " ";
                self.offer_to_cancel(words, order, preface)
            }
            State::Cancelled | State::Returning => {
                Reply::Say(words.obstacles(just_it).trim_end().to_owned())
            }
        }
    }

    fn no_such_order(&mut self, words: Words<'_>, number: u32, orders: &[Order]) -> Reply {
        self.request.order = None;
        Reply::Say(words.with_orders(of_order("no-such-order", number), orders))
    }

    fn withdraw(&mut self, words: Words<'_>) -> Reply {
        self.close();
        Reply::Say(words.say(t("withdrawn")))
    }
}

fn find(orders: &[Order], test: impl Fn(&Order, &Item) -> bool) -> Vec<(&Order, &Item)> {
    let all = orders.iter().flat_map(|order| order.items.iter().map(move |item| (order, item)));
    all.filter(|(order, item)| test(order, item)).collect()
}
