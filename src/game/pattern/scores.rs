//! The light view of a board, for an agent that does not search: only each cell's two scores,
//! laid out so that the best cell is found in a few vector instructions.

use std::sync::LazyLock;

use super::Incremental;
use super::cell_pattern::{PATTERN_OF, StarWeights};
use super::scanner::{Change, Scanner, Shapes};
use super::simd::{BLOCK, Blend, Block};
use crate::game::{Cell, Grid, MAX_CELLS, MAX_SIDE, Rules, Side, Stream, bits, vectorised};

/// Scores are stored as four times one more than themselves, so that an empty cell beats a stone's
/// 0 and weighting loses little to rounding. A five's is [`FIVE`].
static SCORE_OF: LazyLock<Box<[u16; 1 << 16]>> = LazyLock::new(|| {
    let scaled = |&pattern| (4 * (StarWeights::baseline().score(pattern) + 1)).min(FIVE.into()) as u16;
    PATTERN_OF.iter().map(scaled).collect::<Vec<_>>().try_into().expect("there is one score for each key")
});

const FIVE: u16 = 1 << 15;

/// Cells as bits, column by column, on a board of `N` blocks each way.
struct CellSet<const N: usize>([[[u64; 4]; N]; N]);

impl<const N: usize> CellSet<N> {
    #[inline(always)]
    fn words(&mut self) -> &mut [u64] {
        self.0.as_flattened_mut().as_flattened_mut()
    }

    #[inline(always)]
    fn cell(bit: usize) -> Cell {
        Cell::at(bit % (N * BLOCK), bit / (N * BLOCK))
    }

    #[inline(always)]
    fn retain(&mut self, mut keeps: impl FnMut(Cell) -> bool) {
        for (index, word) in self.words().iter_mut().enumerate() {
            for bit in bits(*word) {
                *word ^= u64::from(!keeps(Self::cell(64 * index + bit))) << bit;
            }
        }
    }

    /// What [`Stream::pick`] would give from a list of its cells.
    #[inline(always)]
    fn pick(&mut self, stream: &mut Stream) -> Option<Cell> {
        let words = self.words();
        let mut count = 0;
        for word in &*words {
            count += word.count_ones() as usize;
        }
        if count == 0 {
            return None;
        }
        let nth = stream.below(count);
        let mut passed = 0;
        let mut index = 0;
        let mut before = 0;
        for word in &*words {
            passed += word.count_ones() as usize;
            index += usize::from(passed <= nth);
            before = std::hint::select_unpredictable(passed <= nth, passed, before);
        }
        let mut word = words[index];
        for _ in before..nth {
            word &= word - 1;
        }
        Some(Self::cell(64 * index + word.trailing_zeros() as usize))
    }
}

#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Scores {
    scores: [[u16; MAX_CELLS]; 2],
    shapes: [Shapes; MAX_CELLS],
    grid: Grid,
    scanner: Scanner,
    score_of: &'static [u16; 1 << 16],
    may_have_five: bool,
}

impl Scores {
    pub fn new(rules: Rules) -> Self {
        let mut scores = Self {
            scores: [[0; MAX_CELLS]; 2],
            shapes: [Shapes::default(); MAX_CELLS],
            grid: Grid::new(rules),
            scanner: Scanner::new(rules),
            score_of: &SCORE_OF,
            may_have_five: false,
        };
        let Self { scores: planes, shapes, score_of, .. } = &mut scores;
        let seen =
            Scanner::blank(rules).fold(0, |seen, change| seen | apply(change, shapes, planes, score_of));
        scores.may_have_five = seen >= FIVE;
        scores
    }

    /// False only if no cell wins for either side.
    #[inline]
    pub fn may_have_five(&self) -> bool {
        self.may_have_five
    }

    /// Appends the cells where `side` would win, row by row.
    pub fn push_wins(&self, side: Side, cells: &mut Vec<Cell>) {
        #[inline(always)]
        fn push<const N: usize>((merit, mut highest): (i16, CellSet<N>), cells: &mut Vec<Cell>) {
            if merit == i16::MAX {
                highest.retain(|cell| (cells.push(cell), true).1);
            }
        }
        let start = cells.len();
        let attack = Blend::new(0.0);
        vectorised(
            #[inline(always)]
            || {
                if self.is_one_block() {
                    push(self.highest::<1>(side, attack, i16::MAX), cells)
                } else {
                    push(self.highest::<2>(side, attack, i16::MAX), cells)
                }
            },
        );
        cells[start..].sort_unstable();
    }

