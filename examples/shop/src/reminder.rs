//! Reminders, which are stored jobs and so outlast the process.

use std::time::Duration;

use botmesh_core::{ReplyWindow, prelude::*};

use crate::{Delay, Orders, wording::with_delay};

pub(crate) const JOB: &str = "reminder";

/// Leaves time to retry a send before the reply window closes.
const MARGIN: Duration = Duration::from_mins(5);

/// The longest delay that the platform would let through, if it has a limit. Any later and a
/// reminder would need a template that Meta has approved.
pub(crate) fn limit(turn: &Turn<Orders>) -> Option<Delay> {
    let left = match turn.reply_window() {
        ReplyWindow::Unlimited => return None,
        ReplyWindow::OpenUntil(end) => end.since(turn.time()),
        _ => Duration::ZERO,
    };
    Some(Delay::within(left.saturating_sub(MARGIN)))
}

pub(crate) async fn set(ctx: &Ctx<Orders>, delay: Delay, note: String) -> Outcome {
    let key = key(ctx);
    // A job cannot be looked up, so a mark that lasts as long says that there is one.
    let replaces = ctx.chat_state().get::<bool>(&key).await?.is_some();
    ctx.chat_state().lasting(delay.duration()).set(&key, &true)?;
    ctx.schedule(Job::new(JOB).payload(note).after(delay.duration()).key(key)).await?;

    let text = if replaces { t("remind-replaced") } else { t("remind-set") };
    ctx.reply(with_delay(text, delay)).await?;
    Ok(())
}

pub(crate) async fn cancel(ctx: &Ctx<Orders>) -> Outcome {
    ctx.cancel_job(&key(ctx)).await?;
    ctx.chat_state().delete(&key(ctx))?;
    ctx.reply(t("remind-dropped")).await?;
    Ok(())
}

pub(crate) async fn deliver(errand: Errand<Orders>, note: String) -> Outcome<Delivery> {
    Ok(errand.reply(t("reminder").with("note", note)).await?)
}

/// One for each customer in a chat, so that "remind me in an hour instead" moves it.
fn key(turn: &Turn<Orders>) -> String {
    format!("reminder:{}", turn.user())
}
