//! What many triggers add to a turn, of which half match one and half match none.

use std::time::Instant;

use botmesh_core::prelude::*;

use crate::{
    meter::{ROUNDS, compare, cpu, millis, table},
    platform::SEATS,
    rig,
};

const FEW: u64 = 10;
const MESSAGES_A_CHAT: u64 = 100;

/// A name, the trigger for a word, and a text with `{}` for that word.
type Kind = (&'static str, fn(String) -> Trigger, &'static str);

const KINDS: [Kind; 4] = [
    ("Equals", |word| Trigger::equals([word]), "{}"),
    ("Starts with", |word| Trigger::starts_with([word]), "{} is what I am looking for"),
    ("Contains", |word| Trigger::contains([word]), "Do you have a {} in stock?"),
    ("Regex", |word| Trigger::regex(&format!(r"(?i)\b{word} (\d+)")), "I want {} 42, please"),
];

/// Seven letters that look random.
fn word(number: u64) -> String {
    let bytes = (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
    bytes[..7].iter().map(|byte| char::from(b'a' + byte % 26)).collect()
}

pub(crate) async fn run(many: u64) -> Outcome {
    table(&format!("CPU a turn, ns | {FEW} triggers | {many} | Ratio | Building {many}, ms"));
    for (name, trigger, text) in KINDS {
        let (mut bots, mut building) = (Vec::new(), 0.0);
        for count in [FEW, many] {
            let began = Instant::now();
            let builder = (0..count).fold(rig::usual(MemoryStore::new()), |builder, number| {
                builder.when(trigger(word(number)), async |ctx: Ctx| Ok(ctx.reply("Yes.").await?))
            });
            bots.push((count, rig::start(builder).await?));
            building = millis(began.elapsed());
        }
        let mut rounds = vec![[0.0; 2]; ROUNDS as usize];
        for round in &mut rounds {
            for (cost, (count, (_, platform))) in round.iter_mut().zip(&bots) {
                let say =
                    |nth: u64| text.replace("{}", &word(nth * 7919 % count + nth % 2 * count));
                let texts: Vec<_> = (0..MESSAGES_A_CHAT).map(say).collect();
                let texts: Vec<_> = texts.iter().map(String::as_str).collect();
                let used = cpu(platform.say(0..SEATS, &texts)).await?;
                *cost = used * 1e9 / (SEATS * MESSAGES_A_CHAT) as f64;
            }
        }
        println!("| {name} | {} | {building:.0} |", compare(&rounds));
        for (_, (bot, _)) in bots {
            bot.abort().await;
        }
    }
    Ok(())
}
