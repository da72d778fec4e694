//! What the rules make of a turn's text. A line break separates its messages.

use shop::{Intent, Remark, Request};

const PRODUCTS: [&str; 3] = ["lamp", "mugs", "rug"];

fn hear(text: &str) -> (Request, Remark) {
    let mut request = Request::default();
    let remark = request.hear(text, &PRODUCTS);
    (request, remark)
}

#[test]
fn order_numbers() {
    for (text, order) in [
        ("48812", Some(48812)),
        ("#48812", Some(48812)),
        ("order no. 48812", Some(48812)),
        ("Order No.48812!", Some(48812)),
        ("order number: 48812", Some(48812)),
        ("order48812", Some(48812)),
        ("it's 48812.", Some(48812)),
        ("pedido nº 991", Some(991)),
        ("order #991", Some(991)),
        ("48821\nsorry, 48812", Some(48812)),
        ("48812 not 48821", Some(48812)),
        ("order 48821\nnot 48821", None),
        ("don't cancel the rug on 48812", Some(48812)),
        ("I paid 24.00 for 2 in 2026", None),
        ("call me on 07700900123", None),
        ("order 99999999999999999999", None),
    ] {
        assert_eq!(hear(text).0.order, order, "{text:?}");
    }
}

#[test]
fn intents() {
    use Intent::{Cancel, Return, Status, Withdraw};
    for (text, intent) in [
        ("hi i need to cancel", Some(Cancel)),
        ("CANCEL!!", Some(Cancel)),
        ("can I get a refund", Some(Cancel)),
        ("I don’t want the lamp any more", Some(Cancel)),
        ("cancel it if it has not shipped", Some(Cancel)),
        ("where's my order?", Some(Status)),
        ("was it cancelled?", Some(Status)),
        ("cancel 48812\nactually just tell me where it is", Some(Status)),
        ("cancel 48812\nnever mind", Some(Withdraw)),
        ("cancel 48812\nwait, don't cancel", Some(Withdraw)),
        ("I do not want to cancel order 48812", Some(Withdraw)),
        ("cancel 48812\nNo, thanks.", Some(Withdraw)),
        ("cancel 48812\nI'll keep everything", Some(Withdraw)),
        ("cancel 48812\nnever mind, I like the lamp", Some(Withdraw)),
        ("never mind\nno, do cancel it", Some(Cancel)),
        ("cancel\nno. 48812", Some(Cancel)),
        ("don't cancel everything, just the lamp", Some(Cancel)),
        ("it arrived broken", Some(Return)),
        ("I want to return it and get my money back", Some(Return)),
        ("I don't want to return it", Some(Withdraw)),
        ("¿Dónde está mi pedido?", Some(Status)),
        ("no ha llegado", Some(Status)),
        ("CANCÉLALO", Some(Cancel)),
        ("ya no quiero la lámpara", Some(Cancel)),
        ("no quiero cancelar", Some(Withdraw)),
        ("cancela el 48812\nmejor no", Some(Withdraw)),
        ("cancela el 48812\nno, gracias", Some(Withdraw)),
        ("me ha llegado rota", Some(Return)),
        ("48812", None),
    ] {
        assert_eq!(hear(text).0.intent, intent, "{text:?}");
    }
}

#[test]
fn items() {
    for (text, expected) in [
        ("cancel my order", "lamp mugs rug"),
        ("I just want to cancel the order", "lamp mugs rug"),
        ("cancel the lamps", "lamp"),
        ("cancel the blue mug", "mugs"),
        ("cancel the lamp and the rug", "lamp rug"),
        ("cancel the lamp\nand the rug", "lamp rug"),
        ("cancel the lamp\nactually the rug too", "lamp rug"),
        ("cancel the lamp\nactually, the rug", "rug"),
        ("cancel the lamp\nthe rug instead", "rug"),
        ("cancel the rug instead of the lamp", "rug"),
        ("cancel the lamp no the rug", "rug"),
        ("cancel everything\nactually only the lamp", "lamp"),
        ("cancel the rug\nonly the lamp and the mugs", "lamp mugs"),
        ("cancel the lamp\nactually everything", "lamp mugs rug"),
        ("cancel the lamp\nmake that the whole order", "lamp mugs rug"),
        ("cancel everything but the lamp", "mugs rug"),
        ("cancel it all except the lamp, and the rug", "mugs"),
        ("cancel 48812 but not the rug", "lamp mugs"),
        ("cancel 48812\nkeep the mugs", "lamp rug"),
        ("cancel 48812\ndon't cancel the mugs", "lamp rug"),
        ("cancel the lamp\nnot the lamp, the rug", "rug"),
        ("keep the lamp and cancel the rest", "mugs rug"),
        ("cancel the lamp and keep everything else", "lamp"),
        ("keep everything but the lamp", "lamp"),
        ("cancel 48812, keep only the rug", "lamp mugs"),
        ("cancel the lamp\nkeep the lamp", ""),
        ("cancela el pedido 48812", "lamp mugs rug"),
        ("cancela la lampara y las tazas", "lamp mugs"),
        ("cancela todo menos la alfombra", "lamp mugs"),
        ("cancela todo\nmejor solo la lámpara", "lamp"),
        ("cancela el 48812 pero no la alfombra", "lamp mugs"),
        ("cancela el 48812\nlas tazas no", "lamp rug"),
        ("cancela la lámpara\nla lámpara no, la alfombra", "rug"),
        ("cancela la alfombra en vez de la lámpara", "rug"),
        ("me quedo con la lámpara, cancela el resto", "mugs rug"),
        ("cancel the lamp on 48821\nsorry 48812", "lamp"),
        ("cancel the lamp on 48821\ncancel 48812", "lamp mugs rug"),
    ] {
        let selection = hear(text).0.selection;
        let chosen: Vec<_> = PRODUCTS.into_iter().filter(|name| selection.includes(name)).collect();
        assert_eq!(
            (chosen.join(" ").as_str(), selection.has_unknown),
            (expected, false),
            "{text:?}"
        );
    }
}

#[test]
fn unknown_items_are_not_taken_for_the_whole_order() {
    for text in [
        "cancel the sofa on 48812",
        "cancel 48812\nonly the drugs",
        "cancel my sofa",
        "cancela el sofá",
    ] {
        assert!(hear(text).0.selection.has_unknown, "{text:?}");
    }
}

#[test]
fn small_talk_leaves_the_request_alone() {
    for (text, remark) in [
        ("Hello!", Remark::Greeting),
        ("help", Remark::Greeting),
        ("yes please", Remark::Yes),
        ("ok thanks, that's all", Remark::Thanks),
        ("ok bye", Remark::Goodbye),
        ("this is high praise", Remark::Unclear),
        ("🙂", Remark::Unclear),
        ("", Remark::Unclear),
    ] {
        assert_eq!(hear(text), (Request::default(), remark), "{text:?}");
    }
}
