use std::fmt;
use std::str::FromStr;

use super::stream::{fold, mix};
use crate::error::excerpt;

/// The most rows or columns that a board can have.
pub const MAX_SIDE: usize = 32;
/// The number of cells on the largest board, and the bound on [`Cell::index`].
pub(crate) const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;

/// A place for a stone, written as a column letter and a row number: `a1` is the top left.
///
/// ```
/// use kinarow::Cell;
///
/// let cell: Cell = "h8".parse()?;
/// assert_eq!((cell.row(), cell.col()), (7, 7));
/// assert_eq!(Cell::new(0, 26).unwrap().to_string(), "aa1");
/// # Ok::<(), kinarow::CellError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u16);

impl Cell {
    pub(crate) const ORIGIN: Self = Self(0);

    /// The cell at `row` and `col`, counted from 0, or `None` if no board is that large.
    pub fn new(row: usize, col: usize) -> Option<Self> {
        (row < MAX_SIDE && col < MAX_SIDE).then(|| Self::at(row, col))
    }

    /// The row, from 0 at the top.
    #[inline]
    pub fn row(self) -> usize {
        self.index() / MAX_SIDE
    }

    /// The column, from 0 at the left.
    #[inline]
    pub fn col(self) -> usize {
        self.index() % MAX_SIDE
    }

    #[inline]
    pub(crate) fn at(row: usize, col: usize) -> Self {
        debug_assert!(row < MAX_SIDE && col < MAX_SIDE);
        Self::from_index(row * MAX_SIDE + col)
    }

    #[inline]
    pub(crate) fn from_index(index: usize) -> Self {
        debug_assert!(index < MAX_CELLS);
        Self(index as u16)
    }

    /// The same on every board. The remainder changes nothing, but spares tables a bounds check.
    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % MAX_CELLS
    }

    /// The letters of column `col`: `a` to `z`, then `aa` to `af`.
    pub(crate) fn column_name(col: usize) -> String {
        let letter = char::from(b'a' + (col % 26) as u8);
        if col < 26 { letter.to_string() } else { format!("a{letter}") }
    }

    /// The column, from 0, that one or two ASCII letters name. It may be beyond every board.
    pub(crate) fn column_named(letters: &[u8]) -> usize {
        letters.iter().fold(0, |n, c| n * 26 + usize::from(c.to_ascii_lowercase() - b'a') + 1) - 1
    }
}

/// Text that names no cell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a cell: write a column (a to af) and a row (1 to 32), as in h8")]
pub struct CellError(String);

impl FromStr for Cell {
    type Err = CellError;

    fn from_str(text: &str) -> Result<Self, CellError> {
        let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (column, row) = text.as_bytes().split_at(letters);
        let short = |part: &[u8]| (1..=2).contains(&part.len());
        let cell = (short(column) && short(row) && row.iter().all(u8::is_ascii_digit)).then(|| {
            let row = row.iter().fold(0, |n, c| n * 10 + usize::from(c - b'0'));
            Self::new(row.checked_sub(1)?, Self::column_named(column))
        });
        cell.flatten().ok_or_else(|| CellError(excerpt(text)))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", Self::column_name(self.col()), self.row() + 1))
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A hash of moves in their order, for telling games apart. Checkpoints store it, so it must
/// not change.
#[inline]
pub(crate) fn fingerprint(moves: &[Cell]) -> u64 {
    let pack = |cells: &[Cell]| cells.iter().rev().fold(0, |word, cell| word << 16 | u64::from(cell.0));
    let absorb = |hash: u64, cells: &[Cell; 8]| {
        fold(pack(&cells[..4]) ^ 0x9e37_79b9_7f4a_7c15, pack(&cells[4..]) ^ hash)
    };
    let start = mix(0, moves.len() as u64);
    match moves.last_chunk() {
        // The last chunk overlaps its neighbour, which is cheaper than padding the remainder.
        Some(last) => absorb(moves.as_chunks().0.iter().fold(start, absorb), last),
        None => moves.chunks(4).map(pack).fold(start, mix),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_cell_reads_back_in_either_case() {
        for cell in (0..MAX_CELLS).map(Cell::from_index) {
            assert_eq!(cell.to_string().parse(), Ok(cell));
            assert_eq!(cell.to_string().to_uppercase().parse(), Ok(cell));
        }
        assert_eq!(Cell::at(31, 31).to_string(), "af32");
    }

    #[test]
    fn other_text_is_no_cell() {
        for text in ["", "h", "8", "h0", "h33", "ag1", "aaa1", "h8x", "h+8", "h 8", "é1", "h008"] {
            assert!(text.parse::<Cell>().is_err(), "{text}");
        }
    }

    #[test]
    fn fingerprints_see_every_move_and_its_place() {
        let mut seen = HashSet::new();
        for length in 0..40 {
            let game: Vec<Cell> = (0..length).map(Cell::from_index).collect();
            assert!(seen.insert(fingerprint(&game)));
            for (i, j) in (0..length).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let mut other = game.clone();
                other.swap(i, j);
                assert!(seen.insert(fingerprint(&other)));
            }
        }
    }
}
