//! `transcripts.jsonl`: a line for each answer of an agent in Python, whole, whether it was played or refused.

use serde::{Deserialize, Serialize};

use super::{GameId, Secrets};
use crate::game::{Rules, Side};

/// An answer as the agent gave it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Said {
    pub answer: String,
    pub comment: String,
}

impl Said {
    pub fn without(&self, secrets: &Secrets) -> Self {
        Self { answer: secrets.redact(&self.answer), comment: secrets.redact(&self.comment) }
    }
}

/// An answer, and what the referee made of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Exchange {
    /// The number of the move that was asked for, from 1.
    pub ply: usize,
    #[serde(flatten)]
    pub said: Said,
    /// Why it was not played.
    pub refused: Option<String>,
}

/// Its first fields are the columns of `games.csv` that name the game.
#[derive(Serialize, Deserialize)]
pub(crate) struct TranscriptLine {
    rows: usize,
    cols: usize,
    k: usize,
    rule: String,
    pub game: u64,
    black: String,
    white: String,
    agent: String,
    #[serde(flatten)]
    exchange: Exchange,
}

impl TranscriptLine {
    pub fn new(GameId { rules, number, players }: &GameId, exchange: &Exchange) -> Self {
        Self {
            rows: rules.rows(),
            cols: rules.cols(),
            k: rules.k(),
            rule: rules.rule().to_string(),
            game: *number,
            black: players[0].clone(),
            white: players[1].clone(),
            agent: players[Side::after(exchange.ply - 1).index()].clone(),
            exchange: exchange.clone(),
        }
    }

    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_str(str::from_utf8(line).ok()?).ok()
    }

    pub fn game_id(&self) -> Option<GameId> {
        let rules = Rules::new(self.rows, self.cols, self.k, self.rule.parse().ok()?).ok()?;
        Some(GameId { rules, number: self.game, players: [self.black.clone(), self.white.clone()] })
    }

    /// With its line end.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("it holds only what JSON can") + "\n"
    }
}
