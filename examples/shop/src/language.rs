//! Which language a customer gets: the one they chose, else the one they write in, else their
//! platform's, else English.

use botmesh_core::prelude::*;

use crate::{Orders, choices, request::words, taps};

/// Words that are common here, and belong to one language only.
const ENGLISH: &str = "i im my the is it its you to of and please hi hello thanks thank yes what \
    where wheres when can want need dont order cancel return refund replacement remind talk speak \
    person help broken never keep only";
const SPANISH: &str = "yo mi mis el la los las es esta un una de del en y que con por favor hola \
    buenas buenos gracias si donde cuando puedo puedes quiero quisiera necesito pedido pedidos \
    cancelar cancela cancelalo anular anula devolver devolucion reembolso recuerdame recuerdamelo \
    avisame recordatorio hablar persona agente humano ayuda roto rota dejalo solo manana \
    empezar comenzar";

pub(crate) const TAGS: [&str; 2] = ["en", "es"];

/// In the profile, beside botmesh's own `lang`: the customer asked for that language.
const CHOSEN: &str = "lang-chosen";

/// The language that most of the telling words are in, if there is one.
fn detect(text: &str) -> Option<&'static str> {
    let words = words(text);
    let score = |known: &str| {
        words.iter().filter(|word| known.split(' ').any(|other| other == *word)).count()
    };
    match score(ENGLISH).cmp(&score(SPANISH)) {
        std::cmp::Ordering::Greater => Some("en"),
        std::cmp::Ordering::Less => Some("es"),
        std::cmp::Ordering::Equal => None,
    }
}

/// `Builder::detect_language` would rank below the platform, and judge each turn afresh. But people
/// write Spanish in English browsers, and "48812" is in no language, so the guess is stored.
pub(crate) async fn follow(ctx: Ctx<Orders>) -> Outcome<Next> {
    // The label of one of our buttons only repeats the language that we wrote in.
    let is_prose = !ctx.tap().is_some_and(taps::is_own) && !ctx.text().starts_with('/');
    if is_prose
        && let Some(tag) = detect(ctx.text())
        && ctx.language().tag != tag
        && ctx.profile().get::<bool>(CHOSEN).await?.is_none()
    {
        switch(&ctx, tag)?;
    }
    Ok(Next::Continue)
}

pub(crate) async fn offer(ctx: Ctx<Orders>) -> Outcome {
    // Each language goes by its own name, for whoever cannot read the question.
    let options = [("en", "English".into()), ("es", "Español".into())];
    choices::ask(&ctx, ctx.translate(t("language-which")), &options).await
}

pub(crate) async fn choose(ctx: &Ctx<Orders>, tag: &str) -> Outcome {
    switch(ctx, tag)?;
    ctx.profile().set(CHOSEN, &true)?;
    ctx.reply(t("language-set")).await?;
    Ok(())
}

fn switch(ctx: &Ctx<Orders>, tag: &str) -> Outcome {
    ctx.set_language(tag);
    Ok(ctx.profile().set("lang", tag)?)
}
