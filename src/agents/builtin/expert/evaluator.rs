//! What a search asks for estimates and logits, at any revision.

use super::evaluation::EvalBoard;
use super::margins::{FOR_MODEL, FOR_NETWORK, Margins};
use super::model::Model;
use super::network::Perspective;
use super::policy::ThreatLevel;
use super::value::{Eval, estimate_of};
use crate::game::Cell;

pub(super) enum Evaluator {
    /// Up to revision 2, and for any k that has no network.
    Model(&'static Model),
    /// Black's and white's.
    Network(Box<[Perspective; 2]>),
}

impl Evaluator {
    /// Those that were tuned for it.
    pub fn margins(&self) -> &'static Margins {
        match self {
            Self::Model(_) => &FOR_MODEL,
            Self::Network(_) => &FOR_NETWORK,
        }
    }

    #[inline]
    pub fn estimate(&mut self, board: &EvalBoard) -> Eval {
        match self {
            Self::Model(model) => estimate_of(model.log_odds(board)),
            Self::Network(sides) => sides[board.grid().to_move().index()].estimate(board),
        }
    }

    /// Appends the policy's logit for each of the `moves`.
    #[inline]
    pub fn push_logits(
        &mut self,
        board: &EvalBoard,
        last_moves: [Cell; 2],
        moves: &[Cell],
        logits: &mut Vec<i32>,
    ) {
        let side = board.grid().to_move();
        match self {
            Self::Model(model) => {
                let policy = model.policy(side, ThreatLevel::of(board));
                let patterns = |cell| [board.pattern(side, cell), board.pattern(!side, cell)];
                logits.extend(moves.iter().map(|&cell| policy.logit(patterns(cell), cell, last_moves)));
            }
            Self::Network(sides) => sides[side.index()].push_logits(board, last_moves, moves, logits),
        }
    }
}
