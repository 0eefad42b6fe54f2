//! Guesses which move a search would choose, as a logit for each cell.
//!
//! A logit is the sum of four terms: for the star that the move makes, for the star that it denies
//! the opponent, and for where it lies from each of the last two moves. Each [`ThreatLevel`] has its own.

use super::evaluation::EvalBoard;
use crate::board::{Cell, MAX_CELLS, MAX_SIDE};
use crate::pattern::{STARS, Star, Sum, Threat};

/// A logit's fixed-point 1.
pub(super) const PER_NAT: f32 = 64.0;
pub(crate) const THREAT_LEVELS: usize = 4;
/// Cells this many rows or columns apart, or more, are simply far.
const FAR: usize = 6;
pub(crate) const DISTANCES: usize = FAR * (FAR + 1) / 2 + 1;
const OFFSETS: usize = 2 * MAX_CELLS;

/// The worst that the opponent threatens to make next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThreatLevel {
    Calm,
    DoubleThree,
    FourThree,
    OpenFour,
}

impl ThreatLevel {
    #[inline]
    pub fn of(board: &EvalBoard) -> Self {
        match board.totals(!board.grid().to_move()) {
            foe if foe.has(Threat::OpenFour) => Self::OpenFour,
            foe if foe.has(Threat::FourThree) => Self::FourThree,
            foe if foe.has(Threat::DoubleThree) => Self::DoubleThree,
            _ => Self::Calm,
        }
    }
}

/// How one cell lies from another, up to symmetry, as a number below [`DISTANCES`].
pub(crate) fn distance(a: Cell, b: Cell) -> usize {
    let (rows, cols) = (a.row().abs_diff(b.row()), a.col().abs_diff(b.col()));
    let (short, long) = (rows.min(cols), rows.max(cols));
    if long < FAR { long * (long + 1) / 2 + short } else { DISTANCES - 1 }
}

/// One threat_level's terms. In each pair, the mover's comes first and the opponent's second.
pub(super) struct Policy {
    stars: [[i16; STARS]; 2],
    /// By the difference of two cells' indices.
    offsets: [[i16; OFFSETS]; 2],
}

impl Policy {
    pub fn new(of_star: impl Fn(Star) -> [f32; 2], of_distance: impl Fn(usize) -> [f32; 2]) -> Self {
        let fixed = |terms: [f32; 2]| terms.map(|term| (term * PER_NAT).round() as i16);
        let far = fixed(of_distance(DISTANCES - 1));
        let mut policy = Self { stars: [[0; STARS]; 2], offsets: far.map(|term| [term; OFFSETS]) };
        for star in Star::all() {
            [policy.stars[0][star.index()], policy.stars[1][star.index()]] = fixed(of_star(star));
        }
        let centre = Cell::at(FAR, FAR);
        for cell in (0..2 * FAR * MAX_SIDE).map(Cell::from_index).filter(|cell| cell.col() < 2 * FAR) {
            let offset = offset(cell, centre);
            [policy.offsets[0][offset], policy.offsets[1][offset]] =
                fixed(of_distance(distance(cell, centre)));
        }
        policy
    }

    #[inline]
    pub fn logit(&self, stars: [Star; 2], cell: Cell, last_moves: [Cell; 2]) -> i32 {
        let terms = |i: usize| {
            i32::from(self.stars[i][stars[i].index()])
                + i32::from(self.offsets[i][offset(cell, last_moves[i])])
        };
        terms(0) + terms(1)
    }
}

#[inline]
fn offset(cell: Cell, from: Cell) -> usize {
    MAX_CELLS + cell.index() - from.index()
}

/// The mover's last move and the opponent's. Where there is none, any cell will do.
#[inline]
pub(crate) fn last_moves(moves: &[Cell]) -> [Cell; 2] {
    moves.last_chunk().copied().unwrap_or([moves.last().copied().unwrap_or(Cell::ORIGIN); 2])
}
