//! The tree that `minimax` searches: which moves a position has, and what a leaf is worth. This
//! is the agent's definition; the search only finds the tree's value quickly.

use crate::board::{Cell, Side};
use crate::pattern::{Patterns, Sum, Threat, Totals};

/// A position's worth to the side to move.
pub(super) type Utility = i32;

/// Above every value.
pub(super) const INFINITY: Utility = 1 << 30;

/// How far there is left to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depth {
    Plies(u8),
    /// To the end of the game, over every empty cell.
    Full,
}

impl Depth {
    fn less_one(self) -> Self {
        match self {
            Self::Plies(plies) => Self::Plies(plies - 1),
            Self::Full => Self::Full,
        }
    }
}

/// The value of winning `plies` from now. It counts from the empty board, so a position has one
/// value however it was reached, and a quicker win has a higher one.
#[inline]
pub(super) fn win_in(patterns: &Patterns, plies: usize) -> Utility {
    INFINITY - (patterns.grid().stones() + plies) as Utility
}

/// The value of a position that needs no search, or `None` if its moves must be tried.
#[inline]
pub(super) fn leaf_value(patterns: &Patterns, depth: Depth) -> Option<Utility> {
    let (grid, side) = (patterns.grid(), patterns.grid().to_move());
    let (own, foe) = (patterns.totals(side), patterns.totals(!side));
    if own.has(Threat::Five) {
        Some(win_in(patterns, 1))
    } else if foe.has(Threat::Five) {
        None
    } else if patterns.has_unstoppable_four() {
        Some(win_in(patterns, 3))
    } else if depth == Depth::Plies(0) {
        Some(estimate(own, foe))
    } else {
        // With no line left to make, only a foul could still decide the game.
        let dead = own.value() == 0 && foe.value() == 0 && !grid.restricts(side) && !grid.restricts(!side);
        (dead || grid.room() == 0).then_some(0)
    }
}

/// The side to move has the tempo, so its total weighs more.
#[inline]
fn estimate(own: &Totals, foe: &Totals) -> Utility {
    3 * own.value() - 2 * foe.value()
}

/// What [`leaf_value`] gives after `cell` with no depth left, if that is a plain estimate.
#[inline]
pub(super) fn estimate_after(patterns: &mut Patterns, cell: Cell) -> Option<Utility> {
    let mover = patterns.grid().to_move();
    if patterns.threat(mover, cell) >= Threat::Four {
        return None;
    }
    let totals = patterns.totals_after(cell);
    let (own, foe) = (&totals[(!mover).index()], &totals[mover.index()]);
    (!(own.has(Threat::Five) || own.has(Threat::OpenFour) || foe.has(Threat::Five)))
        .then(|| estimate(own, foe))
}

/// A move's ordering score: what it makes, and what it denies the opponent.
#[inline]
pub(super) fn urgency(patterns: &Patterns, cell: Cell) -> i16 {
    (patterns.score(Side::Black, cell) + patterns.score(Side::White, cell)) as i16
}

/// Whether a move is tried, among moves of these urgencies: fewer than `width` may be more
/// urgent. Ties are all in or all out, so no direction on the board is favoured.
#[inline]
pub(super) fn makes_the_cut(urgency: i16, urgencies: &[i16], width: usize, depth: Depth) -> bool {
    let more_urgent: u16 = urgencies.iter().map(|&other| u16::from(other > urgency)).sum();
    depth == Depth::Full || usize::from(more_urgent) < width
}

/// Appends the candidate moves, and returns the depth left after one of them.
#[inline]
pub(super) fn push_moves(patterns: &Patterns, depth: Depth, moves: &mut Vec<Cell>) -> Depth {
    let (start, side) = (moves.len(), patterns.grid().to_move());
    if patterns.totals(!side).has(Threat::Five) {
        patterns.push_blocks(moves);
        // A forced reply costs no depth.
        return depth;
    }
    if depth != Depth::Full && patterns.totals(!side).has(Threat::OpenFour) {
        // Against an open three, only a four or a stone in the way of one can help.
        patterns.push_moves(moves, |cell| {
            patterns.threat(side, cell).max(patterns.threat(!side, cell)) >= Threat::Four
        });
    }
    if depth != Depth::Full && moves.len() == start {
        patterns.push_moves(moves, |_| true);
    }
    if moves.len() == start {
        moves.extend(patterns.grid().allowed_cells());
    }
    depth.less_one()
}

/// The value of a position with no move to try: renju forbids the block, or every cell.
pub(super) fn stuck_value(patterns: &Patterns) -> Utility {
    let can_wait = patterns.grid().allowed_cells().next().is_some();
    -win_in(patterns, 1 + usize::from(can_wait))
}
