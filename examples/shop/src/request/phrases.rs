//! The shop's vocabulary, in lower case and without accents or apostrophes. Both languages are
//! always understood, as people mix them.

use super::cues::Cue;

pub(super) const ENGLISH: &[(Cue<'_>, &str)] = &[
    (Cue::Cancel, "cancel|cancelling|canceling|cancellation|remove"),
    (Cue::Cancel, "dont want|do not want|dont need|do not need|no longer want|no longer need"),
    (Cue::Status, "where|wheres|when|status|track|tracking|shipped|arrive|arrived|delivery"),
    (Cue::Status, "cancelled|canceled|did you cancel"),
    (Cue::Withdraw, "never mind|nevermind|nvm|forget it|forget that|keep it|keep them|leave it"),
    (Cue::DontCancel, "dont cancel|do not cancel|not cancel|not to cancel|no need to cancel"),
    (Cue::DontCancel, "dont want to cancel|do not want to cancel|dont need to cancel"),
    (Cue::Keep, "keep|keeping|leave|except|apart from|other than|still want"),
    (Cue::Not, "not"),
    (Cue::Only, "only|just"),
    (Cue::Also, "also|too|as well"),
    (Cue::Correction, "actually|no|sorry|i mean|i meant|make that"),
    (Cue::Instead, "instead"),
    (Cue::Not, "instead of|rather than"),
    (Cue::Everything, "everything|all|the lot|the whole|the entire|whole order"),
    (Cue::EverythingBut, "everything but|all but|everything except|all except"),
    (Cue::TheRest, "the rest|everything else|the others"),
    (
        Cue::TheOrder,
        "the order|my order|my orders|the last order|my last order|the purchase|my purchase",
    ),
    (Cue::The, "the|my"),
    (Cue::Other, "all right|at all|thats all|all of the|all the"),
    (Cue::Yes, "yes|yeah|yep|ok|okay|sure|confirm|go ahead|do it"),
    (Cue::Thanks, "thanks|thank you|cheers"),
    (Cue::Greeting, "hi|hello|hey|good morning|good afternoon|good evening|help|what can you do"),
    (Cue::Pause, ",|.|;|!|?|but"),
    (Cue::Refund, "refund|money back"),
    (Cue::Return, "return|returning|returns|take back|take it back"),
    (Cue::Return, "exchange|replace|replacement|broken|broke|damaged|faulty|cracked|leaks|leaking"),
    (Cue::Return, "doesnt work|does not work|not working|isnt working|stopped working"),
    (Cue::Withdraw, "dont want to return|do not want to return|cancel the return|cancel my return"),
];

pub(super) const SPANISH: &[(Cue<'_>, &str)] = &[
    (Cue::Cancel, "cancelar|cancela|cancele|canceles|cancelame|cancelalo|cancelala|cancelarlo"),
    (Cue::Cancel, "cancelarla|cancelacion|anular|anula|anule|anulalo|anularlo|quita|quitar"),
    (Cue::Cancel, "no quiero|no necesito|no lo quiero|no la quiero"),
    (Cue::Refund, "reembolso|mi dinero|el dinero"),
    (Cue::Return, "devolver|devolverlo|devolverla|devuelvo|devolucion|cambiarlo|cambiarla"),
    (Cue::Return, "roto|rota|rotos|rotas|danado|danada|defectuoso|defectuosa|no funciona"),
    (Cue::Status, "donde|cuando|estado|seguimiento|llega|llegara|llegado|no ha llegado|no llega"),
    (Cue::Status, "enviado|entrega|como va|cancelado|cancelada"),
    (Cue::Withdraw, "dejalo|olvidalo|da igual|no importa|mejor no|me lo quedo|me la quedo"),
    (Cue::Withdraw, "no quiero devolver|no quiero devolverlo|no quiero devolverla"),
    (Cue::Withdraw, "cancela la devolucion|cancelar la devolucion"),
    (Cue::DontCancel, "no canceles|no cancele|no cancelar|no lo canceles|no la canceles|no anules"),
    (Cue::DontCancel, "no quiero cancelar|no quiero cancelarlo|no quiero anular"),
    (Cue::Keep, "me quedo|quedarme|deja|dejame|manten|mantener|menos|excepto|salvo"),
    (Cue::Not, "pero no|y no|en vez de|en lugar de|en vez del|en lugar del"),
    (Cue::Only, "solo|solamente|unicamente"),
    (Cue::Also, "tambien|ademas"),
    (Cue::Correction, "mejor|perdon|perdona|digo|quiero decir|en realidad"),
    (Cue::Everything, "todo|entero|completo"),
    (Cue::EverythingBut, "todo menos|todo excepto|todo salvo"),
    (Cue::TheRest, "el resto|lo demas|todo lo demas"),
    (
        Cue::TheOrder,
        "el pedido|mi pedido|mis pedidos|mi ultimo pedido|la compra|mi compra|mi orden",
    ),
    (Cue::The, "el|la|los|las|mi|mis"),
    (Cue::Other, "eso es todo|es todo|todo bien"),
    (Cue::Yes, "si|vale|claro|de acuerdo|adelante|confirmo|hazlo"),
    (Cue::Thanks, "gracias"),
    (Cue::Greeting, "hola|buenas|buenos dias|ayuda|que puedes hacer"),
    (Cue::Pause, "pero"),
];

/// What each product is called in Spanish. The table holds its English name.
pub(super) const PRODUCTS: &[(&str, &str)] = &[
    ("lamp", "lampara|lamparas"),
    ("mugs", "taza|tazas"),
    ("rug", "alfombra|alfombras|tapete"),
    ("kettle", "hervidor|hervidora|tetera"),
    ("towels", "toalla|toallas"),
    ("clock", "reloj|relojes"),
];
