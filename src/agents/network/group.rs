//! The searches behind one batch, and a round of their work: each takes its evaluation, finds its next leaf, and encodes it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use rayon::prelude::*;

use super::NetworkSearch;
use super::cache::Cache;
use super::priors::sum;
use super::tree::{Scratch, Tree};
use crate::error::{Error, Result};
use crate::game::notation::spaced;
use crate::game::{Encoder, Observations, Planes, Row, Rules, action_count, cell_at, forbidden_actions, mix};

/// Rounding may take a value a little past 1, and the sum of a softmax in half precision this far from it.
const LARGEST_VALUE: f32 = 1.001;
const SOFTMAX_ROUNDING: f32 = 5e-3;
/// How many searches a thread takes at a time.
const CHUNK: usize = 128;
const MOST_SPARES: usize = 4;

/// Whoever a tree searches for.
pub(crate) trait Client: Send + 'static {
    /// Uses a finished search, and says whether it has started the tree on another.
    fn use_search(&mut self, tree: &mut Tree, search: &NetworkSearch, scratch: &mut Scratch) -> bool;
}

#[repr(C)]
pub(crate) struct Slot<C> {
    pub tree: Tree,
    pub client: C,
}

/// What all of a pipeline's groups use.
pub(super) struct Shared {
    pub search: NetworkSearch,
    pub rules: Rules,
    pub cache: Option<Cache>,
    /// The planes of batches that the network has done with. New memory would cost more than encoding does.
    pub spares: Arc<Mutex<Vec<Planes>>>,
}

/// Positions for the network, all of unfinished games.
pub struct Leaves {
    pub observations: Observations,
    /// Each depends only on its game, move and simulation.
    pub seeds: Vec<u64>,
    spares: Weak<Mutex<Vec<Planes>>>,
}

impl Drop for Leaves {
    fn drop(&mut self) {
        if let Some(spares) = self.spares.upgrade() {
            let mut spares = spares.lock().unwrap_or_else(PoisonError::into_inner);
            spares.truncate(MOST_SPARES - 1);
            spares.push(std::mem::take(&mut self.observations.planes));
        }
    }
}

pub(super) struct Group<C> {
    /// One for each row of the batch.
    pub slots: Vec<Box<Slot<C>>>,
    /// Searches that have not begun. One takes the row of each that finishes, so that the batch stays full.
    pub reserve: VecDeque<Box<Slot<C>>>,
    /// The network's answer for the first so many slots. The rest have no leaf yet, or one that it never answered.
    pub logits: Vec<f32>,
    pub values: Vec<f32>,
    /// Part of every key in the cache, so that one network's evaluations are not taken for the next one's.
    pub generation: u64,
}

/// What a round of work leaves.
pub(super) struct Round<C> {
    /// Its slots are now those that wait for the network, one for each of the leaves.
    pub group: Group<C>,
    pub leaves: Result<Leaves>,
    pub finished: Vec<Box<Slot<C>>>,
    pub simulations: u64,
    pub cache_hits: u64,
    pub ended: Instant,
}

impl<C: Client> Round<C> {
    /// Adds the waiting slots of another round, which has nothing else left in it.
    pub fn join(&mut self, mut other: Self) {
        self.group.slots.append(&mut other.group.slots);
        match (&mut self.leaves, other.leaves) {
            (Ok(own), Ok(others)) => {
                own.observations.append(&others.observations);
                own.seeds.extend(&others.seeds);
            }
            (own, error @ Err(_)) => *own = error,
            _ => {}
        }
    }
}

