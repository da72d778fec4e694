//! The flow that books a return: a photo, then a choice.

use botmesh_core::{Attachment, Phrase, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    Intent, Orders, Remedy, Request, Wish, assistant, orders::products, request::words,
    wording::Words,
};

pub(crate) const FLOW: &str = "return";

/// More than the default, as people explain what is wrong when they are asked for a photo.
const ATTEMPTS: u32 = 6;

/// What the flow starts with. Its fields are the flow's first answers.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parcel {
    pub(crate) order: u32,
    pub(crate) item: String,
    /// Empty unless they sent some with their request.
    pub(crate) photos: Vec<Attachment>,
    /// Whether the choice may be hidden, so that its words need a message of their own.
    #[serde(default)]
    pub(crate) words_apart: bool,
}

pub(crate) fn steps() -> Flow<Orders> {
    flow(FLOW)
        .manual()
        .timeout("1h")
        .timeout_text(t("return-timed-out"))
        .only_if(lacks_photo, |flow| {
            flow.ask_with("photos", |answers| {
                let id = if lost_photo(answers) { "return-photo-again" } else { "return-photo" };
                Question::photos(about(id, answers))
                    .invalid(about("return-need-photo", answers))
                    .attempts(ATTEMPTS)
            })
        })
        .run("kept", keep_photo)
        .only_if(lost_photo, |flow| flow.go_to("photos"))
        .only_if(words_apart, |flow| flow.say_with(|answers| about("return-remedy-typed", answers)))
        .ask_with("remedy", |answers| {
            let options =
                [("refund", t("return-refund")), ("replacement", t("return-replacement"))];
            let id = if words_apart(answers) { "choice-tap" } else { "return-remedy" };
            Question::choice(about(id, answers), options)
                .invalid(t("return-need-remedy"))
                .attempts(ATTEMPTS)
        })
        .run("price", book)
        .say_with(|answers| match answers.text("price").as_str() {
            "" => about("return-too-late", answers),
            price => about("return-done", answers)
                .with("remedy", answers.text("remedy"))
                .with("price", price),
        })
}

fn lacks_photo(answers: &Answers) -> bool {
    answers.get::<Vec<Attachment>>("photos").unwrap_or_default().is_empty()
}

fn words_apart(answers: &Answers) -> bool {
    matches!(answers.get("words_apart"), Ok(true))
}

fn lost_photo(answers: &Answers) -> bool {
    matches!(answers.get("kept"), Ok(false))
}

/// Downloads at once, as links expire. Returns whether that worked.
async fn keep_photo(ctx: Ctx<Orders>, answers: Answers) -> Outcome<bool> {
    let Parcel { order, item, photos, .. } = answers.read()?;
    match ctx.download(photos.last().ok_or("the return has no photo")?).await {
        Ok(photo) => ctx.state().keep_photo(&ctx.user(), order, &item, &photo).await.map(|()| true),
        Err(error) => {
            tracing::warn!(%error, "a return's photo could not be downloaded");
            Ok(false)
        }
    }
}

fn about(id: &str, answers: &Answers) -> Phrase {
    t(id).with("item", answers.text("item")).with("order", answers.text("order"))
}

/// Returns what was paid, or nothing if another of the customer's chats booked it first.
async fn book(ctx: Ctx<Orders>, answers: Answers) -> Outcome<Option<String>> {
    let (Parcel { order, item, .. }, remedy) = (answers.read()?, answers.get("remedy")?);
    let pence = ctx.state().take_back(&ctx.user(), order, &item, remedy, ctx.id()).await?;
    Ok(pence.map(|pence| Words(&ctx).money(pence)))
}

/// A waiting flow takes every turn for its answer, but people also change their minds, ask other
/// things, and say "my money back, please" for "Refund". This hook sorts those out first.
pub(crate) async fn listen(ctx: Ctx<Orders>) -> Outcome<Next> {
    let is_typed = ctx.tap().is_none() && !ctx.text().starts_with('/') && !ctx.is_edit();
    if ctx.conversation() != Some(FLOW) || !is_typed {
        return Ok(Next::Continue);
    }
    let orders = ctx.state().of(&ctx.user()).await?;
    let dialogue = assistant::recall(&ctx).await?;
    let item = dialogue.returning.clone().unwrap_or_default();
    let mut request = Request::default();
    request.hear(ctx.text(), &products(&orders));

    let (wish, has_file) = (Wish::read(ctx.text()), ctx.attachments().next().is_some());
    let names_another = request.selection.named.iter().any(|name| *name != item);
    let says = |any: &[&str]| words(ctx.text()).iter().any(|word| any.contains(&word.as_str()));
    let is_aside = match request.intent {
        _ if wish == Some(Wish::Person) => true,
        // The words that come with a photo describe it.
        _ if has_file => false,
        _ if wish.is_some() || names_another || dialogue.dates_reminder(ctx.text()) => true,
        // "It arrived yesterday" is no question.
        Some(Intent::Status) => ctx.text().contains('?') || !says(&["arrived", "llegado"]),
        Some(Intent::Cancel) => request.order.is_some() && Remedy::read(ctx.text()).is_none(),
        _ => false,
    };
    if is_aside {
        return Ok(Next::Aside);
    }
    if let Some(remedy) = Remedy::read(ctx.text()) {
        return Ok(Next::Rewrite(remedy.key().to_owned()));
    }
    let says_cancel = says(&["cancel", "cancela", "cancelar", "cancelalo"]);
    if request.intent == Some(Intent::Withdraw)
        || request.selection.kept.contains(&item)
        || says_cancel
    {
        assistant::stop(ctx).await?;
        return Ok(Next::Stop);
    }
    Ok(Next::Continue)
}
