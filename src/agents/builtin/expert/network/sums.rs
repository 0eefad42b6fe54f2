//! The network's first layer: sums of the cells' embeddings. They follow a search from position to position by the
//! cells whose patterns differ, so nothing is done for the many positions that are never evaluated, nor to unmake a move.

use super::EMBEDDING_UNIT;
use super::vector::{Lanes, Vector};
use crate::agents::builtin::expert::evaluation::EvalBoard;
use crate::game::pattern::{CellEntry, PATTERNS, patterns_of};
use crate::game::{Cell, Direction, LINES, MAX_CELLS, MAX_SIDE, Rules, bits};

/// The side of a block, in cells.
const BLOCK: usize = 3;
/// Room for the blocks across the largest board, and a border of empty ones.
const BLOCKS: usize = 16;

/// What turns the numbers from [`Sums::pooled`] into the first layer's inputs: a quarter of the sum over the board, and
/// an eighth of the sum of squares of half of each window.
pub(super) const POOLED_UNITS: [f32; 2] =
    [EMBEDDING_UNIT, 8.0 * (2.0 * EMBEDDING_UNIT) * (2.0 * EMBEDDING_UNIT) / 32768.0];

#[repr(C, align(64))]
pub(super) struct Sums {
    blocks: [[[Lanes; 2]; BLOCKS]; BLOCKS],
    lines: [Lanes; LINES],
    /// The cells as they were added. A stone is 0, whose patterns have no embedding.
    entries: [CellEntry; MAX_CELLS],
    /// The stones of each row.
    taken: [u32; MAX_SIDE],
}

impl Sums {
    pub fn new() -> Self {
        Self {
            blocks: Default::default(),
            lines: [Lanes::default(); LINES],
            entries: [0; MAX_CELLS],
            taken: [0; MAX_SIDE],
        }
    }

    #[inline(always)]
    pub fn line(&self, direction: Direction, cell: Cell) -> &Lanes {
        &self.lines[direction.line(cell)]
    }

    /// Becomes the sums of this board. `embeddings` has the mover's and the opponent's.
    #[inline(always)]
    pub fn follow<V: Vector>(&mut self, board: &EvalBoard, embeddings: &[Box<[[Lanes; 2]; PATTERNS]>; 2]) {
        let grid = board.grid();
        let mover = grid.to_move().index();
        let [of_black, of_white] = [&*embeddings[mover], &*embeddings[1 - mover]];
        // Tiles of 4×16 cells make one word, and so few loops whose ends cannot be predicted.
        for left in (0..grid.rules().cols()).step_by(16) {
            for top in (0..grid.rules().rows()).step_by(4) {
                let mut changed = 0;
                let mut stones = 0;
                for down in 0..4 {
                    let first =
                        Cell::from_index((top + down) % MAX_SIDE * MAX_SIDE + left % MAX_SIDE / 16 * 16);
                    let taken = grid.taken_in_row(first.row()) & 0xffff << first.col();
                    let new_stones = taken & !self.taken[first.row()];
                    self.taken[first.row()] = self.taken[first.row()] & !(0xffff << first.col()) | taken;
                    let different = V::differences(
                        &board.entries().as_chunks().0[first.index() / 16],
                        &self.entries.as_chunks().0[first.index() / 16],
                    ) & !(taken >> first.col()) as u16;
                    changed |= (u64::from(different) | u64::from(new_stones >> first.col())) << (16 * down);
                    stones |= u64::from(new_stones >> first.col()) << (16 * down);
                }
                for bit in bits(changed) {
                    let cell = Cell::from_index((top + bit / 16) * MAX_SIDE + left + bit % 16);
                    let new = std::hint::select_unpredictable(
                        stones >> bit & 1 == 1,
                        0,
                        board.entries()[cell.index()],
                    );
                    let old = patterns_of(std::mem::replace(&mut self.entries[cell.index()], new));
                    let new = patterns_of(new);
                    for half in 0..2 {
                        let added = V::load(&of_black[new[0].index()][half])
                            .add(V::load(&of_white[new[1].index()][half]));
                        let removed = V::load(&of_black[old[0].index()][half])
                            .add(V::load(&of_white[old[1].index()][half]));
                        let change = added.sub(removed);
                        let block = &mut self.blocks[1 + cell.row() / BLOCK][1 + cell.col() / BLOCK][half];
                        *block = V::load(block).add(change).store();
                        if half == 0 {
                            for direction in Direction::ALL {
                                let line = &mut self.lines[direction.line(cell)];
                                *line = V::load(line).add(change).store();
                            }
                        }
                    }
                }
            }
        }
    }

    /// The sum over the board, and then the sum over the windows of the square of what exceeds the thresholds.
    #[inline(always)]
    pub fn pooled<V: Vector>(&self, rules: Rules, thresholds: &[Lanes; 2]) -> [Lanes; 4] {
        let zero = V::splat(0);
        let mut totals = [zero; 2];
        let mut squares = [zero; 2];
        let across = rules.cols().div_ceil(BLOCK).min(BLOCKS - 2);
        for row in 0..rules.rows().div_ceil(BLOCK).min(BLOCKS - 2) + 1 {
            let mut left = [zero; 2];
            for col in 1..across + 2 {
                for half in 0..2 {
                    let lower = V::load(&self.blocks[row + 1][col][half]);
                    let right = V::load(&self.blocks[row][col][half]).add(lower);
                    let excess = left[half].add(right).sub(V::load(&thresholds[half])).max(zero);
                    squares[half] = squares[half].saturating_add(excess.scale(excess));
                    totals[half] = totals[half].saturating_add(lower.scale(V::splat(1 << 13)));
                    left[half] = right;
                }
            }
        }
        [totals[0].store(), totals[1].store(), squares[0].store(), squares[1].store()]
    }
}
