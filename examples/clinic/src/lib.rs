//! A clinic's appointments: book one, be reminded the day before, or cancel.

mod diary;

use std::fmt;

use botmesh_core::prelude::*;
use diary::Slot;
use serde::{Deserialize, Serialize};

const SERVICES: [&str; 3] = ["Check-up", "Vaccination", "Blood test"];

/// The clinic's bot, with no transport yet.
pub fn bot(store: impl Store) -> Builder {
    Bot::builder(store)
        .conversation(conversation("book", book).on("book").on(Trigger::tap("book")))
        .conversation(conversation("cancel", cancel).on("cancel").on(Trigger::tap("cancel")))
        .job("remind", remind)
        .on_message(menu)
}

async fn menu(ctx: Ctx) -> Outcome<Delivery> {
    let menu = Buttons::new("How can we help?").button("book", "Book").button("cancel", "Cancel");
    Ok(ctx.reply(menu).await?)
}

/// A patient's latest appointment, which is kept in their profile.
#[derive(Serialize, Deserialize)]
struct Visit {
    service: String,
    slot: Slot,
}

impl fmt::Display for Visit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.service, self.slot.strftime("%a %-d %b at %H:%M"))
    }
}

async fn upcoming(turn: Turn) -> Outcome<Option<Visit>> {
    let visit: Option<Visit> = turn.profile().get("visit").await?;
    let now = diary::local(turn.time())?;
    Ok(visit.filter(|visit| visit.slot > now))
}

async fn book(mut c: Conversation) -> Outcome {
    if let Some(visit) = c.plan("upcoming", upcoming).await? {
        c.say(format!("You have a visit already: {visit}. To move it, say cancel first.")).await;
        return Ok(());
    }
    let service = c.choose("service", "What do you need?", SERVICES.map(|it| (it, it))).await;
    loop {
        let free = c.plan("free", diary::free_slots).await?;
        let mut days: Vec<_> = free.iter().map(|slot| slot.date()).collect();
        days.dedup();
        if days.is_empty() {
            c.say("We are fully booked this week. Please try again tomorrow.").await;
            return Ok(());
        }
        let days = days.iter().map(|day| (day.to_string(), day.strftime("%a %-d %b").to_string()));
        let day = c.choose("day", "Which day?", days).await.parse()?;

        let times = free.iter().filter(|slot| slot.date() == day);
        let times = times.map(|slot| (slot.to_string(), slot.strftime("%H:%M").to_string()));
        let slot = c.choose("slot", "What time?", times).await.parse()?;

        let visit = Visit { service: service.clone(), slot };
        if c.once("reserve", async |ctx| reserve(ctx, &visit).await).await? {
            c.say(format!("Booked: {visit}.")).await;
            return Ok(());
        }
        c.say("Sorry, that time has just gone.").await;
    }
}

async fn reserve(ctx: Ctx, visit: &Visit) -> Outcome<bool> {
    if !diary::take(&ctx, visit.slot).await? {
        return Ok(false);
    }
    ctx.profile().set("visit", visit)?;
    let day_before = diary::moment(visit.slot.yesterday()?)?;
    if day_before > ctx.time() {
        ctx.schedule(Job::new("remind").key("reminder").payload(visit).at(day_before)).await?;
    }
    Ok(true)
}

async fn cancel(mut c: Conversation) -> Outcome {
    let Some(visit) = c.plan("upcoming", upcoming).await? else {
        c.say("You have no visit booked.").await;
        return Ok(());
    };
    let sure =
        Buttons::new(format!("Cancel your {visit}?")).button("yes", "Yes").button("no", "No");
    if !c.ask("sure", Question::yes_no(sure)).await {
        c.say("See you then.").await;
        return Ok(());
    }
    c.once("release", async |ctx| {
        diary::release(&ctx, visit.slot).await?;
        ctx.profile().delete("visit")?;
        Ok(ctx.cancel_job("reminder").await?)
    })
    .await?;
    c.say("It is cancelled.").await;
    Ok(())
}

/// By now the patient has usually been silent for 24 hours, so WhatsApp takes only the template.
async fn remind(errand: Errand, visit: Visit) -> Outcome {
    // A job runs however late the bot comes back.
    if diary::moment(visit.slot)? > errand.bot().now() {
        let template = Template::new("visit_reminder", "en").parameter(visit.to_string());
        let text = format!("A reminder of your {visit}. Say cancel if you can't come.");
        errand.reply(Draft::new(text).or_template(template)).await?;
    }
    Ok(())
}
