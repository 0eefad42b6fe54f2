//! The light view of a board, for an agent that does not search: only each cell's two scores,
//! laid out so that the best cell is found in a few vector instructions.

use std::sync::LazyLock;

use super::Incremental;
use super::scanner::{Change, Scanner, Shapes};
use super::star::{STAR_OF, StarWeights};
use crate::board::{Cell, Grid, MAX_CELLS, MAX_SIDE, Rules, Side};

/// Scores are stored as four times one more than themselves, so that an empty cell beats a stone's
/// 0 and weighting loses little to rounding. A five's is [`FIVE`].
static SCORE_OF: LazyLock<Box<[u16; 1 << 16]>> = LazyLock::new(|| {
    let scaled = |&star| (4 * (StarWeights::baseline().score(star) + 1)).min(FIVE.into()) as u16;
    STAR_OF.iter().map(scaled).collect::<Vec<_>>().try_into().expect("there is one score for each key")
});

const FIVE: u16 = 1 << 15;
const LANES: usize = 16;

/// The weights of attack and defence, as fractions of 2^16 that sum to under 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blend([u16; 2]);

impl Blend {
    /// `defence` is relative to an attack of 1.
    pub fn new(defence: f64) -> Self {
        Self([1.0, defence].map(|weight| (weight / (1.0 + defence) * f64::from(u16::MAX)) as u16))
    }

    #[inline]
    fn merit(self, own: u16, foe: u16) -> i16 {
        let weigh = |score: u16, weight: u16| ((u32::from(score) * u32::from(weight)) >> 16) as i16;
        weigh(own, self.0[0]).wrapping_add(weigh(foe, self.0[1]))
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
    /// False only if no cell wins for either side.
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

    /// Whether some cell wins for some side.
    #[inline]
    pub fn has_five(&mut self) -> bool {
        if self.may_have_five {
            let end = self.grid.rules().rows() * MAX_SIDE;
            self.may_have_five = self
                .scores
                .iter()
                .any(|plane| plane[..end].iter().fold(0, |seen, score| seen | score) >= FIVE);
        }
        self.may_have_five
    }

    /// Appends the cells where `side` would win, row by row.
    pub fn push_wins(&self, side: Side, cells: &mut Vec<Cell>) {
        let rows = self.scores[side.index()].as_chunks::<MAX_SIDE>().0.iter().take(self.grid.rules().rows());
        for (row, scores) in
            rows.enumerate().filter(|(_, scores)| scores.iter().fold(0, |seen, score| seen | score) >= FIVE)
        {
            cells.extend((0..MAX_SIDE).filter(|&col| scores[col] == FIVE).map(|col| Cell::at(row, col)));
        }
    }

    /// Appends the allowed cells of the highest merit to the side to move, column by column.
    /// No cell may be a five.
    #[inline(always)]
    pub fn push_best(&self, blend: Blend, cells: &mut Vec<Cell>) {
        let (side, start) = (self.grid.to_move(), cells.len());
        let mut merit = self.push_highest(blend, i16::MAX, cells);
        while self.grid.restricts(side) && merit > 0 {
            cells.extract_if(start.., |cell| self.grid.forbids(side, *cell)).for_each(drop);
            if cells.len() > start {
                return;
            }
            merit = self.push_highest(blend, merit - 1, cells);
        }
    }

    /// Appends the empty cells of the highest merit that is at most `cap`, and returns that merit.
    #[inline(always)]
    fn push_highest(&self, blend: Blend, cap: i16, cells: &mut Vec<Cell>) -> i16 {
        let (rules, side) = (self.grid.rules(), self.grid.to_move());
        let [own, foe] =
            [side, !side].map(|side| &self.scores[side.index()].as_chunks::<MAX_SIDE>().0[..rules.rows()]);
        // Each column's best comes from whole rows at a time. Few columns then need a second look.
        let (mut columns, mut highest) = ([[0; LANES]; MAX_SIDE / LANES], 0);
        for (half, columns) in columns.iter_mut().enumerate().take(rules.cols().div_ceil(LANES)) {
            let mut best = [0; LANES];
            for (own, foe) in own.iter().zip(foe) {
                for (lane, best) in best.iter_mut().enumerate() {
                    let merit = blend.merit(own[half * LANES + lane], foe[half * LANES + lane]);
                    *best = if merit <= cap { merit.max(*best) } else { *best };
                }
            }
            (*columns, highest) = (best, best.into_iter().fold(highest, i16::max));
        }
        let columns = columns.as_flattened()[..rules.cols()].iter().enumerate();
        for (col, _) in columns.filter(|&(_, &best)| best == highest && highest > 0) {
            // Every cell is written and only the best are kept, which takes no branch.
            let (mut rows, mut kept) = ([0; MAX_SIDE], 0);
            for (row, (own, foe)) in own.iter().zip(foe).enumerate() {
                rows[kept % MAX_SIDE] = row as u8;
                kept += usize::from(blend.merit(own[col % MAX_SIDE], foe[col % MAX_SIDE]) == highest);
            }
            cells.extend(rows[..kept].iter().map(|&row| Cell::at(row.into(), col)));
        }
        highest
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

    fn play(&mut self, cell: Cell) {
        let Self { scores, shapes, grid, scanner, score_of, may_have_five } = self;
        grid.make(cell);
        scores.iter_mut().for_each(|plane| plane[cell.index()] = 0);
        let (score_of, mut seen) = (*score_of, 0);
        scanner.scan(
            grid,
            cell,
            #[inline(always)]
            |change| seen |= apply(change, shapes, scores, score_of),
        );
        *may_have_five |= seen >= FIVE;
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
    (scores[0][index], scores[1][index]) = (black, white);
    black | white
}
