//! Choices on Instagram, whose web client shows nothing of a message with buttons. There the words
//! go first, by themselves, and a label can be typed.

use botmesh_core::{ButtonAction, Entry, Phrase, Said, Status, prelude::*};

use crate::{Orders, assistant, request::words};

pub(crate) fn may_be_hidden(turn: &Turn<Orders>) -> bool {
    turn.chat().transport() == "instagram"
}

/// Sends a question with buttons, each an id and a label.
pub(crate) async fn ask(
    ctx: &Ctx<Orders>,
    mut question: String,
    options: &[(&str, Phrase)],
) -> Outcome {
    let label = |label: &Phrase| ctx.translate(label.clone());
    if may_be_hidden(ctx) {
        let quote = |(_, it): &(_, Phrase)| ctx.translate(t("quoted").with("text", label(it)));
        let labels = options.iter().map(quote).collect::<Vec<_>>().join(" / ");
        let hint = ctx.translate(t("choice-type").with("labels", labels));
        ctx.reply(format!("{question}\n{hint}")).await?;
        question = ctx.translate(t("choice-tap"));
    }
    let add = |buttons: Buttons, (id, it): &(&str, Phrase)| buttons.button(*id, label(it));
    ctx.reply(options.iter().fold(Buttons::new(question), add)).await?;
    Ok(())
}

/// Whether the turn is one new message that is just this label, and not a question about it.
pub(crate) fn is_typed(turn: &Turn<Orders>, label: Phrase) -> bool {
    may_be_hidden(turn)
        && turn.messages().len() == 1
        && turn.tap().is_none()
        && !turn.is_edit()
        && !turn.text().contains(['?', '¿'])
        && words(turn.text()) == words(&turn.translate(label))
}

/// Takes an offer's typed label for its tap. A hook, as a waiting return would take it first.
pub(crate) async fn typed_answer(ctx: Ctx<Orders>) -> Outcome<Next> {
    let (is_yes, is_no) = (is_typed(&ctx, t("offer-yes")), is_typed(&ctx, t("offer-no")));
    if ctx.is_handed_off() || !(is_yes || is_no) {
        return Ok(Next::Continue);
    }
    match assistant::recall(&ctx).await?.offer {
        Some(offer) if is_no => assistant::settle_offer(&ctx, &offer.no()).await?,
        Some(offer) if was_shown(&ctx, &offer.yes()).await => {
            assistant::settle_offer(&ctx, &offer.yes()).await?
        }
        // Read as a request, it repeats the offer.
        Some(_) => return Ok(Next::Aside),
        // A repeated answer must not lead to an offer for the rest of the order.
        None if ctx.conversation().is_none() => ctx.reply(t("nothing-to-confirm")).await?,
        None => return Ok(Next::Continue),
    };
    Ok(Next::Stop)
}

/// Whether the question with this button had gone out when the customer wrote. A label names no
/// offer, so one that was typed any earlier was meant for another.
async fn was_shown(turn: &Turn<Orders>, id: &str) -> bool {
    let has_button = |entry: &&Entry| match &entry.said {
        Said::Bot(sent) => matches!(&sent.content, Content::Buttons(it)
            if it.buttons.iter().any(|it| it.action == ButtonAction::Tap(id.to_owned()))),
        _ => false,
    };
    let history = turn.history(20).await;
    let Some(buttons) = history.iter().find(has_button) else { return false };
    let written = turn.message().sent_at.unwrap_or(turn.time());
    history.iter().any(|entry| {
        entry.turn == buttons.turn
            && matches!(entry.said, Said::Bot(_))
            && matches!(entry.status, Status::Sent | Status::Delivered | Status::Read)
            && entry.at <= written
    })
}
