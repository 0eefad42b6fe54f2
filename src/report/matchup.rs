//! One agent's results against another, with an interval that allows for pairs and repeats.

use crate::stats::{Estimate, Meeting, Noise, Unit};
use crate::tournament::{Contest, Record, Tally};

/// A contest from the side of one of its seats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matchup<'a> {
    pub contest: &'a Contest,
    pub seat: usize,
    pub estimate: Estimate,
}

impl<'a> Matchup<'a> {
    /// From seat 0's side.
    pub fn new(contest: &'a Contest) -> Self {
        let (tally, record) = (&contest.tally, contest.tally.record());
        let estimate = match contest.stated {
            Some(interval) => Estimate::stated(record.score(), interval, record.games() as f64),
            None if contest.is_repetitive() => {
                Estimate::wilson(record.score(), contest.distinct_pairs() as f64)
            }
            None => Estimate::from_units(&units(tally), tally.repeats_openings()),
        };
        Self { contest, seat: 0, estimate }
    }

    pub fn reversed(self) -> Self {
        Self { seat: 1 - self.seat, estimate: self.estimate.reversed(), ..self }
    }

    pub fn agent(&self) -> &'a str {
        &self.contest.agents[self.seat]
    }

    pub fn opponent(&self) -> &'a str {
        &self.contest.agents[1 - self.seat]
    }

    pub fn tally(&self) -> &'a Tally {
        &self.contest.tally
    }

    pub fn record(&self) -> Record {
        self.tally().record().for_seat(self.seat)
    }

    /// What the ratings need of a matchup from seat 0's side, given the seats' numbers.
    pub fn meeting(&self, agents: [usize; 2]) -> Meeting {
        let (tally, record) = (self.tally(), self.record());
        let games = record.games() as f64;
        let clustered = tally.clusters.values().map(|[pairs, _]| 2 * pairs).sum::<u64>() == record.games();
        let noise = if tally.pairs == [0; 5] && self.contest.stated.is_none() {
            Noise::Coins
        } else if clustered && tally.repeats_openings() && !self.estimate.is_wilson {
            let surplus = |&[pairs, half_points]: &[u64; 2]| {
                half_points as f64 / 2.0 - 2.0 * pairs as f64 * record.score()
            };
            Noise::Clusters(tally.clusters.iter().map(|(&opening, sums)| (opening, surplus(sums))).collect())
        } else {
            Noise::Variance((games * self.estimate.error()).powi(2))
        };
        Meeting { agents, games, points: record.points(), units: self.estimate.units, noise }
    }
}

/// The games as independent units: openings if any was dealt twice, else pairs, and singly
/// whatever imported games are in no pair.
fn units(tally: &Tally) -> Vec<Unit> {
    let pair =
        |(half_points, &count): (usize, &u64)| Unit { count, games: 2.0, points: half_points as f64 / 2.0 };
    let cluster =
        |&[pairs, half]: &[u64; 2]| Unit { count: 1, games: 2.0 * pairs as f64, points: half as f64 / 2.0 };
    let Record { wins, draws, losses } = tally.unpaired;
    let singles =
        [(wins, 1.0), (draws, 0.5), (losses, 0.0)].map(|(count, points)| Unit { count, games: 1.0, points });
    let mut units = singles.to_vec();
    if tally.repeats_openings() {
        units.extend(tally.clusters.values().map(cluster));
        units.extend(tally.unclustered_pairs().iter().enumerate().map(pair));
    } else {
        units.extend(tally.pairs.iter().enumerate().map(pair));
    }
    units
}
