//! The order of an experiment's games: by pair number, then board, then pairing. A run cut short
//! is therefore still balanced, and a longer run only appends.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// Where a game stands in the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScheduledGame {
    /// Its pair within its pairing, from 0.
    pub pair: u64,
    /// An index into the experiment's pairings.
    pub pairing: usize,
    /// 0 for a pair's first game and 1 for its second: the seat that plays black.
    pub leg: usize,
    pairings: usize,
}

impl ScheduledGame {
    /// The game at `index`, from 0, in a schedule of `pairings` pairings.
    pub fn at(index: u64, pairings: usize) -> Self {
        let round = index / 2 / pairings as u64;
        let pairing = index / 2 % pairings as u64;
        Self { pair: round, pairing: pairing as usize, leg: (index % 2) as usize, pairings }
    }

    /// The game with this number, from 1, of one of so many `pairings`.
    pub fn of_game(game: u64, pairing: usize, pairings: usize) -> Self {
        let index = game.saturating_sub(1);
        Self { pair: index / 2, pairing, leg: (index % 2) as usize, pairings }
    }

    /// The game after this one.
    #[inline]
    pub fn next(self) -> Self {
        if self.leg == 0 {
            Self { leg: 1, ..self }
        } else if self.pairing + 1 < self.pairings {
            Self { leg: 0, pairing: self.pairing + 1, ..self }
        } else {
            Self { leg: 0, pairing: 0, pair: self.pair + 1, ..self }
        }
    }

    /// The `game` column: from 1 within the pairing.
    #[inline]
    pub fn game(self) -> u64 {
        2 * self.pair + self.leg as u64 + 1
    }
}

/// Part `index`, from 1, of a schedule cut into `count` stretches. Pairings take turns all along
/// the schedule, so each stretch has an equal share of each of them, to within one pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub fn part_of(self, pairs: u64) -> Range<u64> {
        let boundary = |index: u32| (u128::from(pairs) * u128::from(index) / u128::from(self.count)) as u64;
        boundary(self.index - 1)..boundary(self.index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard =
            numbers.map(|(index, count)| Self { index, count }).filter(|s| (1..=s.count).contains(&s.index));
        shard.ok_or_else(|| format!("{text:?} is not a shard: write I/N with I from 1 to N, as in 2/8"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn stepping_agrees_with_indexing() {
        for index in 0..100 {
            assert_eq!(ScheduledGame::at(index, 3).next(), ScheduledGame::at(index + 1, 3));
        }
        let slot = ScheduledGame::at(9, 3);
        assert_eq!((slot.pair, slot.pairing, slot.leg, slot.game()), (1, 1, 1, 4));
    }
}
