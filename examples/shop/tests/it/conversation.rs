//! From a customer's words to an offer, or to the reason that there is none.

use shop::Orders;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn three_fragments_get_one_reply() {
    let shop = shop_with(Orders::in_memory().await.unwrap(), "1s").await;
    let customer = shop.user("customer");
    for fragment in ["hi i need to cancel", "order 48812", "actually only the lamp"] {
        customer.say(fragment).await;
    }
    customer.tap(&expect_offer(&customer, LAMP_OFFER).await.yes).await;
    customer.expect(LAMP_DONE).await;
}

#[tokio::test(start_paused = true)]
async fn a_missing_or_wrong_order_number_is_asked_for() {
    let customer = shop().await.user("customer");
    customer.say("cancel the lamp").await;
    customer.expect("Which order is it? Your orders are 48812, 48790 and 48655.").await;
    customer.say("#48821").await;
    customer.expect("I can't find order 48821. Your orders are 48812, 48790 and 48655.").await;
    customer.say("order no. 48812").await;
    expect_offer(&customer, LAMP_OFFER).await;
}

#[tokio::test(start_paused = true)]
async fn an_item_that_is_not_on_the_order_is_asked_about() {
    let shop = shop().await;
    for item in ["sofa", "kettle"] {
        let customer = shop.user(item);
        customer.say(&format!("cancel the {item} on 48812")).await;
        customer
            .expect("Order 48812 has the lamp, the mugs and the rug. Which should I cancel?")
            .await;
        customer.say("the lamp").await;
        expect_offer(&customer, LAMP_OFFER).await;
    }
}

#[tokio::test(start_paused = true)]
async fn shipped_items_are_left_out_with_the_reason() {
    let customer = shop().await.user("customer");
    customer.say("cancel 48655").await;
    customer
        .expect(
            "We have already shipped the clock. I have changed nothing on order 48655. \
             To send something back, say “return”.",
        )
        .await;
    customer.say("cancel 48790").await;
    let question = "We have already shipped the kettle. \
                    I can cancel the towels on order 48790 and refund 18.00 GBP. Shall I go ahead?";
    expect_offer(&customer, question).await;
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_item_is_not_refunded_again() {
    let customer = shop().await.user("customer");
    customer.tap(&offer_for_the_lamp(&customer).await.yes).await;
    customer.expect(LAMP_DONE).await;
    customer.say("cancel the lamp").await;
    customer
        .expect("We have already cancelled the lamp. I have changed nothing on order 48812.")
        .await;
    customer.say("cancel everything").await;
    let question = "We have already cancelled the lamp. I can cancel the mugs and the rug on order \
                    48812 and refund 71.50 GBP. Shall I go ahead?";
    expect_offer(&customer, question).await;
}

#[tokio::test(start_paused = true)]
async fn greetings_and_commands_say_what_the_bot_can_do() {
    let customer = shop().await.user("customer");
    let help = "I can tell you where an order is, cancel or return an item, set a reminder, \
                or pass you to a person. Your orders are 48812, 48790 and 48655.";
    for text in ["/start", "hi"] {
        customer.say(text).await;
        customer.expect(&format!("Hello! {help}")).await;
    }
    customer.say("purple").await;
    customer.expect(&format!("Sorry, I didn't follow that. {help}")).await;
}

#[tokio::test(start_paused = true)]
async fn help_lists_the_commands() {
    let customer = shop().await.user("customer");
    customer.say("/help").await;
    let help = customer.reply().await;
    let commands = help.text().lines().skip(1).filter_map(|line| line.split(' ').next());
    let expected =
        ["/start", "/return", "/person", "/bot", "/language", "/cancel", "/help", "/reset"];
    assert_eq!(commands.collect::<Vec<_>>(), expected, "{}", help.text());
}

#[tokio::test(start_paused = true)]
async fn an_item_is_enough_to_find_its_order() {
    let customer = shop().await.user("customer");
    chat(&customer, "where's my kettle?", "Order 48790:").await;
    chat(&customer, "and the rug?", "Order 48812:").await;
}