    /// One of the allowed cells of the highest merit to the side to move, which are counted column by column.
    /// No cell may be a five.
    #[inline]
    pub fn pick_best(&self, blend: Blend, stream: &mut Stream) -> Option<Cell> {
        if self.is_one_block() {
            vectorised(
                #[inline(always)]
                || self.pick::<1>(blend, stream),
            )
        } else {
            vectorised(
                #[inline(always)]
                || self.pick::<2>(blend, stream),
            )
        }
    }

    #[inline(always)]
    fn is_one_block(&self) -> bool {
        self.grid.rules().rows().max(self.grid.rules().cols()) <= BLOCK
    }

    #[inline(always)]
    fn pick<const N: usize>(&self, blend: Blend, stream: &mut Stream) -> Option<Cell> {
        let side = self.grid.to_move();
        let (mut merit, mut best) = self.highest::<N>(side, blend, i16::MAX);
        while merit > 0 && self.grid.restricts(side) {
            best.retain(|cell| !self.grid.forbids(side, cell));
            if best.words().iter().any(|&word| word != 0) {
                break;
            }
            (merit, best) = self.highest(side, blend, merit - 1);
        }
        if merit > 0 { best.pick(stream) } else { None }
    }

    /// The highest merit to `side` that is at most `cap`, and the cells that have it. A stone's is 0.
    #[inline(always)]
    fn highest<const N: usize>(&self, side: Side, blend: Blend, cap: i16) -> (i16, CellSet<N>) {
        let scores = [&self.scores[side.index()], &self.scores[(!side).index()]];
        let mut blocks = [[(0, [0; BLOCK]); N]; N];
        let mut highest = 0;
        let mut cells = CellSet([[[0; 4]; N]; N]);
        for (index, block) in blocks.as_flattened_mut().iter_mut().enumerate() {
            *block = Block { scores, across: index / N, down: index % N }.highest(blend, cap);
            highest = block.0.max(highest);
        }
        for (index, (merit, rows)) in blocks.as_flattened().iter().enumerate() {
            for (col, &rows) in rows.iter().enumerate() {
                let first = ((index / N * BLOCK + col) * N + index % N) * BLOCK;
                cells.words()[first / 64] |=
                    u64::from(if *merit == highest { rows } else { 0 }) << (first % 64);
            }
        }
        (highest, cells)
    }

    #[cfg(test)]
    pub(super) fn score(&self, side: Side, cell: Cell) -> u16 {
        self.scores[side.index()][cell.index()]
    }
}

impl Incremental for Scores {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    fn play(&mut self, cell: Cell) {
        vectorised(
            #[inline(always)]
            || {
                let Self { scores, shapes, grid, scanner, score_of, may_have_five } = self;
                scores.iter_mut().for_each(|plane| plane[cell.index()] = 0);
                let score_of = *score_of;
                let mut seen = 0;
                if *may_have_five {
                    for plane in &*scores {
                        for score in &plane[..grid.rules().rows() * MAX_SIDE] {
                            seen |= score;
                        }
                    }
                }
                scanner.scan(
                    grid,
                    (grid.to_move(), cell),
                    #[inline(always)]
                    |change| seen |= apply(change, shapes, scores, score_of),
                );
                grid.make(cell);
                *may_have_five = seen >= FIVE;
            },
        );
    }
}

/// Returns the bitwise OR of the cell's two new scores.
#[inline(always)]
fn apply(
    change: Change,
    shapes: &mut [Shapes; MAX_CELLS],
    scores: &mut [[u16; MAX_CELLS]; 2],
    score_of: &[u16; 1 << 16],
) -> u16 {
    let index = change.cell.index();
    shapes[index] = shapes[index].with(change);
    let [black, white] = shapes[index].by_side().map(|nibbles| score_of[nibbles]);
    scores[0][index] = black;
    scores[1][index] = white;
    black | white
}
