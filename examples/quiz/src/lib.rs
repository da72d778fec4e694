//! A quiz for a group: everyone answers with buttons, against the clock.

mod game;

use std::time::Duration;

use botmesh_core::prelude::*;
use game::{Game, ROUNDS};

/// A game expires, so that one which failed does not stand in the way of the next for ever.
const LIFETIME: &str = "1h";

/// The quiz's bot, with no transport yet. Each question is open for `time_limit`.
pub fn bot(store: impl Store, time_limit: Duration) -> Builder {
    Bot::builder(store)
        .command(Command::new("quiz").description("Start a quiz"), start)
        .conversation(conversation("host", move |c| host(c, time_limit)).manual())
        .when(Trigger::tap_prefix("answer:"), answer)
}

async fn start(ctx: Ctx) -> Outcome {
    if ctx.chat_state().get::<Game>("game").await?.is_some() {
        ctx.reply("A quiz is under way.").await?;
        return Ok(());
    }
    ctx.chat_state().lasting(LIFETIME).set("game", &Game::new(ctx.id()))?;
    Ok(ctx.start(Start::new("host").data(ctx.id()))?)
}

/// Puts the questions and keeps the time, also across a restart.
async fn host(mut c: Conversation, time_limit: Duration) -> Outcome {
    let game: String = c.data()?.ok_or("no game")?;
    for (number, round) in ROUNDS.iter().enumerate() {
        let mut question = Buttons::new(format!("{}. {}", number + 1, round.question));
        for option in round.options {
            question = question.button(format!("answer:{game}:{number}:{option}"), option);
        }
        c.say(question).await;
        c.sleep_aside("thinking", time_limit).await;
        let Some(scores) = c.once("close", close_round).await? else { return c.end() };
        c.say(format!("It was {}.\n{scores}", round.right)).await;
    }
    c.say("That's all. Send /quiz to play again.").await;
    Ok(())
}

/// A chat runs one turn at a time, so no player's answer overwrites another's.
async fn answer(ctx: Ctx) -> Outcome {
    let Some(mut game) = ctx.chat_state().get::<Game>("game").await? else { return Ok(()) };
    game.answer(ctx.user(), ctx.sender().name.as_deref().unwrap_or("Someone"), ctx.args());
    Ok(ctx.chat_state().lasting(LIFETIME).set("game", &game)?)
}

/// Returns the score board, unless the game expired while the bot was down.
async fn close_round(ctx: Ctx) -> Outcome<Option<String>> {
    let Some(mut game) = ctx.chat_state().get::<Game>("game").await? else { return Ok(None) };
    game.close_round();
    if game.is_over() {
        ctx.chat_state().delete("game")?;
    } else {
        ctx.chat_state().lasting(LIFETIME).set("game", &game)?;
    }
    Ok(Some(game.score_board()))
}
