//! The transposition table. It lasts for one game, so that no game depends on an earlier one.

use super::value::{Eval, Window, is_proven};
use crate::game::{Cell, Grid};

/// At 12 bytes each, the largest table takes 50 MB.
const ENTRIES: std::ops::RangeInclusive<u64> = 1 << 10..=1 << 22;
const STEPS_PER_PLY: f32 = 4.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bound {
    AtMost,
    Exact,
    AtLeast,
}

/// What one search found out about a position.
#[derive(Clone, Copy)]
pub(super) struct TableEntry {
    /// The half of the hash that the slot's index does not give, to detect collisions.
    check: u32,
    value: i16,
    best: Cell,
    steps: u8,
    bound: Bound,
    /// The turn of the game at which it was stored.
    turn: u8,
}

impl TableEntry {
    const UNUSED: Self =
        Self { check: 0, value: 0, best: Cell::ORIGIN, steps: 0, bound: Bound::Exact, turn: 0 };

    #[inline]
    fn depth(self) -> f32 {
        f32::from(self.steps) / STEPS_PER_PLY
    }

    #[inline]
    fn at_least(self) -> Option<Eval> {
        (self.bound != Bound::AtMost).then_some(self.value.into())
    }

    #[inline]
    fn at_most(self) -> Option<Eval> {
        (self.bound != Bound::AtLeast).then_some(self.value.into())
    }

    /// Its move, unless a hash collision has supplied one that cannot be played here.
    #[inline]
    pub fn legal_move(self, grid: &Grid) -> Option<Cell> {
        let is_legal = |&cell: &Cell| {
            grid.rules().contains(cell) && grid.stone(cell).is_none() && !grid.forbids(grid.to_move(), cell)
        };
        Some(self.best).filter(is_legal)
    }

    /// The answer to a search of this depth and window, if the entry has it.
    #[inline]
    pub fn answer(self, depth: f32, window: Window) -> Option<Eval> {
        let value = Eval::from(self.value);
        let (is_enough, is_final) = match self.bound {
            Bound::AtMost => (value <= window.alpha, is_proven(value) && value < 0),
            Bound::Exact => (true, is_proven(value)),
            Bound::AtLeast => (value >= window.beta, is_proven(value) && value > 0),
        };
        (is_enough && (is_final || self.depth() >= depth)).then_some(value)
    }

    /// The static estimate, clamped to the entry's bound.
    #[inline]
    pub fn correct(self, estimate: Eval) -> Eval {
        estimate.max(self.at_least().unwrap_or(estimate)).min(self.at_most().unwrap_or(Eval::MAX))
    }
}

#[derive(Default)]
pub(super) struct TranspositionTable {
    entries: Vec<TableEntry>,
    turn: u8,
}

impl TranspositionTable {
    /// The size of the table for searches of about `nodes`.
    pub fn bytes(nodes: u64) -> u64 {
        nodes.clamp(*ENTRIES.start(), *ENTRIES.end()).next_power_of_two() * size_of::<TableEntry>() as u64
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.turn = 0;
    }

    /// Begins a turn. The first of a game sizes the table, for searches of about `nodes`.
    pub fn begin_turn(&mut self, nodes: u64) {
        if self.entries.is_empty() {
            self.entries.resize(Self::bytes(nodes) as usize / size_of::<TableEntry>(), TableEntry::UNUSED);
        }
        self.turn = self.turn.wrapping_add(1);
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<TableEntry> {
        Some(self.entries[self.slot(hash)]).filter(|entry| entry.check == check(hash))
    }

    /// Stores a result, unless its slot holds a much deeper one from this turn.
    #[inline]
    pub fn put(&mut self, hash: u64, depth: f32, window: Window, (best, value): (Cell, Eval)) {
        let bound = match value {
            _ if value <= window.alpha => Bound::AtMost,
            _ if value >= window.beta => Bound::AtLeast,
            _ => Bound::Exact,
        };
        let slot = self.slot(hash);
        let steps = (depth * STEPS_PER_PLY + 0.99) as u8;
        let old = &mut self.entries[slot];
        if old.turn != self.turn || old.depth() <= depth + 2.0 || old.check == check(hash) {
            // A search that failed low has no opinion on which move is best.
            let best = if old.check == check(hash) && bound == Bound::AtMost { old.best } else { best };
            *old =
                TableEntry { check: check(hash), value: value as i16, best, steps, bound, turn: self.turn };
        }
    }

    #[inline]
    fn slot(&self, hash: u64) -> usize {
        hash as usize & (self.entries.len() - 1)
    }
}

/// Never 0, which marks an unused entry.
#[inline]
fn check(hash: u64) -> u32 {
    (hash >> 32) as u32 | 1
}
