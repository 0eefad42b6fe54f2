//! Everything that is known of one pairing's games, in a size that does not grow with them.
//!
//! Tallies of any parts of a run merge to the tally of the whole. `folder::checkpoint` stores them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

use super::samples::SampleGames;
use crate::arena::referee::Timing;
use crate::arena::stats::Distinct;
use crate::game::{Cell, MAX_CELLS, Outcome, Reason, Side, fingerprint, mix};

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

    /// Seat 0's results, from the side of `seat`.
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

/// Fewer distinct games than this may mean that two agents only repeat themselves.
pub(crate) const FEW_DISTINCT: usize = 30;

/// What a tally needs to know of a game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GameSummary {
    pub outcome: Outcome,
    pub plies: u16,
    pub opening_plies: u16,
    pub fingerprint: u64,
}

impl GameSummary {
    #[inline]
    pub fn new(outcome: Outcome, opening_plies: usize, moves: &[Cell]) -> Self {
        Self {
            outcome,
            plies: moves.len() as u16,
            opening_plies: opening_plies as u16,
            fingerprint: fingerprint(moves),
        }
    }
}

/// Results are from seat 0's side, and arrays of two are by seat.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// By the seat that played black.
    pub by_colour: [Wdl; 2],
    /// Imported games whose colours are unknown.
    pub colourless: Wdl,
    /// By [`Reason`], in the order of [`Reason::ALL`].
    pub by_reason: [Wdl; Reason::ALL.len()],
    /// The pentanomial counts: pairs, by the half points that they scored.
    pub pairs: [u64; 5],
    /// Imported games that are in no pair.
    pub unpaired: Wdl,
    /// Those of `pairs` that are also in `clusters`.
    pub clustered_pairs: [u64; 5],
    /// With a book: the pairs and the half points of each opening.
    pub clusters: BTreeMap<u64, [u64; 2]>,
    /// Games, by their length in plies.
    pub lengths: Vec<u64>,
    pub distinct: Distinct,
    /// The pairs' fingerprints, kept only while there are few distinct games.
    pub distinct_pairs: BTreeSet<u64>,
    pub moves: [u64; 2],
    /// The illegal answers that were sent back under `retries`. Imported games do not tell.
    pub sent_back: Option<[u64; 2]>,
    pub timings: [Timing; 2],
    pub first_faults: [Option<String>; 2],
    pub samples: SampleGames,
}

impl Tally {
    /// Counts one opening played with both colours, seat 0 black first.
    #[inline]
    pub fn add_pair(&mut self, games: &[GameSummary; 2], cluster: Option<u64>) {
        let mut half_points = 0;
        for (black_seat, game) in games.iter().enumerate() {
            half_points += self.add_result(black_seat, game.outcome.winner(), game.outcome.reason());
            self.add_length(game.plies.into());
            self.distinct.insert(game.fingerprint);
            let plies = u64::from(game.plies);
            let opening = u64::from(game.opening_plies);
            self.moves[black_seat] += plies.div_ceil(2) - opening.div_ceil(2);
            self.moves[1 - black_seat] += plies / 2 - opening / 2;
        }
        self.join(half_points, games.map(|game| game.fingerprint), cluster);
    }

    /// Counts a game's result, and returns the half points that it gave seat 0.
    #[inline]
    pub fn add_result(&mut self, black_seat: usize, winner: Option<Side>, reason: Reason) -> usize {
        let half_points = winner.map_or(1, |side| 2 * usize::from(side.index() == black_seat));
        self.by_colour[black_seat] += Wdl::single(half_points);
        self.by_reason[reason as usize] += Wdl::single(half_points);
        half_points
    }

    #[inline]
    pub fn add_length(&mut self, plies: usize) {
        if self.lengths.len() <= plies {
            self.lengths.resize(plies + 1, 0);
        }
        self.lengths[plies] += 1;
    }

    /// Marks two games already counted as a pair.
    #[inline]
    pub fn join(&mut self, half_points: usize, fingerprints: [u64; 2], cluster: Option<u64>) {
        self.pairs[half_points] += 1;
        if let Some(cluster) = cluster {
            self.clustered_pairs[half_points] += 1;
            self.add_to_cluster(cluster, [1, half_points as u64]);
        }
        if self.distinct.is_under(FEW_DISTINCT) {
            self.distinct_pairs.insert(mix(fingerprints[0], fingerprints[1]));
        }
    }

    fn add_to_cluster(&mut self, cluster: u64, [pairs, half_points]: [u64; 2]) {
        let sums = self.clusters.entry(cluster).or_default();
        *sums = [sums[0] + pairs, sums[1] + half_points];
    }

