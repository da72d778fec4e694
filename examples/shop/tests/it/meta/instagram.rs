//! A customer on Instagram's web client, who sees no buttons and types instead.

use super::*;
use crate::support::{CALLED, WITHDRAWN};

async fn offered_the_lamp(product: Product) -> Customer {
    let customer = Customer::on(product).await;
    customer.say("cancel the lamp on 48812").await;
    customer.expect_choice(LAMP_OFFER).await;
    customer
}

async fn type_everything(visit: Visit, hint: &str, vague: (&str, &str), repeated: &str) {
    let customer = Customer::on(Product::Instagram).await;
    customer.post(visit.fragments.map(|it| customer.text(it))).await;
    assert!(customer.expect(visit.offer).await.text().ends_with(hint));
    customer.expect("O").await;
    customer.chat(vague.0, vague.1).await;
    customer.chat(visit.confirm.0, visit.confirm.1).await;
    customer.chat(visit.confirm.0, repeated).await;

    customer.chat(visit.complain.0, visit.complain.1).await;
    customer.send_photo(b"a picture").await;
    customer.expect_choice(visit.remedies).await;
    customer.chat(visit.choose.0, visit.choose.1).await;
    customer.graph.assert_no_violations();
}

#[tokio::test]
async fn a_typed_label_confirms_once_and_a_vague_yes_does_not() {
    tokio::join!(
        type_everything(
            ENGLISH,
            "You can type “Yes, cancel” / “No, keep”.",
            ("yes", "To confirm, please type or press “Yes, cancel”."),
            "There is nothing to confirm",
        ),
        type_everything(
            SPANISH,
            "Puedes escribir «Sí, cancelar» / «No, mantener».",
            ("sí", "Para confirmar, escribe o pulsa «Sí, cancelar»."),
            "Ahora mismo no hay nada que confirmar",
        ),
    );
}

#[tokio::test]
async fn a_label_that_is_doubted_taken_back_or_declined_cancels_nothing() {
    let customer = offered_the_lamp(Product::Instagram).await;
    customer.say("yes, cancel?").await;
    customer.expect_choice(LAMP_OFFER).await;
    customer.chat("no keep", WITHDRAWN).await;

    customer.say("cancel the lamp").await;
    customer.expect_choice(LAMP_OFFER).await;
    customer.say("Yes, cancel").await;
    customer.chat("never mind", WITHDRAWN).await;
}

#[tokio::test]
async fn a_label_that_was_typed_before_the_offer_does_not_confirm_it() {
    let customer = offered_the_lamp(Product::Instagram).await;
    let delayed = customer.text("Yes, cancel");
    customer.say("the rug too").await;
    let both = "I can cancel the lamp and the rug";
    customer.expect_choice(both).await;
    customer.post([delayed]).await;
    customer.expect_choice(both).await;
    customer.chat("yes cancel", "I have cancelled the lamp and the rug").await;
}

#[tokio::test]
async fn where_buttons_show_a_typed_label_confirms_nothing() {
    offered_the_lamp(Product::Messenger).await.chat("Yes, cancel", LAMP_OFFER).await;
}

#[tokio::test]
async fn the_language_and_the_way_back_to_the_bot_can_be_typed() {
    let customer = Customer::on(Product::Instagram).await;
    customer.say("/person").await;
    customer.expect_choice(CALLED).await;
    customer.chat("back to the bot", "You're with the bot again.").await;
    customer.say("/language").await;
    customer.expect_choice("Which language").await;
    customer.chat("Español", "A partir de ahora").await;
    customer.say("/person").await;
    customer.expect_choice("He avisado").await;
    customer.chat("Volver al bot", "Vuelves a hablar con el bot.").await;
}
