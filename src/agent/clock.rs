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