impl<C: Client> Group<C> {
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            reserve: VecDeque::new(),
            logits: Vec::new(),
            values: Vec::new(),
            generation: 0,
        }
    }

    pub fn searches(&self) -> usize {
        self.slots.len() + self.reserve.len()
    }

    /// With `is_parallel`, the work is shared among the threads of the pool that this runs on.
    pub fn work(mut self, shared: &Shared, is_parallel: bool) -> Round<C> {
        let mut finished = Vec::new();
        let worked = self.find_leaves(shared, is_parallel, &mut finished);
        self.values.clear();
        let [simulations, cache_hits] = worked.as_ref().map_or([0; 2], |(_, counts)| *counts);
        let leaves = worked.map(|(leaves, _)| leaves);
        Round { group: self, leaves, finished, simulations, cache_hits, ended: Instant::now() }
    }

    fn find_leaves(
        &mut self,
        shared: &Shared,
        is_parallel: bool,
        finished: &mut Vec<Box<Slot<C>>>,
    ) -> Result<(Leaves, [u64; 2])> {
        let room = shared.search.batch_size - self.slots.len();
        self.slots.extend(self.reserve.drain(..room.min(self.reserve.len())));
        let spare = shared.spares.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        let mut observations =
            Observations::blank(shared.search.encoding, shared.rules, self.slots.len(), spare)?;
        // A slot that is left without a seed has finished.
        let mut rows = Vec::from_iter(observations.rows().map(|row| (row, None)));
        let Self { slots, reserve, logits, values, generation } = self;
        let chunks = Vec::from_iter(slots.chunks_mut(CHUNK).zip(rows.chunks_mut(CHUNK)).enumerate());
        let new_worker = || Worker::new(shared, *generation, logits, values);
        let work =
            |worker: &mut Worker<'_>, (number, (slots, rows))| worker.work(CHUNK * number, slots, rows);
        let mut worker = new_worker();
        let mut counts: Vec<Result<[u64; 2]>> = if is_parallel {
            chunks.into_par_iter().map_init(new_worker, work).collect()
        } else {
            chunks.into_iter().map(|chunk| work(&mut worker, chunk)).collect()
        };
        for index in 0..rows.len() {
            while rows[index].1.is_none()
                && let Some(next) = reserve.pop_front()
            {
                finished.push(std::mem::replace(&mut slots[index], next));
                // It is numbered past the answers, since none is for it.
                counts.push(worker.work(values.len(), &mut slots[index..=index], &mut rows[index..=index]));
            }
        }
        let mut seeds = Vec::from_iter(rows.into_iter().map(|(_, seed)| seed));
        for index in (0..seeds.len()).rev() {
            if seeds[index].is_none() {
                seeds.swap_remove(index);
                observations.swap_remove(index);
                finished.push(self.slots.swap_remove(index));
            }
        }
        let add = |sums: [u64; 2], counts: Result<[u64; 2]>| {
            counts.map(|more| [sums[0] + more[0], sums[1] + more[1]])
        };
        let counts = counts.into_iter().try_fold([0; 2], add)?;
        let seeds = seeds.into_iter().flatten().collect();
        Ok((Leaves { observations, seeds, spares: Arc::downgrade(&shared.spares) }, counts))
    }
}

/// One thread's part in a round.
struct Worker<'a> {
    shared: &'a Shared,
    generation: u64,
    logits: &'a [f32],
    values: &'a [f32],
    encoder: Encoder,
    scratch: Scratch,
    cache_hits: u64,
}

impl<'a> Worker<'a> {
    fn new(shared: &'a Shared, generation: u64, logits: &'a [f32], values: &'a [f32]) -> Self {
        let encoder = Encoder::new(shared.search.encoding, shared.rules);
        Self { shared, generation, logits, values, encoder, scratch: Scratch::default(), cache_hits: 0 }
    }

