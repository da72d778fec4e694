## Small talk

abilities =
    Puedo decirte dónde está un pedido, cancelar o devolver un artículo, ponerte un recordatorio o pasarte con una persona.
your-orders = Tus pedidos son { $orders }.
hello = ¡Hola! { abilities } { your-orders }
unclear = Perdona, no te he entendido. { abilities } { your-orders }
welcome = De nada.
goodbye = ¡Hasta pronto!
withdrawn = De acuerdo, lo dejo todo como está.

## Parts of sentences

list = { $most } y { $last }
quoted = «{ $text }»
money = { $pounds },{ $pence } GBP
item = { $item ->
        [lamp] lámpara
        [mugs] tazas
        [rug] alfombra
        [kettle] hervidor
        [towels] toallas
        [clock] reloj
       *[other] { $item }
    }
the-item = { $item ->
        [lamp] la
        [mugs] las
        [rug] la
        [towels] las
       *[other] el
    } { item }

## Where buttons may be hidden

choice-type = Puedes escribir { $labels }.
choice-tap = O pulsa:

## Orders

which-order = ¿De qué pedido se trata? { your-orders }
no-such-order = No encuentro el pedido { $order }. { your-orders }
status = Pedido { $order }:
status-line = • { item }, { $price }: { $state ->
       *[preparing] en preparación
        [shipped] enviado
        [cancelled] cancelado
        [returning] en devolución
    }

## Cancelling

which-items = El pedido { $order } tiene { $items }. ¿Qué cancelo?
offer = Puedo cancelar { $items } del pedido { $order } y reembolsarte { $refund }. ¿Lo hago?
offer-yes = Sí, cancelar
offer-no = No, mantener
use-the-buttons = Para confirmar, pulsa «{ offer-yes }» arriba.
use-the-label = Para confirmar, escribe o pulsa «{ offer-yes }».
nothing-to-confirm = Ahora mismo no hay nada que confirmar, así que no he cambiado nada.
no-such-offer = Ese botón ha caducado o era para otra persona, así que no ha cambiado nada.
cancelled = He cancelado { $items } del pedido { $order }. Tu reembolso es de { $refund }.
unchanged = No he cambiado nada en el pedido { $order }.
could-return = Para enviarnos algo de vuelta, escribe «devolver».
already-shipped = Ya hemos enviado { $items }.
already-cancelled = Ya hemos cancelado { $items }.
already-returning = Ya hemos quedado en que devuelves { $items }.

## Returns

return-which = ¿Qué artículo quieres devolver? Puedes devolver { $items }, de uno en uno.
return-nothing = No tienes nada que se pueda devolver.
return-not-shipped = Aún no hemos enviado { $items }, así que no hay nada que devolver.
return-photo = Vamos a devolver { the-item } del pedido { $order }. Envíame una foto, por favor.
return-photo-again = No he podido abrir esa foto. Para devolver { the-item }, envíala otra vez o manda una más pequeña.
return-need-photo =
    Para seguir necesito una foto en la que se vea { the-item }. También puedes escribir «déjalo» o «hablar con una persona».
return-remedy = Gracias por la foto. ¿Prefieres un reembolso o un cambio por { the-item }?
return-remedy-typed =
    { return-remedy }
    Puedes escribir «{ return-refund }» / «{ return-replacement }».
return-refund = Reembolso
return-replacement = Cambio
return-need-remedy = Elige «{ return-refund }» o «{ return-replacement }», o escribe «déjalo».
return-done = Tu devolución está registrada. Envíanos { the-item } y, cuando llegue el paquete, { $remedy ->
       *[refund] te reembolsaremos { $price }
        [replacement] te mandaremos el cambio
    }.
return-too-late = Ya hemos quedado en que devuelves { the-item }.
return-timed-out =
    No he recibido respuesta, así que no he registrado la devolución. Escribe «devolver» para empezar de nuevo.

## A person

person-called =
    He avisado a una persona y, mientras tanto, no intervendré. Si nadie te escribe en { $minutes } minutos, volveré.
person-button = Volver al bot
person-gone = Vuelves a hablar con el bot. ¿En qué puedo ayudarte?
person-expired = Ahora mismo no hay nadie de la tienda, así que vuelves a hablar con el bot. ¿En qué puedo ayudarte?

## Reminders

delay = { $count } { $unit ->
        [second] { $count ->
            [one] segundo
           *[other] segundos
        }
       *[minute] { $count ->
            [one] minuto
           *[other] minutos
        }
        [hour] { $count ->
            [one] hora
           *[other] horas
        }
        [day] { $count ->
            [one] día
           *[other] días
        }
    }
remind-when = ¿Dentro de cuánto? Por ejemplo, «10 minutos» o «2 días», hasta { $days } días.
remind-limit =
    Esta aplicación solo me deja escribirte durante un día desde tu último mensaje, así que dime «{ delay }» o menos.
remind-when-limited = ¿Dentro de cuánto? { remind-limit }
remind-too-late = No puedo poner un recordatorio para tan tarde. { remind-limit }
remind-set = Te lo recordaré dentro de { delay }.
remind-replaced = { remind-set } Sustituye a tu recordatorio anterior.
remind-dropped = De acuerdo, no te lo recordaré.
reminder = Aquí tienes tu recordatorio. Escribiste: «{ $note }»

## Language

language-which = ¿Qué idioma prefieres?
language-set = A partir de ahora te escribiré en español.

## Commands

about-start = Saludar
about-cancel = Dejar lo que estamos haciendo
about-return = Devolver un artículo
about-person = Hablar con una persona
about-bot = Volver al bot
about-language = Elegir idioma

# The heading of the slash-commands plugin's /help.
botmesh-help = { abilities } Pídemelo con tus palabras o usa un comando:
