//! Hands out a position's moves, likeliest first.

use std::ops::Range;

use super::policy::{PER_NAT, ThreatLevel, last_moves};
use super::search::Search;
use super::tactics::push_candidates;
use crate::board::{Cell, MAX_CELLS, Side};

/// A move, and how unlikely it is to be the best.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub cell: Cell,
    /// How many moves came before it.
    pub rank: usize,
    /// How far its logit is below the highest, in nats.
    pub gap: f32,
}

/// Most nodes need only a move or two, so the list is made late and never sorted. It lies on
/// `memory.ranks`, as numbers that hold a logit above a cell.
pub(super) struct Picker {
    favourite: Option<Cell>,
    list: Option<Range<usize>>,
    highest: i32,
    last: i32,
    picked: usize,
}

impl Picker {
    #[inline]
    pub fn new(favourite: Option<Cell>) -> Self {
        Self { favourite, list: None, highest: i32::MIN, last: i32::MAX, picked: 0 }
    }

    #[inline]
    pub fn next(&mut self, search: &mut Search<'_>) -> Option<Pick> {
        let (cell, gap) = match self.favourite {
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
            let unseen = search.memory.ranks[list.clone()]
                .iter()
                .map(|&rank| if rank < self.last { rank } else { i32::MIN });
            self.last = Some(unseen.fold(i32::MIN, i32::max)).filter(|&rank| rank > i32::MIN)?;
            let cell = Cell::from_index((self.last as usize ^ search.tie_break) % MAX_CELLS);
            if !grid.forbids(grid.to_move(), cell) {
                self.highest = self.highest.max(self.last);
                if Some(cell) != self.favourite {
                    return Some((
                        cell,
                        ((self.highest >> CELL_BITS) - (self.last >> CELL_BITS)) as f32 / PER_NAT,
                    ));
                }
            }
        }
    }
}

const CELL_BITS: u32 = MAX_CELLS.ilog2();

impl Search<'_> {
    /// Pushes the candidates onto `memory.ranks`, and says where they are.
    fn rank_moves(&mut self) -> Range<usize> {
        self.with_moves(push_candidates, |search, moves| {
            let (board, memory, tie_break) = (&*search.board, &mut *search.memory, search.tie_break);
            let (side, start) = (board.grid().to_move(), memory.ranks.len());
            let (policy, last_moves) =
                (search.model.policy(side, ThreatLevel::of(board)), last_moves(&memory.path));
            memory.ranks.extend(memory.moves[moves].iter().map(|&cell| {
                let logit = policy.logit([board.star(side, cell), board.star(!side, cell)], cell, last_moves);
                (logit + memory.history.bonus(side, cell)) << CELL_BITS | (cell.index() ^ tie_break) as i32
            }));
            start..memory.ranks.len()
        })
    }
}

/// The share of the way to a limit that one result moves a cell, for each ply of its depth.
const RATE: f32 = 0.045;
/// The limits, in the policy's fixed point.
const MOST_BONUS: f32 = 150.0;
const MOST_PENALTY: f32 = 90.0;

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

    /// Credits a move that proved best, at the cost of those tried before it.
    #[inline]
    pub fn learn(&mut self, side: Side, depth: f32, best: Cell, worse: &[Cell]) {
        let (bonuses, rate) = (&mut self.0[side.index()], (RATE * (1.0 + depth)).min(0.5));
        let mut pull = |cell: Cell, target: f32| {
            let bonus = &mut bonuses[cell.index()];
            *bonus += (rate * (target - f32::from(*bonus))) as i16;
        };
        pull(best, MOST_BONUS);
        worse.iter().for_each(|&cell| pull(cell, -MOST_PENALTY));
    }

    pub fn fade(&mut self) {
        self.0.as_flattened_mut().iter_mut().for_each(|bonus| *bonus /= 2);
    }
}
