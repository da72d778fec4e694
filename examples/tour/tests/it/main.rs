//! Each program's bot, on the paused clock.

mod programs;

use botmesh_core::{Timestamp, prelude::*};
use botmesh_testing::{Peer, TestBot};
use programs::{conversation, flow, handoff, hooks, jobs, plugin, translations};

/// Says each line, and expects its reply.
async fn talk(user: &Peer, lines: &[(&str, &str)]) {
    for (line, reply) in lines {
        user.say(line).await;
        user.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_table_is_booked_across_a_crash() {
    let test = TestBot::start(flow::bot(MemoryStore::new())).await;
    let guest = test.user("guest");
    talk(&guest, &[("book", "What name is it under?"), ("The chess club", "For how many?")]).await;
    talk(&guest, &[("40", "Our tables seat 1 to 12.")]).await;
    test.advance("1s").await;
    test.crash().await;

    guest.say("let me think").await;
    talk(&guest, &[("4", "Where?")]).await;
    guest.tap("terrace").await;
    guest.expect("We have blankets.").await;
    guest.expect("Book a table for 4?").await;
    talk(&guest, &[("YES", "Table 7 is yours.")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_yes_that_is_taken_back_books_nothing() {
    let test = TestBot::start(flow::bot(MemoryStore::new())).await;
    let guest = test.user("guest");
    talk(&guest, &[("book", "What name is it under?"), ("The chess club", "For how many?")]).await;
    talk(&guest, &[("2", "Where?"), ("inside", "Book a table for 2?")]).await;
    guest.say("yes").await;
    talk(&guest, &[("wait, don't", "Please answer yes or no."), ("no", "Nothing is booked.")])
        .await;
    guest.expect_silence("2d").await;
}

#[tokio::test(start_paused = true)]
async fn halving_finds_the_number_with_a_crash_before_every_guess() {
    let test = TestBot::start(conversation::bot(MemoryStore::new())).await;
    let player = test.user("player");
    for (round, word) in [(1, "play"), (2, "yes")] {
        talk(&player, &[(word, &format!("Round {round}. Guess my number, from 1 to 100."))]).await;
        let (mut low, mut high) = (1, 100);
        for tries in 1.. {
            assert!(low <= high, "the number has changed");
            test.advance("1s").await;
            test.crash().await;
            let guess = (low + high) / 2;
            player.say(&guess.to_string()).await;
            match player.reply().await.text() {
                "Higher." => low = guess + 1,
                "Lower." => high = guess - 1,
                other => {
                    assert_eq!(other, format!("Right, on try {tries}!"));
                    break;
                }
            }
        }
        player.expect("Play again?").await;
    }
    talk(&player, &[("no", "Thanks for playing.")]).await;
}

#[tokio::test(start_paused = true)]
async fn hooks_rewrite_stop_explain_and_count() {
    let test = TestBot::start(hooks::bot(MemoryStore::new())).await;
    let lines = [
        ("pls help", "I repeat what you say."),
        ("hello", "You said: hello"),
        ("the code is hunter2", "I can't repeat that."),
        ("see https://shop.example", "No links, please."),
        ("fail", "That didn't work. Try again in a minute."),
        // The turns that were stopped or failed do not count.
        ("count", "Turns so far: 3"),
    ];
    talk(&test.user("visitor"), &lines).await;
}

#[tokio::test(start_paused = true)]
async fn the_sale_leaves_nothing_behind() {
    let test = TestBot::start(plugin::bot(MemoryStore::new())).await;
    let shopper = test.user("shopper");
    let help = async || {
        shopper.say("/help").await;
        shopper.reply().await.text().to_owned()
    };
    let before = help().await;

    talk(&shopper, &[("price", "A lamp is £40."), ("/toggle", "The sale is on.")]).await;
    talk(&shopper, &[("price", "A lamp is £30."), ("/sale", "Everything is 25% off.")]).await;
    assert_eq!(help().await, format!("{before}\n/sale - Show the offer"));

    talk(&shopper, &[("/toggle", "The sale is over."), ("price", "A lamp is £40.")]).await;
    assert_eq!(help().await, before);
    shopper.say("/sale").await;
    shopper.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_person_has_the_chat_until_either_side_or_the_clock_ends_it() -> Outcome {
    let test = TestBot::start(handoff::bot(MemoryStore::new())).await;
    let customer = test.user("customer");
    let ask = ("agent", "A person will answer here. Send /bot to come back to me.");
    let hello = ("hello", "I'm a bot. Say “agent” for a person.");
    assert!(handoff::answer(test.bot(), "Anyone?").await.is_err());

    talk(&customer, &[ask]).await;
    customer.say("my lamp flickers").await;
    customer.expect_silence("1m").await;
    handoff::answer(test.bot(), "Try another bulb.").await?;
    customer.expect("Try another bulb.").await;
    handoff::answer(test.bot(), "/done").await?;

    talk(&customer, &[hello, ask, ("/bot", "I'm back."), hello, ask]).await;
    test.advance("30m").await;
    talk(&customer, &[hello]).await;
    Ok(())
}

/// Friday 4 January 2030 at 08:00 in Madrid.
const FRIDAY: Timestamp = Timestamp::from_millis(1_893_740_400_000);

#[tokio::test(start_paused = true)]
async fn a_reminder_comes_on_time_unless_it_is_replaced_or_forgotten() {
    let test = TestBot::start(jobs::bot(MemoryStore::new()).clock_at(FRIDAY)).await;
    let user = test.user("user");
    talk(&user, &[("/remind soon", "Say when and what, as in /remind 10s tea")]).await;
    talk(&user, &[("/remind 5s coffee", "I will."), ("/remind 10s tea", "I will.")]).await;
    user.expect_silence("9s").await;
    test.crash().await;
    user.expect("Reminder: tea").await;

    talk(&user, &[("/remind 10s toast", "I will."), ("/forget", "Forgotten.")]).await;
    user.expect_silence("299s").await;
    user.expect("Anything else to remember?").await;
    user.expect_silence("50m").await;
}

#[tokio::test(start_paused = true)]
async fn the_morning_greeting_comes_at_nine_and_once_after_downtime() {
    let test = TestBot::start(jobs::bot(MemoryStore::new()).clock_at(FRIDAY)).await;
    let user = test.user("user");
    user.say("hello").await;
    user.expect("Anything else to remember?").await;
    user.expect_silence("54m").await;
    assert_eq!(user.expect("Good morning!").await.at.as_secs(), 3600);

    test.bot().stop().await;
    test.advance("5d 2h").await;
    test.resume().await;
    user.expect("Good morning!").await;
    user.expect_silence("1h").await;
}

#[tokio::test(start_paused = true)]
async fn the_chosen_language_holds_for_questions_plurals_and_built_in_texts() {
    let test = TestBot::start(translations::bot(MemoryStore::new())).await;
    let lines = [
        ("buy", "How many lamps?"),
        ("1", "One lamp is in your basket."),
        ("/language fr", "Send /language en or /language es."),
        ("/language es-MX", "Hablaré en español."),
        ("comprar", "¿Cuántas lámparas?"),
        ("muchas", "Responde con un número entero, por favor."),
        ("3", "Hay 3 lámparas en tu cesta."),
    ];
    talk(&test.user("shopper"), &lines).await;
}
