botmesh-apology = Sorry, something went wrong. Please try again.

## Conversations

botmesh-timed-out = I didn't hear back, so I've stopped here. You can start again at any time.
botmesh-too-many-attempts = I couldn't understand that, so I've stopped here. You can start again at any time.
botmesh-interrupted = Sorry, I can't continue where we left off. Please start again.
botmesh-options = Options

## Answers that cannot be used

botmesh-ambiguous = Do you mean { $first } or { $second }? Please type it again in one of those forms.
botmesh-ambiguous-integer = That could be { $whole } or a fraction. Please type a whole number, with digits only.
botmesh-need-text = Please answer in writing.
botmesh-need-integer = Please answer with a whole number.
botmesh-need-decimal = Please answer with a number.
botmesh-need-email = Please answer with an email address, such as name@example.com.
botmesh-need-phone = Please answer with a phone number.
botmesh-need-date = Please answer with a date, such as 2030-12-31.
botmesh-need-yes-no = Please answer yes or no.
botmesh-need-choice = Please pick one of the options.
botmesh-need-photo = Please send a photo.
botmesh-need-media = Please send a file.
botmesh-need-location = Please share a location.

## Slash commands

botmesh-start = Hello! Send { $prefix }help to see what I can do.
botmesh-help = Commands:
botmesh-cancelled = Cancelled.
botmesh-reset = Done. Let's start afresh.
botmesh-id =
    Chat: { $chat }
    User: { $user }
botmesh-about-start = Say hello
botmesh-about-help = List the commands
botmesh-about-reset = Start afresh
botmesh-about-cancel = Stop what we are doing
botmesh-about-id = Show the ids of this chat and of you
botmesh-about-ping = Check that I am here
