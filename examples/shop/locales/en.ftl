## Small talk

abilities =
    I can tell you where an order is, cancel or return an item, set a reminder, or pass you to a person.
your-orders = Your orders are { $orders }.
hello = Hello! { abilities } { your-orders }
unclear = Sorry, I didn't follow that. { abilities } { your-orders }
welcome = You're welcome.
goodbye = Goodbye!
withdrawn = All right, I'll leave things as they are.

## Parts of sentences

list = { $most } and { $last }
quoted = “{ $text }”
money = { $pounds }.{ $pence } GBP
item = { $item }
the-item = the { $item }

## Where buttons may be hidden

choice-type = You can type { $labels }.
choice-tap = Or tap:

## Orders

which-order = Which order is it? { your-orders }
no-such-order = I can't find order { $order }. { your-orders }
status = Order { $order }:
status-line = • { item }, { $price }: { $state ->
       *[preparing] being prepared
        [shipped] shipped
        [cancelled] cancelled
        [returning] being returned
    }

## Cancelling

which-items = Order { $order } has { $items }. Which should I cancel?
offer = I can cancel { $items } on order { $order } and refund { $refund }. Shall I go ahead?
offer-yes = Yes, cancel
offer-no = No, keep
use-the-buttons = To confirm, please press “{ offer-yes }” above.
use-the-label = To confirm, please type or press “{ offer-yes }”.
nothing-to-confirm = There is nothing to confirm just now, so I have changed nothing.
no-such-offer = That button is out of date or was meant for someone else, so it has changed nothing.
cancelled = I have cancelled { $items } on order { $order }. Your refund is { $refund }.
unchanged = I have changed nothing on order { $order }.
could-return = To send something back, say “return”.
already-shipped = We have already shipped { $items }.
already-cancelled = We have already cancelled { $items }.
already-returning = We have already arranged the return of { $items }.

## Returns

return-which = Which item would you like to return? I can take back { $items }, one at a time.
return-nothing = You have nothing that I can take back.
return-not-shipped = We haven't shipped { $items } yet, so there is nothing to send back.
return-photo = Let's return { the-item } from order { $order }. Please send me a photo of it.
return-photo-again = I couldn't open that photo of { the-item }. Please send it again, or a smaller one.
return-need-photo =
    I need a photo of { the-item } to go on. You can also say “never mind” or “talk to a person”.
return-remedy = Thanks for the photo. Would you like a refund or a replacement for { the-item }?
return-remedy-typed =
    { return-remedy }
    You can type “{ return-refund }” / “{ return-replacement }”.
return-refund = Refund
return-replacement = Replacement
return-need-remedy = Please choose “{ return-refund }” or “{ return-replacement }”, or say “never mind”.
return-done = Your return is booked. Post { the-item } back to us, and we will { $remedy ->
       *[refund] refund { $price }
        [replacement] send a replacement
    } when it arrives.
return-too-late = We have already arranged the return of { the-item }.
return-timed-out = I didn't hear back, so I haven't booked your return. Say “return” to start again.

## A person

person-called =
    I've asked a person to join us, and I'll keep quiet meanwhile. If nobody from the shop writes for { $minutes } minutes, I'll be back.
person-button = Back to the bot
person-gone = You're with the bot again. How can I help?
person-expired = Nobody from the shop is here just now, so you're with the bot again. How can I help?

## Reminders

delay = { $count } { $unit ->
        [second] { $count ->
            [one] second
           *[other] seconds
        }
       *[minute] { $count ->
            [one] minute
           *[other] minutes
        }
        [hour] { $count ->
            [one] hour
           *[other] hours
        }
        [day] { $count ->
            [one] day
           *[other] days
        }
    }
remind-when = How long from now? Say “10 minutes” or “2 days”, for example, up to { $days } days.
remind-limit = This app only lets me write for a day after your last message, so say “{ delay }” or less.
remind-when-limited = How long from now? { remind-limit }
remind-too-late = I can't set a reminder that far ahead. { remind-limit }
remind-set = I'll remind you in { delay }.
remind-replaced = { remind-set } That replaces your earlier reminder.
remind-dropped = All right, I won't remind you.
reminder = Here is your reminder. You wrote: “{ $note }”

## Language

language-which = Which language would you like?
language-set = I'll write in English from now on.

## Commands

about-start = Say hello
about-cancel = Stop what we are doing
about-return = Return an item
about-person = Talk to a person
about-bot = Go back to the bot
about-language = Choose a language

# The heading of the slash-commands plugin's /help.
botmesh-help = { abilities } Ask in your own words, or use a command:
