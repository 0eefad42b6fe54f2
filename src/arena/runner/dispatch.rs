//! Hands out stretches of the schedule, each sized to take a few milliseconds. Fast games go out
//! by the thousand and slow ones singly, so the threads stay busy to the end.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::chunk::Chunk;
use super::signals::Heartbeat;
use crate::arena::experiment::ScheduledGame;

const CHUNK_TIME: Duration = Duration::from_millis(8);
/// The most games in a chunk, and the most if each has a row of text.
const CHUNK_GAMES: u64 = 16_384;
const CHUNK_ROWS: u64 = 2_048;
/// How many of the largest chunks each thread may be ahead of the ledger. This bounds memory.
const LEAD: u64 = 4;

pub(super) struct Dispatcher {
    queue: Mutex<Queue>,
    changed: Condvar,
    /// Set when the run is over, for whatever reason.
    pub halt: AtomicBool,
    pub heartbeat: Heartbeat,
    /// The recent time of a game of each pairing in nanoseconds, or 0 before the first.
    costs: Vec<AtomicU64>,
    most_games: u64,
    window: u64,
}

struct Queue {
    /// The end of each stretch that nobody has taken, by its start.
    unplayed: BTreeMap<u64, u64>,
    counted: u64,
    /// Counted chunks, whose memory can be used again.
    spares: Vec<Chunk>,
}

impl Dispatcher {
    pub fn new(
        gaps: Vec<Range<u64>>,
        counted: u64,
        pairings: usize,
        threads: usize,
        with_rows: bool,
    ) -> Self {
        let most_games = if with_rows { CHUNK_ROWS } else { CHUNK_GAMES };
        let unplayed = gaps.into_iter().map(|gap| (gap.start, gap.end)).collect();
        Self {
            queue: Mutex::new(Queue { unplayed, counted, spares: Vec::new() }),
            changed: Condvar::new(),
            halt: AtomicBool::new(false),
            heartbeat: Heartbeat::new(),
            costs: (0..pairings).map(|_| AtomicU64::new(0)).collect(),
            most_games,
            window: most_games * LEAD * threads as u64,
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for games to play, and gives an empty chunk to put them in. `None` ends the thread.
    pub fn take(&self) -> Option<(Range<u64>, Chunk)> {
        let mut queue = self.queue();
        while !self.halt.load(Relaxed) {
            let Some((&start, &end)) =
                queue.unplayed.first_key_value().filter(|(start, _)| **start < queue.counted + self.window)
            else {
                queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let split = start + self.chunk_size(start, end - start);
            queue.unplayed.remove(&start);
            queue.unplayed.extend((split < end).then_some((split, end)));
            return Some((start..split, Chunk { start, ..queue.spares.pop().unwrap_or_default() }));
        }
        None
    }

    /// As many whole pairs as fit the time, or else one game.
    fn chunk_size(&self, start: u64, available: u64) -> u64 {
        let most_pairs = if start.is_multiple_of(2) { available.min(self.most_games) / 2 } else { 0 };
        let first = ScheduledGame::at(start, self.costs.len()).pairing;
        let round = self.costs.len() as u64;
        let mut nanos = 0;
        let budget = CHUNK_TIME.as_nanos() as u64;
        let costs = self.costs[first..].iter().chain(&self.costs[..first]).map(|cost| cost.load(Relaxed));
        for (pairs, cost) in (0..).zip(costs) {
            nanos += 2 * cost;
            if cost == 0 || nanos > budget || pairs == most_pairs {
                return (2 * pairs).max(1);
            }
        }
        2 * (round * (budget / nanos)).min(most_pairs)
    }

    /// Takes back games that turned out to be slower than expected.
    pub fn give_back(&self, games: Range<u64>) {
        self.queue().unplayed.insert(games.start, games.end);
        self.changed.notify_all();
    }

    pub fn record_cost(&self, pairing: usize, cost: Duration) {
        let (old, new) = (self.costs[pairing].load(Relaxed), cost.as_nanos().max(1) as u64);
        self.costs[pairing].store(if old == 0 { new } else { old.midpoint(new) }, Relaxed);
    }

    /// Notes that the ledger has counted `chunk`.
    pub fn retire(&self, mut chunk: Chunk) {
        let mut queue = self.queue();
        queue.counted = chunk.end();
        if (queue.spares.len() as u64) < self.window / self.most_games {
            chunk.truncate(0);
            queue.spares.push(chunk);
        }
        self.changed.notify_all();
    }

    pub fn stop(&self) {
        // Holding the lock keeps a thread from going to sleep between the store and the call.
        let _queue = self.queue();
        self.halt.store(true, Relaxed);
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    /// The sizes of the first chunks, given what a game of each pairing costs.
    fn sizes(costs_micros: &[u64]) -> Vec<u64> {
        let dispatcher = Dispatcher::new(vec![0..500_000, 600_000..700_000], 0, costs_micros.len(), 2, false);
        for (pairing, &cost) in costs_micros.iter().enumerate().filter(|(_, cost)| **cost > 0) {
            dispatcher.record_cost(pairing, Duration::from_micros(cost));
        }
        (0..4).map(|_| dispatcher.take().unwrap().0.count() as u64).collect()
    }

    #[test]
    fn slow_and_untried_games_go_out_singly_and_fast_ones_in_bulk() {
        assert_eq!(sizes(&[0]), [1, 1, 1, 1]);
        assert_eq!(sizes(&[1, 10_000, 1]), [2, 1, 1, 4]);
        assert_eq!(sizes(&[1, 3]), [4000; 4]);
    }
}
