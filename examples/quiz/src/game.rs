//! The questions and the rules.

use std::{cmp::Reverse, collections::BTreeMap};

use botmesh_core::UserKey;
use serde::{Deserialize, Serialize};

pub(crate) struct Round {
    pub(crate) question: &'static str,
    pub(crate) options: [&'static str; 3],
    pub(crate) right: &'static str,
}

pub(crate) const ROUNDS: [Round; 3] = [
    Round {
        question: "Which planet is largest?",
        options: ["Mars", "Jupiter", "Saturn"],
        right: "Jupiter",
    },
    Round { question: "Which metal is Fe?", options: ["Iron", "Lead", "Tin"], right: "Iron" },
    Round { question: "Where is Lima?", options: ["Chile", "Cuba", "Peru"], right: "Peru" },
];

/// One quiz in one chat.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Game {
    id: String,
    round: usize,
    players: BTreeMap<UserKey, Player>,
}

#[derive(Default, Serialize, Deserialize)]
struct Player {
    name: String,
    points: u32,
    answer: Option<String>,
}

impl Game {
    pub(crate) fn new(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    /// Keeps a player's first answer. Buttons of earlier rounds and games count for nothing.
    pub(crate) fn answer(&mut self, user: UserKey, name: &str, tap: &str) {
        if let Some(option) = tap.strip_prefix(&format!("{}:{}:", self.id, self.round)) {
            let player = self.players.entry(user).or_default();
            player.name = name.to_owned();
            player.answer.get_or_insert(option.to_owned());
        }
    }

    pub(crate) fn close_round(&mut self) {
        let right = ROUNDS[self.round].right;
        for player in self.players.values_mut() {
            player.points += u32::from(player.answer.take().is_some_and(|answer| answer == right));
        }
        self.round += 1;
    }

    pub(crate) fn is_over(&self) -> bool {
        self.round == ROUNDS.len()
    }

    pub(crate) fn score_board(&self) -> String {
        let mut players: Vec<_> = self.players.values().collect();
        if players.is_empty() {
            return "Nobody has answered.".to_owned();
        }
        players.sort_by_key(|player| Reverse(player.points));
        let lines = players.iter().map(|player| format!("{}: {}", player.name, player.points));
        lines.collect::<Vec<_>>().join("\n")
    }
}
