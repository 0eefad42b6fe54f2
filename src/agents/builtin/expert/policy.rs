//! Move ordering: a policy gives each cell a logit, and a [`Picker`] hands the moves out, likeliest first.
//!
//! A logit is the sum of four terms: for the pattern that the move makes, for the pattern that it denies
//! the opponent, and for where it lies from each of the last two moves. Each [`ThreatLevel`] has its own.

use std::ops::Range;

use super::evaluation::EvalBoard;
use super::search::Search;
use super::selectivity::Node;
use super::tactics::push_candidates;
use crate::game::pattern::{CellPattern, PATTERNS, Sum, Threat};
use crate::game::{Cell, MAX_CELLS, MAX_SIDE, Side, vectorised};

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
    let short = rows.min(cols);
    let long = rows.max(cols);
    if long < FAR { long * (long + 1) / 2 + short } else { DISTANCES - 1 }
}

/// One threat level's terms. In each pair, the mover's comes first and the opponent's second.
pub(super) struct Policy {
    patterns: [[i16; PATTERNS]; 2],
    /// By the difference of two cells' indices.
    offsets: [[i16; OFFSETS]; 2],
}

impl Policy {
    pub fn new(
        of_pattern: impl Fn(CellPattern) -> [f32; 2],
        of_distance: impl Fn(usize) -> [f32; 2],
    ) -> Self {
        let fixed = |terms: [f32; 2]| terms.map(|term| (term * PER_NAT).round() as i16);
        let far = fixed(of_distance(DISTANCES - 1));
        let mut policy = Self { patterns: [[0; PATTERNS]; 2], offsets: far.map(|term| [term; OFFSETS]) };
        for pattern in CellPattern::all() {
            [policy.patterns[0][pattern.index()], policy.patterns[1][pattern.index()]] =
                fixed(of_pattern(pattern));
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
    pub fn logit(&self, patterns: [CellPattern; 2], cell: Cell, last_moves: [Cell; 2]) -> i32 {
        let terms = |i: usize| {
            i32::from(self.patterns[i][patterns[i].index()])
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

/// A move, and how unlikely it is to be the best.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub cell: Cell,
    /// How many moves came before it.
    pub rank: usize,
    /// How far its logit is below the highest, in nats.
    pub gap: f32,
}

/// Most nodes need only a move or two, so the list is generated lazily and never sorted. It is kept on
/// `memory.ranks`, with each move's logit in the high bits and its cell in the low ones.
pub(super) struct Picker<'a> {
    passed_over: &'a [Cell],
    tt_move: Option<Cell>,
    list: Option<Range<usize>>,
    highest: i32,
    last: i32,
    picked: usize,
}

impl<'a> Picker<'a> {
    #[inline]
    pub fn new(tt_move: Option<Cell>, passed_over: &'a [Cell]) -> Self {
        let tt_move = tt_move.filter(|cell| !passed_over.contains(cell));
        Self { passed_over, tt_move, list: None, highest: i32::MIN, last: i32::MAX, picked: 0 }
    }

    #[inline]
    pub fn next(&mut self, search: &mut Search<'_>) -> Option<Pick> {
        let (cell, gap) = match self.tt_move {
            Some(cell) if self.picked == 0 => (cell, 0.0),
            _ => self.next_listed(search)?,
        };
        self.picked += 1;
        Some(Pick { cell, rank: self.picked - 1, gap })
    }

    #[inline]
    fn next_listed(&mut self, search: &mut Search<'_>) -> Option<(Cell, f32)> {
        let list = self.list.get_or_insert_with(|| search.rank_moves()).clone();
        let grid = search.board.grid();
        loop {
            let ranks = &search.memory.ranks[list.clone()];
            let next = vectorised(
                #[inline(always)]
                || highest_below(ranks, self.last),
            );
            self.last = Some(next).filter(|&rank| rank > i32::MIN)?;
            let cell = Cell::from_index((self.last as usize ^ search.tie_break) % MAX_CELLS);
            if !grid.forbids(grid.to_move(), cell) && !self.passed_over.contains(&cell) {
                self.highest = self.highest.max(self.last);
                if Some(cell) != self.tt_move {
                    return Some((
                        cell,
                        ((self.highest >> CELL_BITS) - (self.last >> CELL_BITS)) as f32 / PER_NAT,
                    ));
                }
            }
        }
    }
}

/// Counted down from the bound, what is not below it wraps around to the far end. That spares a branch.
#[inline(always)]
fn highest_below(ranks: &[i32], bound: i32) -> i32 {
    let mut least = u32::MAX;
    for &rank in ranks {
        least = least.min(bound.wrapping_sub(1).wrapping_sub(rank) as u32);
    }
    Some(bound.wrapping_sub(1).wrapping_sub(least as i32)).filter(|&rank| rank < bound).unwrap_or(i32::MIN)
}

const CELL_BITS: u32 = MAX_CELLS.ilog2();

impl Search<'_> {
    /// Pushes the candidates onto `memory.ranks`, and says where they are.
    fn rank_moves(&mut self) -> Range<usize> {
        self.with_moves(push_candidates, |search, moves| {
            let board = &*search.board;
            let memory = &mut *search.memory;
            let tie_break = search.tie_break;
            let side = board.grid().to_move();
            let start = memory.ranks.len();
            let moves = &memory.moves[moves];
            search.evaluator.push_logits(board, last_moves(&memory.path), moves, &mut memory.ranks);
            for (rank, &cell) in memory.ranks[start..].iter_mut().zip(moves) {
                *rank = (*rank + memory.history.bonus(side, cell)) << CELL_BITS
                    | (cell.index() ^ tie_break) as i32;
            }
            start..memory.ranks.len()
        })
    }
}

/// The most that history adds to a logit, in the policy's fixed point.
const MOST_BONUS: f32 = 150.0;

pub(super) struct History([[i16; MAX_CELLS]; 2]);

impl Default for History {
    fn default() -> Self {
        Self([[0; MAX_CELLS]; 2])
    }
}

impl History {
    #[inline]
    pub fn bonus(&self, side: Side, cell: Cell) -> i32 {
        self.0[side.index()][cell.index()].into()
    }

    /// History heuristic: rewards the move that proved best, and penalises those tried before it.
    #[inline]
    pub fn learn(&mut self, side: Side, node: &Node, best: Cell, worse: &[Cell]) {
        let bonuses = &mut self.0[side.index()];
        let rate = (node.margins.history_rate * (1.0 + node.depth)).min(0.5);
        let mut pull = |cell: Cell, target: f32| {
            let bonus = &mut bonuses[cell.index()];
            *bonus += (rate * (target - f32::from(*bonus))) as i16;
        };
        pull(best, MOST_BONUS);
        worse.iter().for_each(|&cell| pull(cell, -node.margins.history_penalty));
    }

    pub fn fade(&mut self) {
        self.0.as_flattened_mut().iter_mut().for_each(|bonus| *bonus /= 2);
    }
}
