//! Ranking moves: each has a search of its own, which passes over those ranked before it, and a line.

use super::tactics::must_block;
use super::{Budget, Expert};
use crate::agents::{Context, Evaluation, RankedMove};
use crate::game::{Cell, Position};

/// For each move of a line that is decided. The table has most of the proof already.
const FINISHING: Budget = Budget::of_nodes(300);

impl Expert {
    /// `None` if the search would try no other move.
    pub(super) fn next_best(
        &mut self,
        position: &Position,
        ranked: &[Cell],
        context: &mut Context<'_>,
    ) -> Option<RankedMove> {
        if position.grid().is_dead() {
            let cell = position.legal_moves().into_iter().find(|cell| !ranked.contains(cell))?;
            return Some(RankedMove::proved(vec![cell], 0.5));
        }
        let (choice, info) = self.search(position, self.budget, Some(ranked), context);
        let mut next = choice.cell;
        if next.is_none() && ranked.is_empty() {
            next = self.longest_resistance(position).or_else(|| Some(position.random_move(context.rng())));
        }
        let mut later = position.after(next?);
        while later.outcome().is_none()
            && let Some(cell) = match info.evaluation {
                Evaluation::Estimate(_) => self.expected_move(&later),
                _ => self.finishing_move(&later, context),
            }
        {
            later.play(cell).expect("expert plays legally");
        }
        Some(RankedMove::searched(later.moves()[position.moves().len()..].to_vec(), info))
    }

    /// A forced block, or else the table's move.
    fn expected_move(&mut self, position: &Position) -> Option<Cell> {
        let board = self.cache.follow(position);
        if !must_block(board) {
            return self.memory.table.get(board.grid().hash())?.legal_move(board.grid());
        }
        let mut blocks = Vec::new();
        board.push_blocks(&mut blocks);
        blocks.pop().filter(|_| blocks.is_empty())
    }

    /// The table keeps nothing of a win that the threats settle, so a short search plays it out for as long as it sees it.
    fn finishing_move(&mut self, position: &Position, context: &mut Context<'_>) -> Option<Cell> {
        match self.search(position, FINISHING, None, context) {
            (_, info) if matches!(info.evaluation, Evaluation::Estimate(_)) => self.expected_move(position),
            (choice, _) => choice.cell.or_else(|| self.longest_resistance(position)),
        }
    }
}
