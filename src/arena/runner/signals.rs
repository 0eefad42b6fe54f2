//! Keeps a signal that is meant for the whole run from costing an agent a game.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::chunk::Chunk;

/// The most time between an engine's getting a signal and the run's noticing its own.
const SIGNAL_SPREAD: Duration = Duration::from_secs(1);
/// A longer gap between heartbeats means that the process was not running.
const LONGEST_BEAT: Duration = Duration::from_millis(300);

/// Chunks with a forfeit in an engine's game, which are not counted until the run has outlived them.
///
/// A job scheduler signals every process of a job, in any order, and an engine may then die in any way.
/// If the run is interrupted, what is held here is dropped, and so is still to play.
#[derive(Default)]
pub(super) struct HeldForfeits(VecDeque<(Instant, Chunk)>);

impl HeldForfeits {
    /// Holds a chunk, or gives it back if it may be counted at once.
    pub fn screen(&mut self, chunk: Chunk) -> Option<Chunk> {
        if !chunk.details.iter().any(|game| game.fault.is_some() && game.transcript.is_some()) {
            return Some(chunk);
        }
        self.0.push_back((Instant::now() + SIGNAL_SPREAD, chunk));
        None
    }

    /// The next chunk that has been held for long enough.
    pub fn release(&mut self) -> Option<Chunk> {
        self.0.pop_front_if(|(due, _)| *due <= Instant::now()).map(|(_, chunk)| chunk)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Shows when the whole process was suspended, as by Ctrl-Z, while the clocks ran on.
pub(super) struct Heartbeat(Mutex<Beats>);

struct Beats {
    latest: Instant,
    /// The end of the latest long gap.
    woke: Instant,
}

impl Heartbeat {
    pub fn new() -> Self {
        let now = Instant::now();
        Self(Mutex::new(Beats { latest: now, woke: now }))
    }

    /// To be called several times a second. Gives the time at which the process last woke.
    pub fn beat(&self) -> Instant {
        let mut beats = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if now - std::mem::replace(&mut beats.latest, now) > LONGEST_BEAT {
            beats.woke = now;
        }
        beats.woke
    }
}
