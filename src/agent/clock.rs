//! Time controls, and the deadlines that they give one move.

use std::fmt;
use std::time::{Duration, Instant};

use crate::units::Time;

pub(crate) const DEFAULT_MARGIN: Duration = Duration::from_millis(200);
/// A move's share of the game's time is what is left, divided by this.
const MOVES_TO_GO: u32 = 16;

/// An agent's time control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Clock {
    pub move_time: Option<Duration>,
    pub game_time: Option<Duration>,
    /// Added to the game's time after each move.
    pub increment: Duration,
    /// How far past its limit a move may run before it forfeits.
    pub margin: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self { move_time: None, game_time: None, increment: Duration::ZERO, margin: DEFAULT_MARGIN }
    }
}

impl Clock {
    #[inline]
    pub fn is_set(&self) -> bool {
        self.move_time.is_some() || self.game_time.is_some()
    }
}

/// Nothing without a clock, and otherwise its parts, each after a comma.
impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let increment = Some(self.increment).filter(|increment| !increment.is_zero());
        let parts = [(self.move_time, "a move"), (self.game_time, "a game"), (increment, "increment")];
        parts
            .into_iter()
            .try_for_each(|(time, what)| time.map_or(Ok(()), |time| write!(f, ", {} {what}", Time(time))))
    }
}

/// The clock for one move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadlines {
    /// When the move has had its fair share of the time.
    pub share: Instant,
    /// When its time is up.
    pub limit: Instant,
    pub game_left: Option<Duration>,
}

impl Deadlines {
    /// `None` if there is no limit of either kind.
    pub fn new(
        now: Instant,
        move_time: Option<Duration>,
        game_left: Option<Duration>,
        increment: Duration,
    ) -> Option<Self> {
        let limit = [move_time, game_left].into_iter().flatten().min()?;
        let share = game_left.map_or(limit, |left| (left / MOVES_TO_GO + increment).min(limit));
        // A tenth is kept back for noticing the time and answering.
        Some(Self { share: now + share.mul_f64(0.9), limit: now + limit, game_left })
    }
}
