//! The geometry of lines. Each row, column and diagonal is one word, with a bit for each cell.

use std::ops::{BitAnd, BitOr, Not, Range, Shl, Shr};

use super::cell::{Cell, MAX_SIDE};
use super::rules::Rules;

/// The number of line words: 32 rows, 32 columns, and 64 slots for each family of diagonals.
pub(crate) const LINES: usize = 6 * MAX_SIDE;

/// One of the four ways that a line can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Row,
    Column,
    /// Down and to the right.
    Falling,
    /// Up and to the right.
    Rising,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Row, Self::Column, Self::Falling, Self::Rising];

    /// Which line word holds `cell`.
    #[inline]
    pub fn line(self, cell: Cell) -> usize {
        let (row, col) = (cell.row(), cell.col());
        match self {
            Self::Row => row,
            Self::Column => MAX_SIDE + col,
            Self::Falling => 3 * MAX_SIDE + row - col,
            Self::Rising => 4 * MAX_SIDE + row + col,
        }
    }

    /// The first cell of one of its line words, which must cross the board.
    #[inline]
    pub fn first_cell(self, line: usize, rules: Rules) -> Cell {
        let origin = self.line(Cell::ORIGIN);
        let ahead = line.saturating_sub(origin);
        match self {
            Self::Row => Cell::at(ahead, 0),
            Self::Column => Cell::at(0, ahead),
            Self::Falling => Cell::at(ahead, origin.saturating_sub(line)),
            Self::Rising => Cell::at(ahead.min(rules.rows() - 1), ahead.saturating_sub(rules.rows() - 1)),
        }
    }

    /// The words of the lines that have room for k stones.
    #[inline]
    pub fn long_lines(self, rules: Rules) -> Range<usize> {
        let (rows, cols, k) = (rules.rows(), rules.cols(), rules.k());
        match self {
            Self::Row if cols >= k => 0..rows,
            Self::Column if rows >= k => MAX_SIDE..MAX_SIDE + cols,
            Self::Falling if rows.min(cols) >= k => 3 * MAX_SIDE + k - cols..3 * MAX_SIDE + rows - k + 1,
            Self::Rising if rows.min(cols) >= k => 4 * MAX_SIDE + k - 1..4 * MAX_SIDE + rows + cols - k,
            _ => 0..0,
        }
    }

    /// Which bit of that word it is.
    #[inline]
    pub fn bit(self, cell: Cell) -> usize {
        if self == Self::Column { cell.row() } else { cell.col() }
    }

    /// The change in a cell's index from one bit to the next.
    #[inline]
    pub const fn stride(self) -> isize {
        const ROW: isize = MAX_SIDE as isize;
        match self {
            Self::Row => 1,
            Self::Column => ROW,
            Self::Falling => 1 + ROW,
            Self::Rising => 1 - ROW,
        }
    }

    /// The cell at `bit` of the line through `cell`. It must be on the board.
    #[inline]
    pub fn cell_at(self, cell: Cell, bit: usize) -> Cell {
        let steps = bit as isize - self.bit(cell) as isize;
        Cell::from_index(cell.index().wrapping_add_signed(steps * self.stride()))
    }

    /// The bits of the line through `cell` that are on the board.
    #[inline]
    pub fn span(self, rules: Rules, cell: Cell) -> u32 {
        let above = cell.row();
        let below = rules.rows() - 1 - cell.row();
        let (left, right) = (cell.col(), rules.cols() - 1 - cell.col());
        let (back, ahead) = match self {
            Self::Row => (left, right),
            Self::Column => (above, below),
            Self::Falling => (left.min(above), right.min(below)),
            Self::Rising => (left.min(below), right.min(above)),
        };
        u32::MAX >> (MAX_SIDE - 1 - back - ahead) << (self.bit(cell) - back)
    }
}

/// The set bits of `word`, lowest first.
#[inline]
pub(crate) fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// A line word, turned so that its `bit` is at `centre`. The bits on either side of the line are 0.
#[inline(always)]
pub(crate) fn centred(word: u32, bit: usize, centre: u32) -> u64 {
    u64::from(word).rotate_left(centre.wrapping_sub(bit as u32))
}

/// The two bits just outside a run of set bits.
#[inline]
pub(crate) fn ends<W>(run: W) -> W
where
    W: Copy
        + Shl<u8, Output = W>
        + Shr<u8, Output = W>
        + BitOr<Output = W>
        + BitAnd<Output = W>
        + Not<Output = W>,
{
    (run << 1 | run >> 1) & !run
}

/// Every cell of a board, with each direction.
pub(crate) fn rays(rules: Rules) -> impl Iterator<Item = (Cell, Direction)> {
    rules.cells().flat_map(|cell| Direction::ALL.map(|direction| (cell, direction)))
}

/// In each word, the lowest bit of every `k` adjacent ones.
#[inline(always)]
pub(crate) fn run_starts<const N: usize>(mut words: [u32; N], k: usize) -> [u32; N] {
    // A set bit marks the start of a run of `known` stones; each round up to doubles that.
    let mut known = 1;
    while known < k {
        let step = known.min(k - known);
        for word in &mut words {
            *word &= *word >> step;
        }
        known += step;
    }
    words
}

/// Whether any of four lines holds `k` or more adjacent stones.
#[inline(always)]
pub(super) fn has_run(words: [u32; 4], k: usize) -> bool {
    run_starts(words, k) != [0; 4]
}

/// The run of set bits through `bit`, which is set.
#[inline]
pub(super) fn run_through(word: u32, bit: usize) -> u32 {
    let from = bit as u32 + 1 - (word << (MAX_SIDE - 1 - bit)).leading_ones();
    u32::MAX >> (u32::BITS - (word >> from).trailing_ones()) << from
}
