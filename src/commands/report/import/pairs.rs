//! Finds the pairs among one matchup's imported games, and any book behind them. The order of the games makes no
//! difference, and in schedule order none has to wait for long.

use std::collections::{BTreeSet, HashMap};

use crate::arena::openings::MAX_CLUSTERS;
use crate::arena::standings::{Matchup, Tally, Wdl};

/// Openings are not followed beyond this many, so that memory does not grow with a long run's games.
const MOST_OPENINGS: usize = 100_000;
/// How many of a game's first moves are compared when its opening is unknown.
pub(super) const START_PLIES: usize = 3;

/// A game, as far as pairing goes. The order of the fields puts the candidates for a partner side by side.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Leg {
    /// From 1, or 0 if it has none.
    pub number: u64,
    /// The fingerprint of its opening, or if that is unknown of its start. It is 0 for the empty board, or with no moves.
    pub opening: u64,
    pub black_seat: u8,
    pub fingerprint: u64,
    pub half_points: u8,
    /// The fingerprint of its first [`START_PLIES`] moves.
    pub start: u64,
    /// Tells apart games that are otherwise the same.
    pub serial: u32,
}

#[derive(Default)]
pub(super) struct Pairer {
    waiting: BTreeSet<Leg>,
    openings: OpeningUse,
    /// Of pairs that are said to have no opening. A file may only have lost it, if the two games of every pair start alike.
    starts: OpeningUse,
    has_free_starts: bool,
}

impl Pairer {
    /// Games 1 and 2 are a pair, and so on, if they share an opening and change colours.
    pub fn add(&mut self, game: Leg, tally: &mut Tally) {
        if game.number == 0 && game.opening == 0 {
            tally.unpaired += Wdl::single(game.half_points.into());
            return;
        }
        let partner = game.number.checked_sub(1).and_then(|index| {
            let key = (1 + (index ^ 1), game.opening, 1 - game.black_seat);
            let least = Leg { number: key.0, opening: key.1, black_seat: key.2, ..Leg::default() };
            self.waiting
                .range(least..)
                .next()
                .copied()
                .filter(|leg| (leg.number, leg.opening, leg.black_seat) == key)
        });
        match partner {
            Some(partner) => {
                self.waiting.remove(&partner);
                self.join([partner, game], Some((game.number - 1) / 2), tally);
            }
            None => drop(self.waiting.insert(game)),
        }
    }

    fn join(&mut self, mut games: [Leg; 2], pair: Option<u64>, tally: &mut Tally) {
        if games[0].black_seat > games[1].black_seat {
            games.reverse();
        }
        let half_points = usize::from(games[0].half_points + games[1].half_points);
        tally.join(half_points, games.map(|game| game.fingerprint), None);
        if games[0].opening != 0 {
            self.openings.add(games[0].opening, pair, half_points);
        } else if games[0].start == games[1].start {
            self.starts.add(games[0].start, pair, half_points);
        } else {
            self.has_free_starts = true;
        }
    }

    /// Pairs what is left by its openings alone. If it `is_pooled`, another input may have the same openings.
    pub fn finish(mut self, matchup: &mut Matchup, is_pooled: bool) {
        let mut left = Vec::from_iter(std::mem::take(&mut self.waiting));
        left.sort_unstable_by_key(|game| (game.opening, game.fingerprint, game.black_seat, game.half_points));
        let alike = left.chunk_by(|a, b| a.opening != 0 && a.opening == b.opening);
        for games in alike.flat_map(|games| games.chunks(2)) {
            match *games {
                [first, second] => self.join([first, second], None, &mut matchup.tally),
                _ => matchup.tally.unpaired += Wdl::single(games[0].half_points.into()),
            }
        }
        if self.openings.is_reused_book() || is_pooled {
            self.openings.cluster(matchup);
        }
        if !self.has_free_starts && self.starts.openings.len() > 1 && self.starts.is_reused_book() {
            self.starts.cluster(matchup);
        }
    }
}

/// How the pairs that have an opening are spread over the openings.
#[derive(Default)]
struct OpeningUse {
    /// By fingerprint, and empty once there are too many.
    openings: HashMap<u64, OpeningTally>,
    are_too_many: bool,
    /// The pairs, by their half points.
    pairs: [u64; 5],
    /// The greatest common divisor of the gaps between pairs with one opening.
    period: u64,
    has_unnumbered: bool,
}

struct OpeningTally {
    /// The number of one of its pairs.
    pair: u64,
    pairs: u64,
    half_points: u64,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl OpeningUse {
    fn add(&mut self, opening: u64, pair: Option<u64>, half_points: usize) {
        if self.are_too_many {
            return;
        }
        self.has_unnumbered |= pair.is_none();
        let pair = pair.unwrap_or(0);
        let used = self.openings.entry(opening).or_insert(OpeningTally { pair, pairs: 0, half_points: 0 });
        used.pairs += 1;
        used.half_points += half_points as u64;
        self.pairs[half_points] += 1;
        self.period = gcd(pair.abs_diff(used.pair), self.period);
        if self.openings.len() > MOST_OPENINGS {
            *self = Self { are_too_many: true, ..Self::default() };
        }
    }

    /// Whether the openings came round in one order, as a run deals its book.
    fn is_periodic(&self) -> bool {
        !self.has_unnumbered && self.openings.len() as u64 <= self.period
    }

    /// Whether openings came round in turn, or over a tenth of the pairs repeat one. A generator's few repeats are chance.
    fn is_reused_book(&self) -> bool {
        let openings = self.openings.len() as u64;
        let pairs = self.pairs.iter().sum::<u64>();
        openings < pairs && (self.is_periodic() || 10 * openings < 9 * pairs)
    }

    /// Gives a matchup the clusters that a run with its book would have.
    fn cluster(&self, matchup: &mut Matchup) {
        let openings = self.openings.len() as u64;
        for (&opening, used) in &self.openings {
            let cluster = match openings {
                ..=MAX_CLUSTERS => opening,
                _ if self.is_periodic() => used.pair % self.period % MAX_CLUSTERS,
                _ => opening % MAX_CLUSTERS,
            };
            let sums = matchup.tally.clusters.entry(cluster).or_default();
            *sums = [sums[0] + used.pairs, sums[1] + used.half_points];
        }
        matchup.tally.clustered_pairs.iter_mut().zip(self.pairs).for_each(|(sum, pairs)| *sum += pairs);
        matchup.repeats_are_sound |= self.is_reused_book();
    }
}
