//! The real shop process on WhatsApp, Messenger and Instagram, against a fake Graph API that
//! enforces their limits.

mod customer;
mod instagram;

use customer::Customer;
use fake_graph::{Kind, Product};

use crate::support::{ASK_PHOTO, ASK_REMEDY, LAMP_DONE, LAMP_OFFER, REFUND_BOOKED};

/// One language's side of a visit. Each pair is what the customer does, and how the reply starts.
struct Visit {
    fragments: [&'static str; 3],
    offer: &'static str,
    confirm: (&'static str, &'static str),
    complain: (&'static str, &'static str),
    remedies: &'static str,
    choose: (&'static str, &'static str),
    remind: (&'static str, &'static str),
}

const ENGLISH: Visit = Visit {
    fragments: ["hi i need to cancel", "order 48812", "actually only the lamp"],
    offer: LAMP_OFFER,
    confirm: ("Yes, cancel", LAMP_DONE),
    complain: ("my kettle arrived broken", ASK_PHOTO),
    remedies: ASK_REMEDY,
    choose: ("Refund", REFUND_BOOKED),
    remind: ("remind me tomorrow", "I can't set a reminder that far ahead."),
};

const SPANISH: Visit = Visit {
    fragments: ["hola quiero cancelar", "el pedido 48812", "mejor solo la lámpara"],
    offer: "Puedo cancelar la lámpara del pedido 48812",
    confirm: ("Sí, cancelar", "He cancelado la lámpara del pedido 48812."),
    complain: ("quiero devolver el hervidor", "Vamos a devolver el hervidor"),
    remedies: "Gracias por la foto.",
    choose: ("Cambio", "Tu devolución está registrada."),
    remind: ("recuérdamelo mañana", "No puedo poner un recordatorio para tan tarde."),
};

/// Every message is expected in order, so a second reply to the fragments would fail it.
async fn pay(visit: Visit, product: Product) {
    let customer = Customer::on(product).await;
    for fragment in visit.fragments {
        customer.say(fragment).await;
    }
    customer.tap(&customer.expect_choice(visit.offer).await, visit.confirm.0).await;
    customer.expect(visit.confirm.1).await;

    customer.chat(visit.complain.0, visit.complain.1).await;
    customer.send_photo(b"a picture").await;
    let remedies = customer.expect_choice(visit.remedies).await;
    assert_eq!(customer.graph.calls_of(Kind::Download).len(), 1);
    customer.tap(&remedies, visit.choose.0).await;
    customer.expect(visit.choose.1).await;
    assert_eq!(customer.graph.calls_of(Kind::Download).len(), 1);
    assert_eq!(customer.photos("SELECT photo FROM returns").await, [b"a picture"]);
    assert!(customer.photos("SELECT photo FROM return_photos").await.is_empty());

    customer.chat(visit.remind.0, visit.remind.1).await;
    customer.graph.assert_no_violations();
}

#[tokio::test]
async fn a_customer_cancels_and_returns_on_whatsapp() {
    tokio::join!(pay(ENGLISH, Product::WhatsApp), pay(SPANISH, Product::WhatsApp));
}

#[tokio::test]
async fn a_customer_cancels_and_returns_on_messenger() {
    tokio::join!(pay(ENGLISH, Product::Messenger), pay(SPANISH, Product::Messenger));
}

#[tokio::test]
async fn a_customer_cancels_and_returns_on_instagram() {
    tokio::join!(pay(ENGLISH, Product::Instagram), pay(SPANISH, Product::Instagram));
}