    /// Adds the games of `other`, which come after this tally's own.
    pub fn merge(&mut self, other: &Self) {
        fn add<T: AddAssign + Copy>(own: &mut [T], other: &[T]) {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own += other);
        }
        self.sent_back = match (self.sent_back, other.sent_back) {
            _ if self.wdl().games() == 0 => other.sent_back,
            (Some(own), Some(other)) => Some([0, 1].map(|seat| own[seat].saturating_add(other[seat]))),
            (own, _) => own.filter(|_| other.wdl().games() == 0),
        };
        add(&mut self.by_colour, &other.by_colour);
        self.colourless += other.colourless;
        add(&mut self.by_reason, &other.by_reason);
        add(&mut self.pairs, &other.pairs);
        self.unpaired += other.unpaired;
        add(&mut self.clustered_pairs, &other.clustered_pairs);
        other.clusters.iter().for_each(|(&cluster, &sums)| self.add_to_cluster(cluster, sums));
        self.lengths.resize(self.lengths.len().max(other.lengths.len()), 0);
        add(&mut self.lengths, &other.lengths);
        self.distinct.merge(&other.distinct);
        self.distinct_pairs.extend(&other.distinct_pairs);
        add(&mut self.moves, &other.moves);
        for seat in 0..2 {
            self.timings[seat].merge(other.timings[seat]);
            self.first_faults[seat] =
                self.first_faults[seat].take().or_else(|| other.first_faults[seat].clone());
        }
        self.samples.merge(&other.samples);
    }

    /// Whether a stored tally is consistent with this many pairs.
    pub fn is_sound(&self, pairs: u64) -> bool {
        fn sum(counts: impl IntoIterator<Item = u64>) -> Option<u64> {
            counts.into_iter().try_fold(0, u64::checked_add)
        }
        let games = |wdls: &[Wdl]| sum(wdls.iter().flat_map(|r| [r.wins, r.draws, r.losses]));
        let totals = [games(&self.by_colour), games(&self.by_reason), sum(self.lengths.iter().copied())];
        let clustered = (0..5).all(|i| self.clustered_pairs[i] <= self.pairs[i])
            && sum(self.clusters.values().map(|sums| sums[0])) == sum(self.clustered_pairs)
            && self
                .clusters
                .values()
                .all(|&[pairs, half_points]| pairs > 0 && half_points.div_ceil(4) <= pairs);
        let mut moves = self.moves.into_iter().chain(self.timings.map(|timing| timing.moves));
        sum(self.pairs) == Some(pairs)
            && totals == [Some(2 * pairs); 3]
            && clustered
            && games(&[self.colourless, self.unpaired]) == Some(0)
            && self.lengths.len() <= MAX_CELLS + 1
            && moves.all(|moves| moves <= 2 * pairs * MAX_CELLS as u64)
    }

    pub fn wdl(&self) -> Wdl {
        self.by_colour[0] + self.by_colour[1] + self.colourless
    }

    /// Whether some opening of a book was played by more than one pair.
    pub fn repeats_openings(&self) -> bool {
        self.clustered_pairs.iter().sum::<u64>() > self.clusters.len() as u64
    }

    /// The pairs in which each side won one game. The other even pairs are two draws.
    pub fn split_pairs(&self) -> u64 {
        let paired_draws = self.wdl().draws.saturating_sub(self.unpaired.draws);
        self.pairs[2].saturating_sub(paired_draws.saturating_sub(self.pairs[1] + self.pairs[3]) / 2)
    }

    pub fn unclustered_pairs(&self) -> [u64; 5] {
        std::array::from_fn(|i| self.pairs[i] - self.clustered_pairs[i])
    }

    /// Whether there are few distinct games, and most of those played were repeats.
    pub fn is_mostly_repeats(&self) -> bool {
        self.distinct.is_under(FEW_DISTINCT)
            && self.distinct_games().is_some_and(|n| 2 * n < self.wdl().games())
    }

    /// The pairs by the half points that they gave `seat`.
    pub fn pairs_for(&self, seat: usize) -> [u64; 5] {
        std::array::from_fn(|i| self.pairs[if seat == 0 { i } else { 4 - i }])
    }

    /// The games in which `seat` was black, from its side, or `None` if colours are unknown.
    pub fn as_black(&self, seat: usize) -> Option<Wdl> {
        (self.colourless.games() == 0).then(|| self.by_colour[seat].for_seat(seat))
    }

    /// How many games `seat` lost for this reason.
    pub fn losses(&self, seat: usize, reason: Reason) -> u64 {
        self.by_reason[reason as usize].for_seat(seat).losses
    }

    /// All the answers of `seat`, and those of them that were refused as illegal, if that is known.
    pub fn answers(&self, seat: usize) -> Option<[u64; 2]> {
        let refused = self.sent_back?[seat].saturating_add(self.losses(seat, Reason::Illegal));
        Some([self.moves[seat].saturating_add(refused), refused])
    }

    /// How many games `seat` lost by a fault.
    pub fn forfeits(&self, seat: usize) -> u64 {
        Reason::ALL
            .into_iter()
            .filter(|reason| reason.is_fault())
            .map(|reason| self.losses(seat, reason))
            .sum()
    }

    /// The plies of all the games, or `None` if some lengths are unknown.
    pub fn plies(&self) -> Option<u64> {
        let known = self.lengths.iter().sum::<u64>() == self.wdl().games();
        known.then(|| self.lengths.iter().zip(0..).map(|(games, plies)| games * plies).sum())
    }

    /// The number of different move sequences, or `None` if the moves are unknown.
    pub fn distinct_games(&self) -> Option<u64> {
        Some(self.distinct.count().min(self.wdl().games())).filter(|&count| count > 0)
    }
}
