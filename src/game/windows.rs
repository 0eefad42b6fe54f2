//! The threat planes: how many windows through each empty cell are nearly one side's line.
//!
//! A *window* is k cells in a row. It is open to a side if it holds none of the other's stones. The board is laid out as
//! bytes with a wall after each row, so that a step in any direction is an offset, and 32 cells are counted at once.

use super::{Grid, MAX_SIDE, Rules, Side, vectorised};

/// There is a plane for the open windows that lack 1 stone, and so on up to this many.
pub(super) const MOST_MISSING: usize = 4;
const LANES: usize = MAX_SIDE;
/// What a wall or the other side's stone adds to a window: more than any line's own stones do.
const CLOSED: u8 = 64;

/// Each byte's bits, as a byte each.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 8 * 256 {
        table[index / 8] |= ((index / 8) as u64 >> (index % 8) & 1) << (8 * (index % 8));
        index += 1;
    }
    table
};

/// A row's bits, as a byte each.
#[inline(always)]
fn spread(bits: u32) -> [u64; 4] {
    bits.to_le_bytes().map(|byte| SPREAD[usize::from(byte)])
}

pub(super) struct WindowCounts {
    rules: Rules,
    /// How far past its first cell a window can reach.
    reach: usize,
    /// 1 for an own stone, 0 for an empty cell, and otherwise [`CLOSED`].
    cells: Vec<u8>,
    /// For each direction, after a margin of `reach`, the sum of the window that begins at each cell.
    sums: [Vec<u8>; 4],
    counts: [Vec<u8>; MOST_MISSING],
    /// Those without their walls. A row is written in whole vectors, and the next overwrites what spills.
    planes: Vec<u8>,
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
            planes: vec![0; MOST_MISSING * rules.area() + LANES],
        }
    }

    /// Writes the mover's planes, and then the other's.
    pub fn write<T: From<u8>>(&mut self, grid: &Grid, planes: &mut [T]) {
        vectorised(
            #[inline(always)]
            || {
                let halves = planes.chunks_mut(MOST_MISSING * self.rules.area());
                for (planes, side) in halves.zip([grid.to_move(), !grid.to_move()]) {
                    self.count(grid, side);
                    for (number, &count) in planes.iter_mut().zip(&self.planes) {
                        *number = count.into();
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn count(&mut self, grid: &Grid, side: Side) {
        let (rows, cols, k) = (self.rules.rows(), self.rules.cols(), self.rules.k());
        let stride = cols + 1;
        let steps = [1, stride, stride + 1, stride - 1];
        let walls = u32::MAX.unbounded_shl(cols as u32);
        for row in 0..rows {
            let own = spread(grid.lines(side)[row]);
            let closed = spread(grid.lines(!side)[row] | walls);
            let words = self.cells[row * stride..][..LANES].as_chunks_mut().0;
            for (word, (own, closed)) in words.iter_mut().zip(own.into_iter().zip(closed)) {
                *word = (own | (closed * u64::from(CLOSED))).to_le_bytes();
            }
        }
        let chunks = (rows * stride).div_ceil(LANES);
        for (sums, step) in self.sums.iter_mut().zip(steps) {
            for start in (0..chunks).map(|chunk| chunk * LANES) {
                let mut sum = [0; LANES];
                for offset in 0..k {
                    sum = combine(sum, lanes(&self.cells[start + offset * step..]), u8::saturating_add);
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
                    for plane in 0..MOST_MISSING {
                        counts[plane] = combine(counts[plane], sum, |count, sum| {
                            count.wrapping_add(u8::from(sum == wanted[plane]))
                        });
                    }
                }
            }
            let cells = lanes(&self.cells[start..]);
            for (plane, all) in self.counts.iter_mut().enumerate() {
                let on_empty = combine(counts[plane], cells, |count, cell| if cell == 0 { count } else { 0 });
                all[start..][..LANES].copy_from_slice(&on_empty);
            }
        }
        for (plane, counts) in self.counts.iter().enumerate() {
            for row in 0..rows {
                self.planes[(plane * rows + row) * cols..][..LANES]
                    .copy_from_slice(&counts[row * stride..][..LANES]);
            }
        }
    }
}

#[inline(always)]
fn lanes(bytes: &[u8]) -> [u8; LANES] {
    *bytes.first_chunk().expect("the arrays have a margin")
}

#[inline(always)]
fn combine(mut one: [u8; LANES], other: [u8; LANES], join: impl Fn(u8, u8) -> u8) -> [u8; LANES] {
    for lane in 0..LANES {
        one[lane] = join(one[lane], other[lane]);
    }
    one
}
