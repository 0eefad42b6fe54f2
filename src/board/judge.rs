//! Judges a move on its own four lines, under each rule.

use super::cell::Cell;
use super::grid::Grid;
use super::line::{Direction, bits, ends, has_run, run_through};
use super::outcome::{Outcome, Reason};
use super::rules::{Rule, Side};

impl Grid {
    /// How the game ends if the side to move plays the empty `cell`, if it does end.
    #[inline]
    pub fn judge(&self, cell: Cell) -> Option<Outcome> {
        let side = self.to_move();
        if self.wins(side, cell) {
            Some(Outcome::line(side))
        } else if self.forbids(side, cell) {
            Some(Outcome::forfeit(side, Reason::Forbidden))
        } else {
            (self.room() == 1).then_some(Outcome::FULL)
        }
    }

    /// Whether `side` would lose by playing the empty `cell`. Only black can, and only in renju.
    #[inline]
    pub fn forbids(&self, side: Side, cell: Cell) -> bool {
        self.restricts(side) && self.may_be_foul(cell) && self.clone().is_foul(cell)
    }

    /// The empty cells that the side to move may play, row by row.
    pub fn allowed_cells(&self) -> impl Iterator<Item = Cell> {
        self.rules().cells().filter(|&cell| self.stone(cell).is_none() && !self.forbids(self.to_move(), cell))
    }

    /// Replaces `cells[start..]`, which are all the cells where the opponent would win, with the
    /// allowed moves that stop a win. If nothing stops them all, each of those stops one.
    #[inline]
    pub fn turn_into_blocks(&self, cells: &mut Vec<Cell>, start: usize) {
        let side = self.to_move();
        if self.restricts(side) {
            cells.extract_if(start.., |cell| self.forbids(side, *cell)).for_each(drop);
        } else if self.rules().rule() == Rule::Caro && cells.len() > start {
            // Closing the far end stops a line too, and one stone may stop two lines.
            let (first, end) = (cells[start], cells.len());
            let mut trial = self.clone();
            for cell in self.open_ends(!side, first).chain([first]) {
                trial.place(side, cell);
                if cells[start..end].iter().all(|&win| win == cell || !trial.wins(!side, win)) {
                    cells.push(cell);
                }
                trial.lift(side, cell);
            }
            if cells.len() > end {
                cells.drain(start..end);
            }
        }
    }

    /// The empty cells just beyond the line that a stone of `side` on `cell` wins with.
    fn open_ends(&self, side: Side, cell: Cell) -> impl Iterator<Item = Cell> {
        self.winning_run(side, cell).into_iter().flat_map(move |(direction, run)| {
            let open = direction.span(self.rules(), cell) & !self.line(!side, direction, cell);
            bits((ends(run) & open).into()).map(move |bit| direction.cell_at(cell, bit))
        })
    }

    /// Whether any cell can be forbidden to `side`.
    #[inline]
    pub fn restricts(&self, side: Side) -> bool {
        self.rules().rule() == Rule::Renju && side == Side::Black
    }
}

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
