//! Time in a game: each side's running clock, and how long its moves took.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::agents::{Clock, Deadlines};

/// A sample of a fast agent that takes this long was probably descheduled.
const LONG_SAMPLE: Duration = Duration::from_micros(10);

/// One side's clock during a game.
#[derive(Clone)]
pub(super) struct Timer {
    clock: Clock,
    /// The game's time with the increments so far, and how much has been used. The margin is for
    /// the whole game too, so `used` may be the greater.
    granted: Option<Duration>,
    used: Duration,
    /// How far the moves so far have passed the limit for a move. The margin covers a stall, and not a habit.
    overrun: Duration,
}

impl Timer {
    #[inline]
    pub fn new(clock: Clock) -> Self {
        Self { clock, granted: clock.game_time, used: Duration::ZERO, overrun: Duration::ZERO }
    }

    fn left(&self) -> Option<Duration> {
        self.granted.map(|granted| granted.saturating_sub(self.used))
    }

    pub fn deadlines(&self, now: Instant) -> Option<Deadlines> {
        let deadlines = Deadlines::new(now, self.clock.move_time, self.left(), self.clock.increment)?;
        let for_a_move =
            self.clock.move_time.map(|time| (time + self.clock.margin).saturating_sub(self.overrun));
        let for_the_game = self.granted.map(|time| (time + self.clock.margin).saturating_sub(self.used));
        let forfeit = now + for_a_move.into_iter().chain(for_the_game).min()?;
        Some(Deadlines { margin: forfeit.saturating_duration_since(deadlines.limit), ..deadlines })
    }

    /// Takes a move's time off the clock. It says how late the move was, or why it forfeits.
    pub fn charge(&mut self, spent: Duration) -> Result<Duration, String> {
        self.used = self.used.saturating_add(spent);
        let mut late = Duration::ZERO;
        for (what, took, limit) in
            [("a move", spent, self.clock.move_time), ("the moves of a game", self.used, self.granted)]
        {
            let Some(limit) = limit else { continue };
            if took > limit + self.clock.margin {
                return Err(format!(
                    "took {} ms for {what} that had {} ms",
                    took.as_millis(),
                    limit.as_millis()
                ));
            }
            late = late.max(took.saturating_sub(limit));
        }
        if let Some(limit) = self.clock.move_time {
            self.overrun += spent.saturating_sub(limit);
            if self.overrun > self.clock.margin {
                let overrun = self.overrun.as_millis();
                let limit = limit.as_millis();
                return Err(format!(
                    "ran {overrun} ms over in all, in a game whose moves had {limit} ms each"
                ));
            }
        }
        self.granted = self.granted.map(|granted| granted + self.clock.increment);
        Ok(late)
    }
}

/// The time taken by those moves that were timed. A sample is one move, or one game of a playout kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Timing {
    pub moves: u64,
    pub nanos: u64,
    pub slowest_nanos: u64,
    /// The long samples: how many, and their part of `moves` and `nanos`.
    long: [u64; 3],
    /// The moves that passed their limit but not the margin, and the most that one did.
    pub late_moves: u64,
    pub most_late_nanos: u64,
}

impl Timing {
    /// Counts a sample of `moves` moves.
    #[inline]
    pub fn add(&mut self, moves: u64, spent: Duration) {
        let nanos = spent.as_nanos() as u64;
        if let Some(each) = nanos.checked_div(moves) {
            let long = if spent >= LONG_SAMPLE { [1, moves, nanos] } else { [0; 3] };
            self.merge(Self { moves, nanos, slowest_nanos: each, long, ..Self::default() });
        }
    }

    #[inline]
    pub(super) fn add_lateness(&mut self, late: Duration) {
        self.late_moves += u64::from(!late.is_zero());
        self.most_late_nanos = self.most_late_nanos.max(late.as_nanos() as u64);
    }

    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.moves += other.moves;
        self.nanos = self.nanos.saturating_add(other.nanos);
        self.slowest_nanos = self.slowest_nanos.max(other.slowest_nanos);
        self.long = std::array::from_fn(|i| self.long[i].saturating_add(other.long[i]));
        self.late_moves = self.late_moves.saturating_add(other.late_moves);
        self.most_late_nanos = self.most_late_nanos.max(other.most_late_nanos);
    }

    /// The mean time of a move. One descheduled sample outweighs thousands of fast ones, so long
    /// samples are left out if they are too rare to be the agent's own doing.
    pub fn mean_nanos(&self) -> f64 {
        let [samples, moves, nanos] = self.long;
        let are_stalls = self.moves >= 50 && samples <= 2 + self.moves / 500 && moves < self.moves / 2;
        let (moves, nanos) = if are_stalls { (moves, nanos) } else { (0, 0) };
        self.nanos.saturating_sub(nanos) as f64 / (self.moves - moves) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn a_move_has_the_lesser_of_its_own_time_and_the_games() {
        let clock =
            Clock { move_time: Some(ms(600)), game_time: Some(ms(1000)), increment: ms(50), margin: ms(10) };
        assert_eq!(
            Timer::new(clock).charge(ms(611)),
            Err("took 611 ms for a move that had 600 ms".to_owned())
        );
        let mut timer = Timer::new(clock);
        assert_eq!((timer.charge(ms(610)), timer.left()), (Ok(ms(10)), Some(ms(440))));
        assert_eq!((timer.charge(ms(445)), timer.left()), (Ok(ms(5)), Some(ms(45))));
        assert_eq!(timer.charge(ms(45)), Ok(ms(0)));
        assert_eq!(Timer::new(Clock::default()).charge(Duration::MAX), Ok(ms(0)));
    }

    #[test]
    fn a_games_overruns_add_up_against_the_margin() {
        let mut timer = Timer::new(Clock { move_time: Some(ms(10)), margin: ms(200), ..Clock::default() });
        assert_eq!([160, 1, 60].map(|spent| timer.charge(ms(spent))), [Ok(ms(150)), Ok(ms(0)), Ok(ms(50))]);
        assert_eq!(timer.deadlines(Instant::now()).unwrap().margin, ms(0));
        assert!(timer.charge(ms(11)).unwrap_err().starts_with("ran 201 ms over in all"));
    }

    #[test]
    fn a_games_clock_grants_its_margin_once() {
        let mut timer = Timer::new(Clock { game_time: Some(ms(100)), margin: ms(200), ..Clock::default() });
        assert_eq!([150, 150].map(|spent| timer.charge(ms(spent))), [Ok(ms(50)), Ok(ms(200))]);
        assert_eq!(
            timer.charge(ms(1)),
            Err("took 301 ms for the moves of a game that had 100 ms".to_owned())
        );
    }

    #[test]
    fn a_rare_stall_is_not_the_mean_but_a_habit_of_long_moves_is() {
        for (long_moves, expected) in [(1, 300.0), (100, 300_270.0)] {
            let mut timing = Timing::default();
            (0..1000)
                .for_each(|i| timing.add(1, if i < long_moves { ms(3) } else { Duration::from_nanos(300) }));
            assert_eq!((timing.mean_nanos(), timing.slowest_nanos), (expected, 3_000_000));
        }
    }
}
