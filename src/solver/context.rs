//! What every search works with: its limit on nodes, and the table of what has been proved.

use crate::error::Stopped;

/// How many nodes pass between calls to `should_stop`.
const NODES_PER_POLL: u64 = 256;

/// Told the nodes searched so far, it says whether to stop.
pub(super) type StopCheck<'a> = dyn FnMut(u64) -> bool + 'a;

pub(super) struct ProofContext<'a> {
    pub table: &'a mut ProofTable,
    pub nodes: u64,
    /// The count of nodes at which the current search gives up.
    pub limit: u64,
    /// Set for good once `should_stop` has said yes.
    pub halted: bool,
    pub should_stop: &'a mut StopCheck<'a>,
}

impl ProofContext<'_> {
    #[inline]
    pub fn count_node(&mut self) -> Result<(), Stopped> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_PER_POLL) {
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

const WAYS: usize = 4;
const FIRST_BUCKETS: usize = 1 << 9;
/// The low bits of a tag are the answer and the logarithm of the work that it took.
const KEY: u64 = !0xfff;

#[derive(Clone, Copy, Default)]
struct ProofEntry {
    tag: u64,
    zone: u64,
}

pub(super) struct ProofTable {
    buckets: Vec<[ProofEntry; WAYS]>,
    most_buckets: usize,
    stored: usize,
}

impl ProofTable {
    pub fn new(bytes: u64) -> Self {
        // While it doubles, the old half is there too.
        let most_buckets =
            (bytes / 3 * 2 / size_of::<[ProofEntry; WAYS]>() as u64).try_into().unwrap_or(usize::MAX);
        Self { buckets: vec![Default::default(); FIRST_BUCKETS], most_buckets, stored: 0 }
    }

    #[inline]
    fn bucket(&self, key: u64) -> usize {
        (key >> 12) as usize & (self.buckets.len() - 1)
    }

    /// The answer, from 1 to 63, and the word stored with it.
    #[inline]
    pub fn get(&self, key: u64) -> Option<(u8, u64)> {
        let entry = self.buckets[self.bucket(key)]
            .iter()
            .find(|entry| (entry.tag ^ key) & KEY == 0 && entry.tag != 0)?;
        Some((entry.tag as u8 & 63, entry.zone))
    }

    #[inline]
    pub fn put(&mut self, key: u64, answer: u8, zone: u64, work: u64) {
        self.insert(ProofEntry {
            tag: key & KEY | u64::from((work + 1).ilog2()) << 6 | u64::from(answer),
            zone,
        });
        self.stored += 1;
        if self.stored > 2 * self.buckets.len() && 2 * self.buckets.len() <= self.most_buckets {
            let doubled = vec![Default::default(); 2 * self.buckets.len()];
            let old = std::mem::replace(&mut self.buckets, doubled);
            old.into_iter().flatten().filter(|entry| entry.tag != 0).for_each(|entry| self.insert(entry));
        }
    }

    /// Replaces the entry with the same key, or else the one that took the least work.
    #[inline]
    fn insert(&mut self, new: ProofEntry) {
        let bucket = self.bucket(new.tag);
        let worth = |entry: &&mut ProofEntry| {
            if (entry.tag ^ new.tag) & KEY == 0 { 0 } else { 1 + (entry.tag & !KEY) }
        };
        if let Some(entry) = self.buckets[bucket].iter_mut().min_by_key(worth) {
            *entry = new;
        }
    }
}
