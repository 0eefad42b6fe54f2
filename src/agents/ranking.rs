//! An agent's best moves in one position, with what it thinks of each.

use super::context::{Evaluation, SearchInfo};
use crate::game::Cell;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RankedMove {
    /// The move, and then the play that is expected to follow it.
    pub line: Vec<Cell>,
    /// The mover's expected score, from 0 to 1.
    pub score: Option<f64>,
    pub is_proved: bool,
    pub depth: Option<u64>,
    /// For a network, the move's visits.
    pub nodes: Option<u64>,
    pub prior: Option<f32>,
}

impl RankedMove {
    pub fn searched(line: Vec<Cell>, SearchInfo { depth, evaluation, nodes }: SearchInfo) -> Self {
        Self {
            line,
            score: Some(evaluation.score()),
            is_proved: matches!(evaluation, Evaluation::Proven { .. }),
            depth: Some(depth.into()),
            nodes: Some(nodes),
            prior: None,
        }
    }

    pub fn proved(line: Vec<Cell>, score: f64) -> Self {
        Self { line, score: Some(score), is_proved: true, ..Self::default() }
    }

    pub fn cell(&self) -> Cell {
        self.line[0]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ranking {
    /// The best first.
    pub moves: Vec<RankedMove>,
    /// What a network's value head says of the position, before any search: from -1 to 1, for the mover.
    pub network_value: Option<f32>,
}

impl Ranking {
    pub fn cells(&self) -> Vec<Cell> {
        self.moves.iter().map(RankedMove::cell).collect()
    }

    /// Puts a move after all those that score as much, and gives its cell. With none to add, it gives the best one's.
    pub fn add(&mut self, new: Option<RankedMove>) -> Cell {
        let Some(new) = new else { return self.moves[0].cell() };
        let place = self.moves.partition_point(|other| other.score >= new.score);
        self.moves.insert(place, new);
        self.moves[place].cell()
    }
}
