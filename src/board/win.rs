//! Winning lines, under each rule.

use super::cell::Cell;
use super::grid::Grid;
use super::line::{Direction, ends, has_run, run_through};
use super::rules::Rule;
use super::side::Side;

impl Grid {
    /// Whether a stone of `side` on `cell` is part of a winning line. It need not be there yet.
    #[inline]
    pub fn wins(&self, side: Side, cell: Cell) -> bool {
        let words = Direction::ALL.map(|direction| self.line_with(side, direction, cell));
        has_run(words, self.rules().k()) && self.winning_run(side, cell).is_some()
    }

    /// The direction and the bits of the line that a stone of `side` on `cell` wins with.
    pub fn winning_run(&self, side: Side, cell: Cell) -> Option<(Direction, u32)> {
        let (k, rule) = (self.rules().k() as u32, self.rules().rule());
        Direction::ALL.into_iter().find_map(|direction| {
            let run = run_through(self.line_with(side, direction, cell), direction.bit(cell));
            let closed_ends = (ends(run) & self.line(!side, direction, cell)).count_ones();
            let long_enough = run.count_ones() == k || (run.count_ones() > k && rule.overline_wins(side));
            (long_enough && !(rule == Rule::Caro && closed_ends == 2)).then_some((direction, run))
        })
    }

    /// `side`'s stones on the line through `cell`, with one on `cell`.
    #[inline]
    pub(super) fn line_with(&self, side: Side, direction: Direction, cell: Cell) -> u32 {
        self.line(side, direction, cell) | 1 << direction.bit(cell)
    }
}
