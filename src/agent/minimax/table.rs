//! The transposition table.
//!
//! An entry answers only for the depth that it was searched to. So a search's value depends on
//! the position and the depth alone, and what earlier games left here changes only its speed.

use super::game_tree::{Depth, INFINITY, Value};
use crate::board::Cell;

/// What one search found out about a position.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub hash: u64,
    pub depth: Depth,
    pub at_least: Value,
    pub at_most: Value,
    pub best: Cell,
}

pub(super) struct Table(Vec<Entry>);

impl Table {
    /// A table to suit searches of this depth. A shallow one does better with one that fits the cache.
    pub fn new(depth: Depth) -> Self {
        let bits = match depth {
            Depth::Plies(plies) => (4 + 2 * u32::from(plies)).min(19),
            Depth::Full => 20,
        };
        let unknown = Entry { hash: 0, depth, at_least: -INFINITY, at_most: INFINITY, best: Cell::ORIGIN };
        Self(vec![unknown; 1 << bits])
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<Entry> {
        Some(self.0[self.slot(hash)]).filter(|entry| entry.hash == hash)
    }

    #[inline]
    pub fn put(&mut self, entry: Entry) {
        let slot = self.slot(entry.hash);
        self.0[slot] = entry;
    }

    #[inline]
    fn slot(&self, hash: u64) -> usize {
        hash as usize & (self.0.len() - 1)
    }
}
