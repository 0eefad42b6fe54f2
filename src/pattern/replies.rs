//! The moves that a threat to win leaves open.

use super::board::Patterns;
use super::star::Threat;
use super::weights::Sum;
use crate::board::Cell;

impl<S: Sum> Patterns<S> {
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

    /// Appends the allowed moves that stop a win in one by the opponent.
    pub fn push_blocks(&self, moves: &mut Vec<Cell>) {
        let start = moves.len();
        self.grid().for_each_near(|cell| moves.extend(self.is_foes_win(cell).then_some(cell)));
        self.grid().turn_into_blocks(moves, start);
    }

    /// The same but quicker, where the opponent's last move made all its wins in one.
    #[inline]
    pub fn push_blocks_of_last_move(&self, moves: &mut Vec<Cell>) {
        let start = moves.len();
        moves.extend(self.touched(0).filter(|&cell| self.is_foes_win(cell)));
        self.grid().turn_into_blocks(moves, start);
    }

    #[inline]
    fn is_foes_win(&self, cell: Cell) -> bool {
        self.threat(!self.grid().to_move(), cell) == Threat::Five
    }

    /// Whether the side to move has an open four to make that cannot be stopped, given that the
    /// opponent has no win in one.
    #[inline]
    pub fn has_unstoppable_four(&self) -> bool {
        let (grid, side) = (self.grid(), self.grid().to_move());
        if !self.totals(side).has(Threat::OpenFour) {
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
