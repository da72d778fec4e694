//! What happens when someone calls. It does not wait in the chat's queue.

use std::sync::Arc;

use botmesh_internal::records::short_id;
use botmesh_spi::{Call, EventKind, Sender};
use tracing::Instrument as _;

use super::{Engine, chat::Locked};
use crate::{CallTrigger, Event, Next, Outcome, UserKey, context::Occasion};

impl Locked<'_> {
    pub(super) fn take_call(&self, call: Call, sender: Option<Sender>) {
        let (engine, chat) = (self.engine.clone(), self.chat.key.clone());
        let user = sender.as_ref().map(|sender| UserKey(self.chat.account.owner(&sender.id)));
        let span = tracing::info_span!("call", %chat);
        let work = async move {
            let (bot, id) = (&engine.bot, short_id(fastrand::u128(..)));
            let mut occasion =
                match bot.occasion(&bot.wiring(), id, Some(chat.clone()), user, None).await {
                    Ok(occasion) => occasion,
                    Err(error) => return bot.report(error.into(), None),
                };
            let event = Event::Platform { chat, sender, kind: EventKind::Call(call.clone()) };
            let Err(failure) = answer(&engine, &mut occasion, &call, event).await else { return };
            for hook in &occasion.wiring.hooks.call_error {
                if let Err(err) = bot.guard(hook((occasion.clone(), failure.clone()))).await {
                    tracing::error!(%err, "an error hook failed");
                }
            }
            bot.report(failure, None);
        };
        self.engine.workers.spawn(
            self.engine.halted.clone().run_until_cancelled_owned(Box::pin(work.instrument(span))),
        );
    }
}

async fn answer(
    engine: &Engine,
    occasion: &mut Arc<Occasion>,
    call: &Call,
    event: Event,
) -> Outcome {
    let (bot, wiring) = (&engine.bot, occasion.wiring.clone());
    let hooks = &wiring.hooks;
    for hook in &hooks.before_call {
        if bot.guard(hook((occasion.clone(), call.clone()))).await? == Next::Stop {
            return Ok(());
        }
    }
    bot.emit(|| event);
    if !hooks.before_call.is_empty() {
        // A hook may have chosen the caller's language.
        let Occasion { chat, user, .. } = &**occasion;
        let language = bot.language_of(&wiring, chat.as_ref(), user.as_ref(), None).await?;
        Arc::make_mut(occasion).language = language;
    }
    let handler = hooks.calls.iter().find(|(trigger, _)| matches(*trigger, call));
    for handler in handler.map(|(_, handler)| handler).into_iter().chain(&hooks.after_call) {
        bot.guard(handler((occasion.clone(), call.clone()))).await?;
    }
    Ok(())
}

fn matches(trigger: CallTrigger, call: &Call) -> bool {
    match trigger {
        CallTrigger::Ringing => !call.ended,
        CallTrigger::Voice => !call.ended && !call.video,
        CallTrigger::Video => !call.ended && call.video,
        CallTrigger::Ended => call.ended,
    }
}
