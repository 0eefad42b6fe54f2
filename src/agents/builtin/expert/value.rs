//! What a position is worth to the side to move.
//!
//! There are three bands. An *estimate* is the log-odds of winning, times [`PER_LOGIT`]. A
//! *proven* win holds against every reply that the search would consider at any depth. A *likely*
//! one, worth a little less, holds against the replies that it did not prune.

use crate::agents::context::PER_LOGIT;
use crate::game::Grid;

pub(crate) type Eval = i32;

const HIGHEST_ESTIMATE: Eval = 20_000;
/// Above every value, and within an `i16`.
pub(super) const INFINITY: Eval = 32_000;
const WIN: Eval = 30_000;
/// How much less a likely win is worth than a proven one. It is more than any board has cells.
const UNPROVEN_PENALTY: Eval = 2_000;

#[inline]
pub(super) fn estimate_of(log_odds: f32) -> Eval {
    ((log_odds * PER_LOGIT) as Eval).clamp(-HIGHEST_ESTIMATE, HIGHEST_ESTIMATE)
}

/// The value of winning `plies` from now. It counts from the empty board, so a position has one
/// value however it was reached, and a quicker win has a higher one.
#[inline]
pub(super) fn win_in(grid: &Grid, plies: usize) -> Eval {
    WIN - (grid.stones() + plies) as Eval
}

/// How many plies a proven game has left.
pub(super) fn plies_left(grid: &Grid, value: Eval) -> Eval {
    win_in(grid, 0) - value.abs()
}

#[inline]
pub(super) fn is_estimate(value: Eval) -> bool {
    value.abs() <= HIGHEST_ESTIMATE
}

#[inline]
pub(super) fn is_proven(value: Eval) -> bool {
    value.abs() > WIN - UNPROVEN_PENALTY
}

/// The best value of a position's moves, given that some were not tried.
#[inline]
pub(super) fn unproven(value: Eval) -> Eval {
    if value < 0 && is_proven(value) { value + UNPROVEN_PENALTY } else { value }
}

/// An alpha-beta window. Outside it, a bound will do.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub alpha: Eval,
    pub beta: Eval,
}

impl Window {
    pub const FULL: Self = Self { alpha: -INFINITY, beta: INFINITY };

    /// A null window: it asks only whether the value is above `alpha`.
    #[inline]
    pub fn above(alpha: Eval) -> Self {
        Self { alpha, beta: alpha + 1 }
    }

    /// As the opponent sees it.
    #[inline]
    pub fn flipped(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }

    #[inline]
    pub fn raised_to(self, value: Eval) -> Self {
        Self { alpha: self.alpha.max(value), ..self }
    }

    /// Whether this is a search of the principal variation, which wants an exact value.
    #[inline]
    pub fn is_pv(self) -> bool {
        self.beta > self.alpha + 1
    }
}
