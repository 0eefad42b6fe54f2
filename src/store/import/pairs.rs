//! Finds the pairs among one matchup's imported games, and any book behind them. The order of the games makes no
//! difference, and in schedule order none has to wait for long.

use std::collections::{BTreeSet, HashMap};

use crate::board::Cell;
use crate::openings::MAX_CLUSTERS;
use crate::standings::{Matchup, Tally, Wdl};

/// Openings are not followed beyond this many, so that memory does not grow with a long run's games.
const MOST_OPENINGS: usize = 100_000;
/// How many of a game's first moves are compared when its opening is unknown.
pub(super) const START_PLIES: usize = 3;
const MOST_STARTS: usize = 4096;

/// A game, as far as pairing goes. The order of the fields puts the candidates for a partner side by side.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Leg {
    /// From 1, or 0 if it has none.
    pub number: u64,
    /// The fingerprint of its opening, or 0 if none is known.
    pub opening: u64,
    pub black_seat: u8,
    pub fingerprint: u64,
    pub half_points: u8,
    /// Its first moves, if it has no known opening.
    pub start: Option<[Cell; START_PLIES]>,
    /// Tells apart games that are otherwise the same.
    pub serial: u32,
}

#[derive(Default)]
pub(super) struct Pairer {
    waiting: BTreeSet<Leg>,
    openings: OpeningUse,
    starts: BTreeSet<[Cell; START_PLIES]>,
    /// The most of [`START_PLIES`] in which a pair's two games differ, and which the agents therefore chose.
    chosen_plies: usize,
}

impl Pairer {
    /// Games 1 and 2 are a pair, and so on, if they share an opening and change colours.
    pub fn add(&mut self, game: Leg, tally: &mut Tally) {
        if self.starts.len() <= MOST_STARTS {
            self.starts.extend(game.start);
        }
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
        games.sort_by_key(|game| game.black_seat);
        let half_points = usize::from(games[0].half_points + games[1].half_points);
        tally.join(half_points, games.map(|game| game.fingerprint), None);
        if games[0].opening != 0 {
            self.openings.add(games[0].opening, pair, half_points);
        } else if let [Some(first), Some(second)] = games.map(|game| game.start) {
            let shared = first.iter().zip(second).take_while(|&(own, other)| *own == other).count();
            self.chosen_plies = self.chosen_plies.max(START_PLIES - shared);
        }
    }

    /// Pairs what is left by its openings alone. If the games state no openings but seem to have had a few,
    /// returns how many.
    pub fn finish(mut self, matchup: &mut Matchup) -> Option<u64> {
        let mut left = Vec::from_iter(std::mem::take(&mut self.waiting));
        left.sort_unstable_by_key(|game| (game.opening, game.fingerprint, game.black_seat, game.half_points));
        let alike = left.chunk_by(|a, b| a.opening != 0 && a.opening == b.opening);
        for games in alike.flat_map(|games| games.chunks(2)) {
            match *games {
                [first, second] => self.join([first, second], None, &mut matchup.tally),
                _ => matchup.tally.unpaired += Wdl::single(games[0].half_points.into()),
            }
        }
        self.openings.cluster(matchup);
        let starts =
            BTreeSet::from_iter(self.starts.iter().map(|start| &start[..START_PLIES - self.chosen_plies]));
        let (starts, games) = (starts.len() as u64, matchup.tally.wdl().games());
        // Agents who choose their second move may well agree on the first.
        let is_imposed = starts > u64::from(self.chosen_plies > 0);
        (self.starts.len() <= MOST_STARTS && is_imposed && 4 * starts <= games).then_some(starts)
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
    /// The highest number of a pair, from 0.
    last_pair: u64,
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
        self.last_pair = self.last_pair.max(pair);
        if self.openings.len() > MOST_OPENINGS {
            *self = Self { are_too_many: true, ..Self::default() };
        }
    }

    /// Whether the openings came round in one order, as a run deals its book.
    fn is_periodic(&self) -> bool {
        !self.has_unnumbered && self.openings.len() as u64 <= self.period
    }

    /// Whether the repeats are a book's. A generator's come by chance, and leave the pairs independent.
    fn is_reused_book(&self) -> bool {
        let (openings, pairs) = (self.openings.len() as u64, self.pairs.iter().sum::<u64>());
        if openings == pairs {
            return false;
        }
        let share = pairs / openings;
        let is_even =
            share > 1 && self.openings.values().all(|used| (share..=share + 1).contains(&used.pairs));
        // Games with no one schedule cannot show how they were dealt, so any but a few repeats count.
        let has_schedule = !self.has_unnumbered && pairs <= self.last_pair + 1;
        self.is_periodic() || is_even || (!has_schedule && 10 * openings < 9 * pairs)
    }

    /// Gives a matchup the clusters that a run with its book would have.
    fn cluster(&self, matchup: &mut Matchup) {
        if !self.is_reused_book() {
            return;
        }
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
        matchup.tally.clustered_pairs = self.pairs;
        (matchup.book, matchup.repeats_are_sound) = (Some(openings), true);
    }
}
