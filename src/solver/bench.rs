//! What every search works with: the table, and the count of nodes against their limits.

use super::table::Table;

/// How many nodes pass between calls to the watcher.
const NODES_PER_POLL: u64 = 256;

/// A search ran out of nodes, or was told to stop.
#[derive(Debug)]
pub(super) struct Stopped;

/// Told the nodes searched so far, it says whether to stop.
pub(super) type Watcher<'a> = dyn FnMut(u64) -> bool + 'a;

pub(super) struct Bench<'a> {
    pub table: &'a mut Table,
    pub nodes: u64,
    /// The count of nodes at which the current search gives up.
    pub limit: u64,
    /// Set for good once the watcher says to stop.
    pub halted: bool,
    pub watcher: &'a mut Watcher<'a>,
}

impl Bench<'_> {
    #[inline]
    pub fn count_node(&mut self) -> Result<(), Stopped> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_POLL) {
            self.halted |= (self.watcher)(self.nodes);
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
