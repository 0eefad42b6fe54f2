//! What every search works with: its limit on nodes, the table of what has been proved, and its fellow threads.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::table::{Key, ProofMemory, ProofTable};
use crate::error::Stopped;

/// How many nodes pass between calls to `should_stop`.
pub(super) const NODES_PER_POLL: u64 = 256;

/// Told the nodes searched so far, it says whether to stop.
pub(crate) type StopCheck<'a> = dyn FnMut(u64) -> bool + 'a;

/// A shortcut that must change no value. Tests turn each off to check that.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cut {
    WeakGame,
    Potential,
    Twins,
    Pairing,
    Domination,
    FreeThreats,
    MakersZones,
    BreakersZones,
    Symmetry,
    ThreatSequences,
    FollowUp,
    DeadStones,
}

/// The positions that threads are inside, so that others can go elsewhere first (ABDADA). It only steers them, so a
/// collision does no harm.
pub(super) struct Occupied(Vec<AtomicU64>);

impl Occupied {
    pub fn new() -> Self {
        Self((0..1 << 14).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline(always)]
    fn slot(&self, key: Key) -> &AtomicU64 {
        &self.0[key.word() as usize % (1 << 14)]
    }
}

pub(super) struct ProofContext<'a> {
    memory: &'a ProofMemory,
    pub table: ProofTable<'a>,
    pub nodes: u64,
    /// The count of nodes at which the current search gives up.
    limit: u64,
    /// Set for good once `should_stop` has said yes.
    halted: bool,
    should_stop: &'a mut StopCheck<'a>,
    /// If other threads are on the same question.
    pub occupied: Option<&'a Occupied>,
    /// A bit for each [`Cut`] that is turned off.
    pub without: u16,
}

impl<'a> ProofContext<'a> {
    pub fn new(memory: &'a ProofMemory, nodes: u64, should_stop: &'a mut StopCheck<'a>) -> Self {
        let table = memory.table(0);
        let halted = should_stop(nodes);
        Self { memory, table, nodes, limit: u64::MAX, halted, should_stop, occupied: None, without: 0 }
    }

    #[inline(always)]
    pub fn uses(&self, cut: Cut) -> bool {
        !cfg!(test) || self.without >> cut as u16 & 1 == 0
    }

    #[inline]
    pub fn count_node(&mut self) -> Result<(), Stopped> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_POLL) {
            self.table = self.memory.table(NODES_PER_POLL);
            self.halted |= (self.should_stop)(self.nodes);
        }
        if self.halted || self.nodes > self.limit { Err(Stopped) } else { Ok(()) }
    }

    /// Runs a search on at most `nodes` more nodes.
    pub fn within<T>(
        &mut self,
        nodes: u64,
        search: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Option<T> {
        let outer = self.limit;
        self.limit = outer.min(self.nodes.saturating_add(nodes));
        let found = search(self).ok();
        self.limit = outer;
        found
    }

    /// Whether another thread is inside this position.
    #[inline(always)]
    pub fn is_occupied(&self, key: Key) -> bool {
        self.occupied.is_some_and(|occupied| occupied.slot(key).load(Relaxed) == key.word())
    }

    /// Runs the search of a position, and lets other threads know.
    #[inline(always)]
    pub fn inside<T>(&mut self, key: Key, search: impl FnOnce(&mut Self) -> T) -> T {
        let slot = self.occupied.filter(|_| !self.is_occupied(key)).map(|occupied| occupied.slot(key));
        slot.inspect(|slot| slot.store(key.word(), Relaxed));
        let found = search(self);
        slot.inspect(|slot| slot.store(0, Relaxed));
        found
    }
}
