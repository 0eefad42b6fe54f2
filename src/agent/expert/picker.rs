//! Hands out a position's moves, likeliest first.

use std::ops::Range;

use super::policy::{Mood, PER_NAT, last_moves};
use super::tactics::push_candidates;
use super::walk::Walk;
use crate::board::{Cell, MAX_CELLS};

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
    pub fn next(&mut self, walk: &mut Walk<'_>) -> Option<Pick> {
        let (cell, gap) = match self.favourite {
            Some(cell) if self.picked == 0 => (cell, 0.0),
            _ => self.next_listed(walk)?,
        };
        self.picked += 1;
        Some(Pick { cell, rank: self.picked - 1, gap })
    }

    #[inline]
    fn next_listed(&mut self, walk: &mut Walk<'_>) -> Option<(Cell, f32)> {
        let list = self.list.get_or_insert_with(|| walk.rank_moves()).clone();
        let grid = walk.board.grid();
        loop {
            let unseen = walk.memory.ranks[list.clone()]
                .iter()
                .map(|&rank| if rank < self.last { rank } else { i32::MIN });
            self.last = Some(unseen.fold(i32::MIN, i32::max)).filter(|&rank| rank > i32::MIN)?;
            let cell = Cell::from_index((self.last as usize ^ walk.tie_break) % MAX_CELLS);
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

impl Walk<'_> {
    /// Pushes the candidates onto `memory.ranks`, and says where they are.
    fn rank_moves(&mut self) -> Range<usize> {
        self.with_moves(push_candidates, |walk, moves| {
            let (board, memory, tie_break) = (&*walk.board, &mut *walk.memory, walk.tie_break);
            let (side, start) = (board.grid().to_move(), memory.ranks.len());
            let (policy, last_moves) = (walk.model.policy(side, Mood::of(board)), last_moves(&memory.path));
            memory.ranks.extend(memory.moves[moves].iter().map(|&cell| {
                let logit = policy.logit([board.star(side, cell), board.star(!side, cell)], cell, last_moves);
                (logit + memory.history.bonus(side, cell)) << CELL_BITS | (cell.index() ^ tie_break) as i32
            }));
            start..memory.ranks.len()
        })
    }
}
