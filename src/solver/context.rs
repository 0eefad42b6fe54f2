//! What every search works with: its limit on nodes, and the table of what has been proved.

use super::table::{ProofMemory, ProofTable};
use crate::error::Stopped;

/// How many nodes pass between calls to `should_stop`.
const NODES_PER_POLL: u64 = 256;

/// Told the nodes searched so far, it says whether to stop.
pub(super) type StopCheck<'a> = dyn FnMut(u64) -> bool + 'a;

pub(super) struct ProofContext<'a> {
    memory: &'a ProofMemory,
    pub table: ProofTable<'a>,
    pub nodes: u64,
    /// The count of nodes at which the current search gives up.
    limit: u64,
    /// Set for good once `should_stop` has said yes.
    halted: bool,
    should_stop: &'a mut StopCheck<'a>,
}

impl<'a> ProofContext<'a> {
    pub fn new(memory: &'a ProofMemory, nodes: u64, should_stop: &'a mut StopCheck<'a>) -> Self {
        Self {
            memory,
            table: memory.table(0),
            nodes,
            limit: u64::MAX,
            halted: should_stop(nodes),
            should_stop,
        }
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
}
