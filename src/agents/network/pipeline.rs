//! Keeps a network busy. The searches are in two groups: while the caller has one group's batch evaluated, threads work on
//! the other's.
//!
//! It never calls the network. The caller asks for the [`next`](Pipeline::next) batch and [answers](Pipeline::answer) it,
//! so the network runs on the caller's thread, and after an exception or Ctrl-C the searches can go on.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

use super::NetworkSearch;
use super::cache::Cache;
use super::group::{Client, Group, Leaves, Round, Shared, Slot};
use crate::error::{Error, Result};
use crate::game::{Rules, action_count};

/// With no more searches than this, one full batch is worth more than two that overlap.
const MOST_UNSPLIT: usize = 512;
/// So few are not worth waking a thread for.
const MOST_ON_CALLER: usize = 256;
/// The longest that a caller is kept waiting, so that it can hear of Ctrl-C.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);
const CACHE_BYTES: usize = 16 << 30;

pub enum Next {
    /// It must be answered before the next is asked for. If it is not, its positions come again.
    Batch(Leaves),
    /// There is no batch yet: ask again.
    Busy,
    Done,
}

/// What a pipeline has done so far.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stats {
    pub simulations: u64,
    pub evaluations: u64,
    pub cache_hits: u64,
    pub batches: u64,
    /// From handing out a batch to its answer.
    pub network_seconds: f64,
    pub network_waited_seconds: f64,
    pub search_waited_seconds: f64,
}

enum Work<C> {
    /// It is done by the caller, when that asks for a batch.
    Put(Group<C>),
    /// With the number of its slots.
    Sent(mpsc::Receiver<Round<C>>, usize),
}

pub(crate) struct Pipeline<C> {
    shared: Arc<Shared>,
    threads: usize,
    pool: Option<ThreadPool>,
    /// The searches that are in no group yet.
    pub fresh: Vec<Box<Slot<C>>>,
    /// The oldest first.
    searching: VecDeque<Work<C>>,
    /// The group whose batch the caller has, and since when.
    evaluating: Option<(Group<C>, Instant)>,
    pub finished: Vec<Box<Slot<C>>>,
    /// Raised to forget the cache.
    pub generation: u64,
    pub stats: Stats,
}

impl<C: Client> Pipeline<C> {
    pub fn new(search: NetworkSearch, rules: Rules, threads: usize) -> Result<Self> {
        if Cache::bytes(search.cache, action_count(rules)) > CACHE_BYTES {
            return Err(Error::input(format!(
                "⟨cache={}⟩ would take over 16 GB on {rules}: keep fewer",
                search.cache
            )));
        }
        Ok(Self {
            shared: Arc::new(Shared {
                search,
                rules,
                cache: Cache::new(search.cache),
                spares: Arc::default(),
            }),
            threads,
            pool: None,
            fresh: Vec::new(),
            searching: VecDeque::new(),
            evaluating: None,
            finished: Vec::new(),
            generation: 0,
            stats: Stats::default(),
        })
    }

    pub fn rules(&self) -> Rules {
        self.shared.rules
    }

    fn searches(&self) -> usize {
        let slots = |work: &Work<C>| match work {
            Work::Put(group) => group.searches(),
            Work::Sent(_, slots) => *slots,
        };
        self.searching.iter().map(slots).sum::<usize>() + self.fresh.len()
    }

    pub fn next(&mut self) -> Result<Next> {
        if let Some((unanswered, _)) = self.evaluating.take() {
            self.send(unanswered, 0)?;
        }
        let batch_size = self.shared.search.batch_size;
        let is_split = self.searches() > batch_size.min(MOST_UNSPLIT);
        while !self.fresh.is_empty() && self.searching.len() < 1 + usize::from(is_split) {
            let halves = if is_split && self.searching.is_empty() { 2 } else { 1 };
            self.send(Group::new(), self.fresh.len().div_ceil(halves))?;
        }
        if self.searching.is_empty() {
            return Ok(Next::Done);
        }
        let began = Instant::now();
        let mut round = self.receive(PATIENCE);
        if let Some(round) = round.as_mut().filter(|_| !is_split && !self.searching.is_empty()) {
            round.join(self.receive(Duration::MAX).expect("it waits for as long as it takes"));
        }
        self.stats.network_waited_seconds += began.elapsed().as_secs_f64();
        let Some(Round { group, leaves, .. }) = round else { return Ok(Next::Busy) };
        if group.slots.is_empty() {
            return leaves.map(|_| Next::Busy);
        }
        self.evaluating = Some((group, Instant::now()));
        leaves.map(Next::Batch)
    }

    /// Takes a logit for each action of each position in the batch, and a value for each position.
    ///
    /// # Errors
    /// If they are not for the batch that was last handed out, or a thread cannot be started.
    pub fn answer(&mut self, logits: &[f32], values: &[f32]) -> Result<()> {
        let actions = action_count(self.shared.rules);
        let fits = |(group, _): &mut (Group<C>, _)| {
            group.slots.len() == values.len() && logits.len() == actions * values.len()
        };
        let (mut group, since) =
            self.evaluating.take_if(fits).ok_or_else(|| Error::input("that answers no batch"))?;
        self.stats.network_seconds += since.elapsed().as_secs_f64();
        self.stats.evaluations += values.len() as u64;
        self.stats.batches += 1;
        logits.clone_into(&mut group.logits);
        values.clone_into(&mut group.values);
        // The groups are kept level, since the larger sets the pace.
        let room = (self.searches() + group.searches())
            .div_ceil(1 + self.searching.len())
            .saturating_sub(group.searches());
        self.send(group, room)
    }

    /// Adds up to so many fresh searches to a group, and has its next round begun.
    fn send(&mut self, mut group: Group<C>, more: usize) -> Result<()> {
        group.reserve.extend(self.fresh.drain(..more.min(self.fresh.len())));
        group.generation = self.generation;
        let slots = group.searches();
        let is_alone = self.searching.is_empty() && self.fresh.is_empty();
        if slots <= MOST_ON_CALLER && is_alone {
            self.searching.push_back(Work::Put(group));
            return Ok(());
        }
        let pool = match &mut self.pool {
            Some(pool) => pool,
            none => {
                none.insert(ThreadPoolBuilder::new().num_threads(self.threads).build().map_err(|error| {
                    Error::failure(format!(
                        "cannot start {} threads: {error}; use fewer with ⟨threads⟩",
                        self.threads
                    ))
                })?)
            }
        };
        let (sender, receiver) = mpsc::channel();
        let shared = Arc::clone(&self.shared);
        let is_parallel = self.threads > 1;
        // Nobody is waiting if the pipeline has been dropped.
        pool.spawn_fifo(move || drop(sender.send(group.work(&shared, is_parallel))));
        self.searching.push_back(Work::Sent(receiver, slots));
        Ok(())
    }

    /// The oldest group's round, without its finished searches, if it ends within `patience`.
    fn receive(&mut self, patience: Duration) -> Option<Round<C>> {
        let asked = Instant::now();
        let mut round = match self.searching.pop_front()? {
            Work::Put(group) => group.work(&self.shared, false),
            Work::Sent(receiver, slots) => match receiver.recv_timeout(patience) {
                Ok(round) => round,
                Err(_) => {
                    self.searching.push_front(Work::Sent(receiver, slots));
                    return None;
                }
            },
        };
        self.stats.search_waited_seconds += asked.saturating_duration_since(round.ended).as_secs_f64();
        self.stats.simulations += round.simulations;
        self.stats.cache_hits += round.cache_hits;
        self.finished.append(&mut round.finished);
        Some(round)
    }
}
