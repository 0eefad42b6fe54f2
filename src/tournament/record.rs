use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// Wins, draws and losses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Record {
    /// One game that scored this many half points.
    #[inline]
    pub fn single(half_points: usize) -> Self {
        Self {
            wins: (half_points == 2).into(),
            draws: (half_points == 1).into(),
            losses: (half_points == 0).into(),
        }
    }

    pub fn games(self) -> u64 {
        self.wins + self.draws + self.losses
    }

    pub fn points(self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }

    pub fn score(self) -> f64 {
        self.points() / self.games() as f64
    }

    /// The same games from the other side.
    pub fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }

    /// A record of seat 0, from the side of `seat`.
    pub fn for_seat(self, seat: usize) -> Self {
        if seat == 0 { self } else { self.reversed() }
    }
}

impl Add for Record {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            draws: self.draws + other.draws,
            losses: self.losses + other.losses,
        }
    }
}

impl AddAssign for Record {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Record {
    fn sum<I: Iterator<Item = Self>>(records: I) -> Self {
        records.fold(Self::default(), Add::add)
    }
}
