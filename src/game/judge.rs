//! Judges a move on its own four lines: whether it wins under each rule, and what stops a win.

use super::cell::Cell;
use super::grid::Grid;
use super::line::{Direction, bits, ends, has_run, rays, run_starts, run_through};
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

    /// The empty cells that the side to move may play, row by row.
    pub fn allowed_cells(&self) -> impl Iterator<Item = Cell> {
        let fouls = self.fouls();
        self.rules().cells().filter(move |&cell| self.is_playable(cell) && !fouls.has(cell))
    }

    /// Replaces `cells[start..]`, which are all the cells where the opponent would win, with the
    /// allowed moves that stop a win. If nothing stops them all, each of those stops one.
    #[inline]
    pub fn turn_into_blocks(&self, cells: &mut Vec<Cell>, start: usize) {
        let side = self.to_move();
        if self.restricts(side) {
            self.drop_forbidden(cells, start);
        } else if self.rules().rule() == Rule::Caro && cells.len() > start {
            // Closing the far end stops a line too, and one stone may stop two lines.
            let first = cells[start];
            let end = cells.len();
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

    /// Whether neither side has room left for a line.
    pub fn is_dead(&self) -> bool {
        let rules = self.rules();
        let has_room = |(cell, direction): (Cell, Direction)| {
            let room = |side: Side| direction.span(rules, cell) & !self.line(!side, direction, cell);
            run_starts(Side::BOTH.map(room), rules.k()) != [0; 2]
        };
        !rays(rules).any(has_room)
    }

    /// Whether a stone of `side` on `cell` is part of a winning line. It need not be there yet.
    #[inline(always)]
    pub fn wins(&self, side: Side, cell: Cell) -> bool {
        let mut words = [0; 4];
        for (word, direction) in words.iter_mut().zip(Direction::ALL) {
            *word = self.line_with(side, direction, cell);
        }
        let has_run = match self.rules().k() {
            5 => has_run(words, 5),
            k => has_run(words, k),
        };
        has_run && self.winning_run(side, cell).is_some()
    }

    /// The direction and the bits of the line that a stone of `side` on `cell` wins with.
    pub fn winning_run(&self, side: Side, cell: Cell) -> Option<(Direction, u32)> {
        let k = self.rules().k() as u32;
        let rule = self.rules().rule();
        Direction::ALL.into_iter().find_map(|direction| {
            let run = run_through(self.line_with(side, direction, cell), direction.bit(cell));
            let closed_ends = (ends(run) & self.line(!side, direction, cell)).count_ones();
            let long_enough = run.count_ones() == k || (run.count_ones() > k && rule.overline_wins(side));
            (long_enough && !(rule == Rule::Caro && closed_ends == 2)).then_some((direction, run))
        })
    }

    /// `side`'s stones on the line through `cell`, with one on `cell`.
    #[inline]
    fn line_with(&self, side: Side, direction: Direction, cell: Cell) -> u32 {
        self.line(side, direction, cell) | 1 << direction.bit(cell)
    }
}
