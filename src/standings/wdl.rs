//! Wins, draws and losses.

use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// Wins, draws and losses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wdl {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Wdl {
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

    /// A wdl of seat 0, from the side of `seat`.
    pub fn for_seat(self, seat: usize) -> Self {
        if seat == 0 { self } else { self.reversed() }
    }
}

impl Add for Wdl {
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

impl AddAssign for Wdl {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Wdl {
    fn sum<I: Iterator<Item = Self>>(wdls: I) -> Self {
        wdls.fold(Self::default(), Add::add)
    }
}

/// Stores a [`Wdl`] for each reason under its name, so that a release may add a reason.
pub(super) mod by_reason {

    use std::collections::BTreeMap;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Wdl;
    use crate::board::Reason;

    type WdlByReason = [Wdl; Reason::ALL.len()];

    pub fn serialize<S: Serializer>(wdls: &WdlByReason, serializer: S) -> Result<S::Ok, S::Error> {
        let named = Reason::ALL.map(Reason::name).into_iter().zip(wdls);
        serializer.collect_map(named.filter(|(_, wdl)| wdl.games() > 0))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<WdlByReason, D::Error> {
        let mut wdls = WdlByReason::default();
        for (name, wdl) in BTreeMap::<String, Wdl>::deserialize(deserializer)? {
            wdls[Reason::named(&name).ok_or_else(|| D::Error::custom("unknown reason"))? as usize] = wdl;
        }
        Ok(wdls)
    }
}
