//! The orders table by itself.

use botmesh_core::UserKey;
use shop::{Cancellation, Item, Orders, Remedy, State};

#[tokio::test]
async fn a_cancellation_belongs_to_the_turn_that_made_it() {
    let (orders, customer) = (Orders::in_memory().await.unwrap(), UserKey::new("web", "shop", "a"));
    orders.give_samples(&customer).await.unwrap();
    let names = ["lamp".to_owned()];
    let lamp = vec![Item { name: "lamp".into(), pence: 2400, state: State::Cancelled }];

    for _ in 0..2 {
        let outcome = orders.cancel(&customer, 48812, &names, "turn 1").await.unwrap();
        assert_eq!(outcome, Cancellation { cancelled: lamp.clone(), missed: vec![] });
    }
    let outcome = orders.cancel(&customer, 48812, &names, "turn 2").await.unwrap();
    assert_eq!(outcome, Cancellation { cancelled: vec![], missed: lamp });
}

#[tokio::test]
async fn a_stranger_can_neither_see_nor_cancel_an_order() {
    let orders = Orders::in_memory().await.unwrap();
    let [customer, stranger] = ["a", "b"].map(|id| UserKey::new("web", "shop", id));
    orders.give_samples(&customer).await.unwrap();

    assert!(orders.of(&stranger).await.unwrap().is_empty());
    assert!(orders.cancel(&stranger, 48812, &["lamp".into()], "turn").await.is_err());
    assert_eq!(orders.of(&customer).await.unwrap()[0].items[0].state, State::Preparing);
}

#[tokio::test]
async fn a_return_belongs_to_the_turn_that_booked_it_and_needs_a_shipped_item() {
    let (orders, customer) = (Orders::in_memory().await.unwrap(), UserKey::new("web", "shop", "a"));
    orders.give_samples(&customer).await.unwrap();
    for (item, turn, paid) in [
        ("kettle", "turn 1", Some(3200)),
        ("kettle", "turn 1", Some(3200)),
        ("kettle", "turn 2", None),
        ("towels", "turn 3", None),
    ] {
        orders.keep_photo(&customer, 48790, item, b"photo").await.unwrap();
        let booked = orders.take_back(&customer, 48790, item, Remedy::Refund, turn);
        assert_eq!(booked.await.unwrap(), paid, "{item} in {turn}");
    }
}
