use super::cell::Cell;
use super::rules::Rules;

/// A way to turn or mirror a board onto itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symmetry {
    rules: Rules,
    /// Bit 0 flips the rows, bit 1 the columns, and bit 2 then swaps the two.
    steps: u8,
}

impl Symmetry {
    /// The identity first: eight for a square board, and four for any other.
    pub fn all(rules: Rules) -> impl Iterator<Item = Self> + Clone {
        (0..if rules.rows() == rules.cols() { 8 } else { 4 }).map(move |steps| Self { rules, steps })
    }

    pub fn apply(self, cell: Cell) -> Cell {
        let row = if self.steps & 1 == 0 { cell.row() } else { self.rules.rows() - 1 - cell.row() };
        let col = if self.steps & 2 == 0 { cell.col() } else { self.rules.cols() - 1 - cell.col() };
        if self.steps & 4 == 0 { Cell::at(row, col) } else { Cell::at(col, row) }
    }

    /// A hash of the stones that `moves` put down, the same for every image of them.
    pub fn canonical_hash(rules: Rules, moves: &[Cell]) -> u64 {
        let hash = |symmetry: Self| {
            let key = |(ply, &cell): (usize, &Cell)| {
                super::stream::mix(ply as u64 % 2, symmetry.apply(cell).index() as u64)
            };
            moves.iter().enumerate().map(key).fold(0, u64::wrapping_add)
        };
        Self::all(rules).map(hash).min().unwrap_or(0)
    }
}
