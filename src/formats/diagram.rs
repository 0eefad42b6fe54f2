//! A board as text. Black is `X` and white is `O`; the last move is in brackets, and the rest of
//! a winning line is between stars.

use std::ops::Range;

use crate::board::{Cell, Position, Reason, Side, bits};

/// The width of the row numbers, and of each cell.
pub(crate) const MARGIN: usize = 3;
pub(crate) const CELL_WIDTH: usize = 3;

pub(crate) struct Diagram<'a> {
    position: &'a Position,
    winning: Vec<Cell>,
    /// The part of the board to draw.
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

impl<'a> Diagram<'a> {
    pub fn new(position: &'a Position) -> Self {
        let won = position.outcome().filter(|outcome| outcome.reason() == Reason::Line);
        let winning = won.and(position.moves().last()).and_then(|&last| {
            let (direction, run) = position.grid().winning_run(!position.to_move(), last)?;
            Some(bits(run.into()).map(|bit| direction.cell_at(last, bit)).collect())
        });
        Self {
            position,
            winning: winning.unwrap_or_default(),
            rows: 0..position.rules().rows(),
            cols: 0..position.rules().cols(),
        }
    }

    pub fn is_winning(&self, cell: Cell) -> bool {
        self.winning.contains(&cell)
    }

    /// The usual three characters of a cell. `!` is one that renju forbids.
    fn face(&self, cell: Cell) -> String {
        let mark = match self.position.stone(cell) {
            Some(side) => symbol(side),
            None if self.position.outcome().is_none() && self.position.is_forbidden(cell) => '!',
            None => '.',
        };
        match (self.position.moves().last() == Some(&cell), self.is_winning(cell)) {
            (true, _) => format!("[{mark}]"),
            (false, true) => format!("*{mark}*"),
            (false, false) => format!(" {mark} "),
        }
    }

    /// The lines of the diagram, with each cell as `dress` makes it from its usual face.
    pub fn lines(&self, dress: impl Fn(Cell, String) -> String) -> Vec<String> {
        let letters: String =
            self.cols.clone().map(|col| format!("{:>2} ", Cell::column_name(col))).collect();
        let row = |row: usize| {
            let cells =
                self.cols.clone().map(|col| Cell::at(row, col)).map(|cell| dress(cell, self.face(cell)));
            format!("{:>2} {}", row + 1, cells.collect::<String>())
        };
        [format!("{:MARGIN$}{letters}", "")]
            .into_iter()
            .chain(self.rows.clone().map(row))
            .map(|line| line.trim_end().to_owned())
            .collect()
    }

    pub fn plain(&self) -> String {
        self.lines(|_, face| face).join("\n") + "\n"
    }
}

pub(crate) fn symbol(side: Side) -> char {
    ['X', 'O'][side.index()]
}