    /// Works on the slots from number `first`, and gives the simulations and the cache's hits. A slot whose evaluation is
    /// refused keeps waiting for another.
    fn work<C: Client>(
        &mut self,
        first: usize,
        slots: &mut [Box<Slot<C>>],
        rows: &mut [(Row<'_>, Option<u64>)],
    ) -> Result<[u64; 2]> {
        let mut result = Ok(());
        for (index, (row, seed)) in rows.iter_mut().enumerate() {
            slots.get(index + 2).inspect(|later| later.tree.prefetch_fields(self.shared.rules));
            slots.get(index + 1).inspect(|next| next.tree.prefetch_nodes());
            let Slot { tree, client } = &mut *slots[index];
            if first + index < self.values.len()
                && let Err(error) = self.take_evaluation(tree, first + index)
            {
                result = Err(error);
            }
            if self.find_leaf(tree, client) {
                self.encoder.encode(&tree.grid, tree.recent_moves(), row);
                *seed = Some(tree.leaf_seed());
            }
        }
        result.map(|()| [&mut self.scratch.simulations, &mut self.cache_hits].map(std::mem::take))
    }

    /// Goes on until a leaf needs the network, and says whether one does.
    fn find_leaf(&mut self, tree: &mut Tree, client: &mut impl Client) -> bool {
        let Shared { search, cache, .. } = self.shared;
        loop {
            if !tree.find_leaf(search, &mut self.scratch) {
                if !client.use_search(tree, search, &mut self.scratch) {
                    return false;
                }
            } else if let Some(cache) = cache
                && cache.find(self.key(tree), |logits, value| {
                    tree.expand(logits, value, search, &mut self.scratch)
                })
            {
                self.cache_hits += 1;
            } else {
                return true;
            }
        }
    }

    /// A hash of all that the leaf's planes show.
    fn key(&self, tree: &Tree) -> u64 {
        let history = tree.recent_moves().take(self.shared.search.encoding.history);
        history.fold(mix(tree.grid.hash(), self.generation), |key, cell| mix(key, cell.index() as u64))
    }

    fn take_evaluation(&mut self, tree: &mut Tree, row: usize) -> Result<()> {
        let actions = action_count(self.shared.rules);
        let mut logits = &self.logits[row * actions..][..actions];
        let value = self.values[row];
        let total = sum(logits);
        if !total.is_finite() || !(-LARGEST_VALUE..=LARGEST_VALUE).contains(&value) {
            check(tree, logits, value)?;
        }
        let logarithms;
        if (total - 1.0).abs() < SOFTMAX_ROUNDING && logits.iter().all(|&number| number >= 0.0) {
            // These are probabilities, as from a softmax.
            logarithms = Vec::from_iter(logits.iter().map(|share| share.max(f32::MIN_POSITIVE).ln()));
            logits = &logarithms;
        }
        self.shared.cache.iter().for_each(|cache| cache.put(self.key(tree), logits, value));
        tree.expand(logits, value, &self.shared.search, &mut self.scratch);
        Ok(())
    }
}

/// Refuses numbers that cannot be searched with.
fn check(tree: &Tree, logits: &[f32], value: f32) -> Result<()> {
    let forbidden = forbidden_actions(&tree.grid);
    let is_illegal = |action: usize| {
        cell_at(&tree.grid, action as i64).is_none_or(|cell| tree.grid.stone(cell).is_some())
            || forbidden.contains(&action)
    };
    let is_sound = |action: usize| {
        logits[action].is_finite() || (logits[action] == f32::NEG_INFINITY && is_illegal(action))
    };
    let (what, remedy) = if let Some(action) = (0..logits.len()).find(|&action| !is_sound(action)) {
        let remedy =
            "logits must be finite, though an illegal action's may be -inf; has the training diverged?";
        (format!("action {action} the logit {}", logits[action]), remedy)
    } else if !(-LARGEST_VALUE..=LARGEST_VALUE).contains(&value) {
        (format!("the value {value}"), "values must be finite and from -1 to 1, as tanh makes them")
    } else {
        return Ok(());
    };
    let mut moves = Vec::from_iter(tree.recent_moves());
    moves.reverse();
    let place =
        if moves.is_empty() { "on the empty board".to_owned() } else { format!("after {}", spaced(&moves)) };
    Err(Error::input(format!("the network gave {what} {place}: {remedy}")))
}
