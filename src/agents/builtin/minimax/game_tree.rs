//! The tree that `minimax` searches: which moves a position has, and what a leaf is worth. This
//! is the agent's definition; the search only finds the tree's value quickly.

use std::sync::OnceLock;

use crate::game::pattern::{CellPattern, PATTERNS, Patterns, Shape, Sum, Threat, Totals, baseline_points};
use crate::game::{Cell, MAX_CELLS, Rules, Side};

/// A position's worth to the side to move.
pub(super) type Utility = i32;

/// A move's place in the order of a position's moves, where the highest comes first. No two of them have the same.
pub(super) type Urgency = i32;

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

/// The tree of one revision and width.
#[derive(Clone, Copy)]
pub(super) struct GameTree {
    pub revision: u32,
    /// How many of a position's most urgent moves are tried.
    pub width: usize,
}

/// What a pattern on an empty cell is worth to a side that is to move, and to one that is not, from revision 2.
///
/// Threats weigh far more than in a move's score. Valued as cheaply, they are played out for nothing whenever the
/// horizon hides the reply. With k at most 4 two stones are already a threat, so whoever has the initiative keeps it.
fn worth(pattern: CellPattern, is_short_line: bool) -> [i32; 2] {
    let points = |shape| match shape {
        Shape::OpenThree => 50,
        Shape::WideThree => 60,
        Shape::Four => 100,
        Shape::OpenFour | Shape::Five => 300,
        quiet => baseline_points(quiet),
    };
    let shapes: i32 = pattern.shapes().into_iter().map(points).sum();
    let [to_play, to_come] = match pattern.threat() {
        Threat::DoubleThree => [300, 300],
        Threat::FourThree => [10_000, 1_000],
        Threat::OpenFour if is_short_line => [0, 5_000],
        _ => [0, 0],
    };
    [5 * shapes + to_play, 4 * shapes + to_come]
}

impl GameTree {
    pub fn empty_board(self, rules: Rules) -> Patterns {
        static TERMS: [OnceLock<[Totals; PATTERNS]>; 2] = [const { OnceLock::new() }; 2];
        if self.revision < 2 {
            return Patterns::new(rules);
        }
        let is_short_line = rules.k() <= 4;
        let terms = || Totals::terms(|pattern| worth(pattern, is_short_line));
        Patterns::summing(rules, [TERMS[usize::from(is_short_line)].get_or_init(terms); 2])
    }

    /// The value of a position that needs no search, or `None` if its moves must be tried.
    #[inline(always)]
    pub fn leaf_value(self, patterns: &Patterns, depth: Depth) -> Option<Utility> {
        let grid = patterns.grid();
        let side = patterns.grid().to_move();
        let own = patterns.totals(side);
        let foe = patterns.totals(!side);
        if own.has(Threat::Five) {
            Some(win_in(patterns, 1))
        } else if foe.has(Threat::Five) {
            None
        } else if patterns.has_unstoppable_four() {
            Some(win_in(patterns, 3))
        } else if depth != Depth::Full && !grid.restricts(side) && self.has_winning_fork(own, foe) {
            Some(win_in(patterns, 5))
        } else if depth == Depth::Plies(0) {
            Some(own.to_move() - foe.waiting())
        } else {
            // With no line left to make, only a foul could still decide the game.
            let dead =
                own.to_move() == 0 && foe.to_move() == 0 && !grid.restricts(side) && !grid.restricts(!side);
            (dead || grid.room() == 0).then_some(0)
        }
    }

    /// Whether the mover can make two threats at once, and the other side has no four to answer with.
    #[inline(always)]
    fn has_winning_fork(self, own: &Totals, foe: &Totals) -> bool {
        self.revision >= 2 && (own.has(Threat::DoubleThree) | own.has(Threat::FourThree)) & !foe.has_four()
    }

    /// What [`leaf_value`](Self::leaf_value) gives after `cell` with no depth left, if the totals alone say.
    #[inline(always)]
    pub fn leaf_value_after(self, patterns: &Patterns, cell: Cell) -> Option<Utility> {
        let mover = patterns.grid().to_move();
        if patterns.threat(mover, cell) >= Threat::Four {
            return None;
        }
        let totals = patterns.totals_after(cell);
        let own = &totals[(!mover).index()];
        let foe = &totals[mover.index()];
        let is_free = !patterns.grid().restricts(!mover);
        if own.has(Threat::Five) || foe.has(Threat::Five) {
            None
        } else if own.has(Threat::OpenFour) {
            is_free.then(|| win_in(patterns, 4))
        } else if is_free && self.has_winning_fork(own, foe) {
            Some(win_in(patterns, 6))
        } else {
            Some(own.to_move() - foe.waiting())
        }
    }

    /// What orders the moves: what each makes, and what it denies the opponent. Below that is its cell, in an order that
    /// from revision 2 the position's hash shuffles, so that no direction on the board is favoured.
    #[inline(always)]
    pub fn urgency(self, patterns: &Patterns, cell: Cell) -> Urgency {
        let score = patterns.score(Side::Black, cell) + patterns.score(Side::White, cell);
        score * MAX_CELLS as i32 + (self.shuffle(patterns) ^ cell.index()) as i32
    }

    /// The move that has this urgency.
    #[inline(always)]
    pub fn cell_of(self, patterns: &Patterns, urgency: Urgency) -> Cell {
        Cell::from_index((urgency as usize % MAX_CELLS) ^ self.shuffle(patterns))
    }

    #[inline(always)]
    fn shuffle(self, patterns: &Patterns) -> usize {
        if self.revision >= 2 { patterns.grid().hash() as usize % MAX_CELLS } else { MAX_CELLS - 1 }
    }

    /// In revision 1 moves of equal score tie, so the width is no strict bound.
    #[inline(always)]
    pub fn is_less_urgent(self, urgency: Urgency, other: Urgency) -> bool {
        urgency | if self.revision >= 2 { 0 } else { MAX_CELLS as i32 - 1 } < other
    }

    /// Whether a move is tried, among moves of these urgencies: fewer than `width` may be more urgent.
    #[inline(always)]
    pub fn makes_the_cut(self, urgency: Urgency, urgencies: &[Urgency], depth: Depth) -> bool {
        let more_urgent: u32 =
            urgencies.iter().map(|&other| u32::from(self.is_less_urgent(urgency, other))).sum();
        depth == Depth::Full || (more_urgent as usize) < self.width
    }
}

/// Appends the candidate moves, and returns the depth left after one of them.
#[inline(always)]
pub(super) fn push_moves(
    patterns: &Patterns,
    depth: Depth,
    push_blocks: impl Fn(&Patterns, &mut Vec<Cell>),
    moves: &mut Vec<Cell>,
) -> Depth {
    let start = moves.len();
    let side = patterns.grid().to_move();
    if patterns.totals(!side).has(Threat::Five) {
        push_blocks(patterns, moves);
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
