//! Two agents' games on one board, and the score that follows from them.

use super::sequential::TestResult;
use super::tally::{Tally, Wdl};
use crate::arena::stats::{Edge, Estimate, Interval, Noise, Unit};
use crate::game::Rules;
use crate::sorting::distinct;

/// What games have shown, whether they were played here or imported.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crosstable {
    pub matchups: Vec<Matchup>,
    pub test: Option<TestResult>,
    /// Whether games are missing, because a run was cut short or is one shard of several.
    pub partial: bool,
}

impl Crosstable {
    /// Every agent's name, once.
    pub fn names(&self) -> Vec<&str> {
        let names = self.matchups.iter().flat_map(|matchup| &matchup.agents).map(String::as_str);
        distinct(names)
    }
}

/// A [`Tally`], with whose games they were and where.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matchup {
    /// `None` for an imported table that does not say.
    pub board: Option<Rules>,
    /// The names in each seat. In a crosstable they are in sorted order.
    pub agents: [String; 2],
    /// Where the games started, in a few words.
    pub openings: Option<String>,
    /// Whether a sequential test chose when its games would stop.
    pub is_sequential: bool,
    /// Whether repeated games leave the interval sound: `random` repeats only by chance, and a
    /// book's repeats are allowed for by its clusters.
    pub repeats_are_sound: bool,
    /// Seat 0's interval in an imported win-rate table, whose counts do not show pairs or openings.
    pub stated: Option<Interval>,
    pub tally: Tally,
}

/// A method that takes an `agent`, which must be one of the two, answers from its side.
impl Matchup {
    pub fn seat(&self, agent: &str) -> usize {
        usize::from(self.agents[0] != agent)
    }

    pub fn opponent(&self, agent: &str) -> &str {
        &self.agents[1 - self.seat(agent)]
    }

    pub fn wdl(&self, agent: &str) -> Wdl {
        self.tally.wdl().for_seat(self.seat(agent))
    }

    /// The score, with an interval that allows for pairs and repeats.
    pub fn estimate(&self, agent: &str) -> Estimate {
        let tally = &self.tally;
        let wdl = self.tally.wdl();
        let estimate = match self.stated {
            Some(interval) => Estimate::stated(wdl.score(), interval, wdl.games() as f64),
            None if self.is_repetitive() => Estimate::wilson(wdl.score(), self.distinct_pairs() as f64),
            None => Estimate::from_units(&units(tally), tally.repeats_openings()),
        };
        let estimate =
            if self.is_sequential && self.stated.is_none() { estimate.after_stopping() } else { estimate };
        if self.seat(agent) == 0 { estimate } else { estimate.reversed() }
    }

    /// What the ratings need of it, given the number of the agent in each seat.
    pub(super) fn edge(&self, players: [usize; 2]) -> Edge {
        let tally = &self.tally;
        let wdl = self.tally.wdl();
        let estimate = self.estimate(&self.agents[0]);
        let games = wdl.games() as f64;
        let clustered = tally.clusters.values().map(|[pairs, _]| 2 * pairs).sum::<u64>() == wdl.games();
        let noise = if tally.pairs == [0; 5] && self.stated.is_none() {
            Noise::Binomial(1.0)
        } else if estimate.is_wilson {
            // The games' own spread says nothing, and Wilson's width is far more than a sweep would vary by.
            // A pair counts for between one game and two, and its repeats for none.
            Noise::Binomial((0.75 * games / estimate.units).max(1.0))
        } else if clustered && tally.repeats_openings() {
            let residual = |&[pairs, half_points]: &[u64; 2]| {
                half_points as f64 / 2.0 - 2.0 * pairs as f64 * wdl.score()
            };
            Noise::Clusters(tally.clusters.iter().map(|(&opening, sums)| (opening, residual(sums))).collect())
        } else {
            Noise::Variance((games * estimate.error()).powi(2))
        };
        Edge { units: estimate.units, noise, ..Edge::new(players, wdl.points(), games) }
    }

    /// Adds other games of the same agents on the same board.
    pub fn merge(&mut self, other: &Self) {
        self.tally.merge(&other.tally);
        self.is_sequential |= other.is_sequential;
        self.stated = None;
        self.repeats_are_sound &= other.repeats_are_sound;
        if self.openings != other.openings {
            self.openings = Some("mixed".to_owned());
        }
    }

    /// Whether the agents only played the same few games over and over.
    pub fn is_repetitive(&self) -> bool {
        !self.repeats_are_sound && self.tally.is_mostly_repeats()
    }

    /// What a repetitive matchup really amounts to. Imported games that form no pairs count singly.
    pub fn distinct_pairs(&self) -> u64 {
        match self.tally.distinct_pairs.len() {
            0 => self.tally.distinct.count(),
            pairs => pairs as u64,
        }
    }

    /// Whether two sets of the same agents' games have scores that chance cannot explain. It takes five times the
    /// largest standard error that they could have, since a merge may ask this many thousands of times.
    pub fn contradicts(&self, other: &Self) -> bool {
        if self.tally.wdl().games().min(other.tally.wdl().games()) == 0 {
            return false;
        }
        let [own, others] = [self, other].map(|matchup| matchup.estimate(&self.agents[0]));
        (own.score - others.score).abs() > 5.0 * (0.25 / own.units + 0.25 / others.units).sqrt()
    }
}

/// The games as independent units: openings if any was dealt twice, else pairs, and singly
/// whatever imported games are in no pair.
fn units(tally: &Tally) -> Vec<Unit> {
    let pair =
        |(half_points, &count): (usize, &u64)| Unit { count, games: 2.0, points: half_points as f64 / 2.0 };
    let cluster =
        |&[pairs, half]: &[u64; 2]| Unit { count: 1, games: 2.0 * pairs as f64, points: half as f64 / 2.0 };
    let Wdl { wins, draws, losses } = tally.unpaired;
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
