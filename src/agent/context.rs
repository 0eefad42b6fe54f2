use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::clock::Deadlines;
use super::thought::Thought;
use crate::board::Stream;

/// What an agent gets with each position: random numbers, its clock, and when to stop.
#[derive(Debug)]
pub struct Context<'a> {
    stream: &'a mut Stream,
    halt: Option<&'a AtomicBool>,
    deadlines: Option<Deadlines>,
    /// Left here by an agent that can tell how its search went.
    pub(crate) thought: Option<Thought>,
}

impl<'a> Context<'a> {
    /// A context with no clock, for calling an agent outside a tournament.
    pub fn new(stream: &'a mut Stream) -> Self {
        Self { stream, halt: None, deadlines: None, thought: None }
    }

    #[inline]
    pub(crate) fn limited(
        stream: &'a mut Stream,
        halt: &'a AtomicBool,
        deadlines: Option<Deadlines>,
    ) -> Self {
        Self { stream, halt: Some(halt), deadlines, thought: None }
    }

    /// The game's random numbers.
    #[inline]
    pub fn rng(&mut self) -> &mut Stream {
        self.stream
    }

    /// How much longer this move may take, or `None` if there is no clock.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadlines.map(|deadlines| deadlines.limit.saturating_duration_since(Instant::now()))
    }

    /// Whether to answer now with the best move so far: the move has had its share of the clock,
    /// or the run is being stopped. A search should ask about once a millisecond.
    #[inline]
    pub fn should_stop(&self) -> bool {
        self.is_halted() || self.deadlines.is_some_and(|deadlines| Instant::now() >= deadlines.share)
    }

    /// What was left of the game's time when this move began.
    pub(crate) fn game_time_left(&self) -> Option<Duration> {
        self.deadlines?.game_left
    }

    #[inline]
    pub(crate) fn is_halted(&self) -> bool {
        self.halt.is_some_and(|halt| halt.load(Ordering::Relaxed))
    }
}
