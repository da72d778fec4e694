//! The quiz on the real transport, against a fake Bot API on loopback.

use std::{process::Stdio, time::Duration};

use botmesh_core::prelude::*;
use botmesh_telegram::Telegram;
use fake_telegram::{FakeTelegram, TOKEN, Update};
use tokio::io::{AsyncBufReadExt, BufReader};

const GROUP: i64 = -100;

#[tokio::test]
async fn two_players_answer_a_question_and_get_the_score_board() -> Outcome {
    let telegram = FakeTelegram::start().await;
    let bot = quiz::bot(MemoryStore::new(), Duration::from_secs(3))
        .transport(Telegram::new(TOKEN).api_url(telegram.url())?)
        .build()?;
    bot.start().await?;

    telegram.queue(&Update::text(GROUP, "/quiz@fake_bot").by(1));
    let question = telegram.next_sent().await;
    let [("Mars", mars), ("Jupiter", jupiter), _] = question.buttons()[..] else {
        panic!("not the first question: {question:?}");
    };
    telegram.queue(&Update::tap(GROUP, mars).by(1));
    telegram.queue(&Update::tap(GROUP, jupiter).by(2));
    assert_eq!(telegram.next_sent().await.text(), "It was Jupiter.\nUser 2: 1\nUser 1: 0");
    bot.abort().await;
    Ok(())
}

#[tokio::test]
async fn the_program_prints_a_failure_although_it_has_no_subscriber() -> Outcome {
    let (telegram, folder) = (FakeTelegram::start().await, tempfile::tempdir()?);
    telegram.block(GROUP);
    telegram.queue(&Update::text(GROUP, "/quiz"));
    let mut program = tokio::process::Command::new(env!("CARGO_BIN_EXE_quiz"))
        .env_clear()
        .envs([("TELEGRAM_TOKEN", TOKEN), ("TELEGRAM_API_URL", telegram.url())])
        .current_dir(&folder)
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let mut lines = BufReader::new(program.stderr.take().ok_or("no stderr")?).lines();
    let line = tokio::time::timeout(Duration::from_secs(20), lines.next_line()).await??;
    let line = line.ok_or("the program ended")?;
    assert!(line.starts_with("botmesh ") && line.contains("Forbidden"), "{line}");
    Ok(())
}
