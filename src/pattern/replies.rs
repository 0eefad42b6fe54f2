//! The moves that a threat to win leaves open.

use super::board::Patterns;
use super::star::Threat;
use crate::board::{Cell, Rule, Side};

impl Patterns {
    /// Appends the cells near the stones that `wanted` accepts and the side to move may play.
    #[inline]
    pub fn push_moves(&self, moves: &mut Vec<Cell>, wanted: impl Fn(Cell) -> bool) {
        let (grid, side) = (self.grid(), self.grid().to_move());
        grid.for_each_near(|cell| {
            if wanted(cell) && !grid.forbids(side, cell) {
                moves.push(cell);
            }
        });
    }

    /// Appends the cells where the side to move wins at once.
    pub fn push_wins(&self, moves: &mut Vec<Cell>) {
        let side = self.grid().to_move();
        self.push_moves(moves, |cell| self.threat(side, cell) == Threat::Five);
    }

    /// Appends the allowed moves that stop a win in one by the opponent. If there are two such
    /// wins, one of them may remain.
    pub fn push_blocks(&mut self, moves: &mut Vec<Cell>) {
        let (start, foe) = (moves.len(), !self.grid().to_move());
        if self.grid().rules().rule() == Rule::Caro {
            // Closing the far end stops a line too, and one stone may stop two lines.
            let mut near = Vec::new();
            self.push_moves(&mut near, |_| true);
            moves.extend(near.into_iter().filter(|&cell| self.leaves_no_win(foe, cell)));
        }
        if moves.len() == start {
            self.push_moves(moves, |cell| self.threat(foe, cell) == Threat::Five);
        }
    }

    fn leaves_no_win(&mut self, foe: Side, cell: Cell) -> bool {
        self.make(cell);
        let safe = !self.totals(foe).has(Threat::Five);
        self.unmake();
        safe
    }

    /// Whether the side to move has an open four to make that cannot be stopped, given that the
    /// opponent has no win in one. Under caro one stone may stop both of its ends.
    #[inline]
    pub fn has_unstoppable_four(&self) -> bool {
        let (grid, side) = (self.grid(), self.grid().to_move());
        if !self.totals(side).has(Threat::OpenFour) || grid.rules().rule() == Rule::Caro {
            return false;
        }
        let mut allowed = !grid.restricts(side);
        if !allowed {
            grid.for_each_near(|cell| {
                allowed |= self.threat(side, cell) == Threat::OpenFour && !grid.forbids(side, cell)
            });
        }
        allowed
    }
}
