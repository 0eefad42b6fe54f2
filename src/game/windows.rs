//! The threat planes: how many windows through each empty cell are nearly one side's line.
//!
//! A *window* is k cells in a row. It is open to a side if it holds none of the other's stones. The board is laid out as
//! bytes with a wall after each row, so that a step in any direction is an offset, and 32 cells are counted at once.

use super::observations::spread;
use super::{Grid, MAX_SIDE, Rules, Side};

/// There is a plane for the open windows that lack 1 stone, and so on up to this many.
pub(super) const MOST_MISSING: usize = 4;
const LANES: usize = MAX_SIDE;
/// What a wall or the other side's stone adds to a window: more than any line's own stones do.
const CLOSED: u8 = 64;

pub(super) struct WindowCounts {
    rules: Rules,
    /// How far past its first cell a window can reach.
    reach: usize,
    /// 1 for an own stone, 0 for an empty cell, and otherwise [`CLOSED`].
    cells: Vec<u8>,
    /// For each direction, after a margin of `reach`, the sum of the window that begins at each cell.
    sums: [Vec<u8>; 4],
    counts: [Vec<u8>; MOST_MISSING],
}

impl WindowCounts {
    pub fn new(rules: Rules) -> Self {
        let reach = rules.k() * (rules.cols() + 2);
        let length = rules.rows() * (rules.cols() + 1) + reach + 2 * LANES;
        let closed = || vec![CLOSED; length];
        Self {
            rules,
            reach,
            cells: closed(),
            sums: [(); 4].map(|()| closed()),
            counts: [(); MOST_MISSING].map(|()| closed()),
        }
    }

    /// Writes `side`'s planes at the start of `planes`, and may spill up to 32 bytes past them.
    #[inline(always)]
    pub fn count(&mut self, grid: &Grid, side: Side, planes: &mut [u8]) {
        let (rows, cols, k) = (self.rules.rows(), self.rules.cols(), self.rules.k());
        let stride = cols + 1;
        let steps = [1, stride, stride + 1, stride - 1];
        let walls = u32::MAX.unbounded_shl(cols as u32);
        for row in 0..rows {
            let own = lanes(spread(grid.lines(side)[row]).as_flattened());
            let closed = lanes(spread(grid.lines(!side)[row] | walls).as_flattened());
            let cells: [u8; LANES] = std::array::from_fn(|lane| own[lane] | (closed[lane] * CLOSED));
            self.cells[row * stride..][..LANES].copy_from_slice(&cells);
        }
        let chunks = (rows * stride).div_ceil(LANES);
        for (sums, step) in self.sums.iter_mut().zip(steps) {
            for start in (0..chunks).map(|chunk| chunk * LANES) {
                let mut sum = [0u8; LANES];
                for offset in 0..k {
                    let cells = lanes(&self.cells[start + offset * step..]);
                    (0..LANES).for_each(|lane| sum[lane] = sum[lane].saturating_add(cells[lane]));
                }
                sums[self.reach + start..][..LANES].copy_from_slice(&sum);
            }
        }
        // No window lacks more than k stones, and no sum is 254.
        let wanted: [u8; MOST_MISSING] =
            std::array::from_fn(|plane| k.checked_sub(plane + 1).map_or(254, |own| own as u8));
        for start in (0..chunks).map(|chunk| chunk * LANES) {
            let mut counts = [[0u8; LANES]; MOST_MISSING];
            for (sums, step) in self.sums.iter().zip(steps) {
                for offset in 0..k {
                    let sum = lanes(&sums[self.reach + start - offset * step..]);
                    for (count, wanted) in counts.iter_mut().zip(wanted) {
                        (0..LANES).for_each(|lane| {
                            count[lane] = count[lane].wrapping_add(u8::from(sum[lane] == wanted))
                        });
                    }
                }
            }
            let cells = lanes(&self.cells[start..]);
            for (all, count) in self.counts.iter_mut().zip(counts) {
                let on_empty: [u8; LANES] =
                    std::array::from_fn(|lane| if cells[lane] == 0 { count[lane] } else { 0 });
                all[start..][..LANES].copy_from_slice(&on_empty);
            }
        }
        for (plane, counts) in self.counts.iter().enumerate() {
            for row in 0..rows {
                planes[(plane * rows + row) * cols..][..LANES]
                    .copy_from_slice(&counts[row * stride..][..LANES]);
            }
        }
    }
}

#[inline(always)]
fn lanes(bytes: &[u8]) -> [u8; LANES] {
    *bytes.first_chunk().expect("the arrays have a margin")
}
