//! The shop on the mock transport.

use botmesh_core::{Attachment, ButtonAction, MediaKind, Message, Part, prelude::*};
use botmesh_testing::{Peer, TestBot};
use shop::Orders;

pub(crate) const LAMP_OFFER: &str =
    "I can cancel the lamp on order 48812 and refund 24.00 GBP. Shall I go ahead?";
pub(crate) const LAMP_DONE: &str =
    "I have cancelled the lamp on order 48812. Your refund is 24.00 GBP.";
pub(crate) const WITHDRAWN: &str = "All right, I'll leave things as they are.";

pub(crate) const ASK_PHOTO: &str =
    "Let's return the kettle from order 48790. Please send me a photo of it.";
pub(crate) const ASK_REMEDY: &str =
    "Thanks for the photo. Would you like a refund or a replacement for the kettle?";
pub(crate) const REFUND_BOOKED: &str = "Your return is booked. \
    Post the kettle back to us, and we will refund 32.00 GBP when it arrives.";
pub(crate) const CALLED: &str = "I've asked a person to join us";
pub(crate) const UNCLEAR: &str = "Sorry, I didn't follow that.";

/// A shop that answers each message at once.
pub(crate) async fn shop() -> TestBot {
    shop_with(Orders::in_memory().await.unwrap(), "0s").await
}

pub(crate) async fn shop_with(orders: Orders, window: &str) -> TestBot {
    let config = Config::new().quiet_window(window).group_mode(GroupMode::All);
    let shop =
        TestBot::start(shop::bot(MemoryStore::new(), orders.holding_the_clock()).config(config))
            .await;
    shop.transport().add_file("photo", &b"a picture"[..]);
    shop
}

/// A shop with the default quiet window, and a customer of it.
pub(crate) async fn visit() -> (TestBot, Peer) {
    let shop = shop_with(Orders::in_memory().await.unwrap(), "2s").await;
    let customer = shop.user("customer");
    (shop, customer)
}

/// Says something, and checks how the reply starts.
pub(crate) async fn chat(customer: &Peer, text: &str, start: &str) {
    customer.say(text).await;
    let reply = customer.reply().await;
    assert!(reply.text().starts_with(start), "{text:?} got {:?}, not {start:?}", reply.text());
}

pub(crate) async fn send_photo(customer: &Peer, caption: &str) {
    let photo = Part::Attachment(Attachment::new(MediaKind::Image, "photo"));
    customer.send(Message::new("", caption).with(photo)).await;
}

/// The ids of an offer's buttons.
pub(crate) struct Offer {
    pub(crate) yes: String,
    pub(crate) no: String,
}

pub(crate) async fn expect_offer(customer: &Peer, question: &str) -> Offer {
    let Content::Buttons(offer) = customer.expect(question).await.content else {
        panic!("{question:?} came without buttons");
    };
    let id = |index: usize| match &offer.buttons[index].action {
        ButtonAction::Tap(id) => id.clone(),
        other => panic!("expected a button to tap, got {other:?}"),
    };
    Offer { yes: id(0), no: id(1) }
}

pub(crate) async fn offer_for_the_lamp(customer: &Peer) -> Offer {
    customer.say("cancel the lamp on order 48812").await;
    expect_offer(customer, LAMP_OFFER).await
}

/// Checks, by asking, what has become of the lamp, and that the rest of its order is untouched.
pub(crate) async fn expect_lamp(customer: &Peer, state: &str) {
    customer.say("status of 48812").await;
    let rest = "• mugs, 12.50 GBP: being prepared\n• rug, 59.00 GBP: being prepared";
    customer.expect(&format!("Order 48812:\n• lamp, 24.00 GBP: {state}\n{rest}")).await;
}
