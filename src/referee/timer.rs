//! Time in a game: each side's running clock, and how long its moves took.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::agent::{Clock, Deadlines};

/// One side's clock during a game.
pub(crate) struct Timer {
    clock: Clock,
    left: Option<Duration>,
}

impl Timer {
    #[inline]
    pub fn new(clock: Clock) -> Self {
        Self { clock, left: clock.game_time }
    }

    /// The most that the next move may take, before the margin.
    #[inline]
    pub fn limit(&self) -> Option<Duration> {
        [self.clock.move_time, self.left].into_iter().flatten().min()
    }

    pub fn deadlines(&self, now: Instant) -> Option<Deadlines> {
        Deadlines::new(now, self.clock.move_time, self.left, self.clock.increment)
    }

    /// Takes a move's time off the clock, or says by how much it was too slow.
    pub fn charge(&mut self, spent: Duration) -> Result<(), String> {
        if let Some(limit) = self.limit().filter(|&limit| spent > limit + self.clock.margin) {
            return Err(format!(
                "took {} ms for a move that had {} ms",
                spent.as_millis(),
                limit.as_millis()
            ));
        }
        self.left = self.left.map(|left| left.saturating_sub(spent) + self.clock.increment);
        Ok(())
    }
}

/// The time taken by those moves that were timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Timing {
    pub moves: u64,
    pub nanos: u64,
    pub slowest_nanos: u64,
}

impl Timing {
    /// Counts moves that together took `spent`.
    #[inline]
    pub fn add(&mut self, moves: u64, spent: Duration) {
        let nanos = spent.as_nanos() as u64;
        if let Some(each) = nanos.checked_div(moves) {
            self.merge(Self { moves, nanos, slowest_nanos: each });
        }
    }

    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.moves += other.moves;
        self.nanos = self.nanos.saturating_add(other.nanos);
        self.slowest_nanos = self.slowest_nanos.max(other.slowest_nanos);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_has_the_lesser_of_its_own_time_and_the_games() {
        let ms = Duration::from_millis;
        let clock =
            Clock { move_time: Some(ms(600)), game_time: Some(ms(1000)), increment: ms(50), margin: ms(10) };
        let mut timer = Timer::new(clock);
        assert_eq!(timer.limit(), Some(ms(600)));
        assert!(timer.charge(ms(611)).is_err());
        assert!(timer.charge(ms(610)).is_ok());
        assert_eq!(timer.limit(), Some(ms(440)));
        assert!(timer.charge(ms(445)).is_ok());
        assert_eq!(timer.limit(), Some(ms(50)));
        assert!(Timer::new(Clock::default()).charge(Duration::MAX).is_ok());
    }
}
