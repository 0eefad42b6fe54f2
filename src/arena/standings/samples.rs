//! The few games of a pairing that are kept whole, to be shown, and to check its agents by.

use super::tally::GameSummary;
use crate::game::{Outcome, Side};
use crate::records::Annotation;

/// So many of each ending are kept whatever their lengths. That keeps a rare result whole, and a pairing's first pair,
/// which shows whether two tables begin alike.
const FIRST: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct SampleGame {
    pub game: u64,
    pub black_seat: usize,
    pub summary: GameSummary,
    pub moves: String,
    /// Read from the run's folder when a page is written.
    pub annotations: Vec<Annotation>,
}

/// What is telling about a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extreme {
    Quickest,
    Longest,
}

impl SampleGame {
    /// The seat that was black, the winner, and whether it was a forfeit. Games compete with those that ended alike.
    pub fn ending(&self) -> (usize, Option<Side>, bool) {
        (self.black_seat, self.summary.outcome.winner(), self.summary.outcome.reason().is_fault())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SampleGames {
    /// By number: the first few, the quickest and the longest of each ending.
    pub games: Vec<SampleGame>,
    /// Whether some games were never offered, so that the true extremes may be missing.
    pub has_gaps: bool,
}

impl SampleGames {
    /// Keeps a game if it is worth it. What is kept does not depend on the order of the offers.
    pub fn offer(
        &mut self,
        game: u64,
        black_seat: usize,
        summary: GameSummary,
        moves: impl FnOnce() -> String,
    ) {
        let place = self.games.partition_point(|sample| sample.game <= game);
        self.games.insert(
            place,
            SampleGame { game, black_seat, summary, moves: String::new(), annotations: Vec::new() },
        );
        if !self.is_kept(place) {
            self.games.remove(place);
            return;
        }
        self.games[place].moves = moves();
        while let Some(beaten) = (0..self.games.len()).find(|&index| !self.is_kept(index)) {
            self.games.remove(beaten);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.has_gaps |= other.has_gaps;
        for SampleGame { game, black_seat, summary, moves, .. } in &other.games {
            self.offer(*game, *black_seat, *summary, || moves.clone());
        }
    }

    fn is_kept(&self, index: usize) -> bool {
        self.ended_like(index).take(FIRST).any(|(other, _)| other == index) || self.extreme(index).is_some()
    }

    fn ended_like(&self, index: usize) -> impl Iterator<Item = (usize, &SampleGame)> {
        let ending = self.games[index].ending();
        self.games.iter().enumerate().filter(move |(_, sample)| sample.ending() == ending)
    }

    /// The extreme that a game is, if any. Among equals it goes to the first.
    pub fn extreme(&self, index: usize) -> Option<Extreme> {
        let plies = self.games[index].summary.plies;
        let mut is_quickest = true;
        let mut is_longest = true;
        for (other, sample) in self.ended_like(index) {
            is_quickest &= (plies, index) <= (sample.summary.plies, other);
            is_longest &= (sample.summary.plies, index) <= (plies, other);
        }
        is_quickest.then_some(Extreme::Quickest).or(is_longest.then_some(Extreme::Longest))
    }
}

/// What one thread has seen of a pairing's games. It holds back those that an earlier game keeps from being samples,
/// since writing out their moves would cost as much as playing them.
#[derive(Clone, Default)]
pub(crate) struct SampleSieve {
    latest_game: u64,
    /// By the seat that was black, and then for black's wins, white's wins and the draws.
    lengths: [[Lengths; 3]; 2],
}

#[derive(Clone, Copy, Default)]
struct Lengths {
    passed: u16,
    quickest: u16,
    longest: u16,
}

impl SampleSieve {
    /// Whether a game may become a sample.
    #[inline]
    pub fn passes(&mut self, game: u64, black_seat: usize, outcome: Outcome, plies: u16) -> bool {
        // Later games may never be counted, if the run ends before them.
        if game <= self.latest_game {
            *self = Self::default();
        }
        self.latest_game = game;
        if outcome.reason().is_fault() {
            return true;
        }
        let seen = &mut self.lengths[black_seat][outcome.winner().map_or(2, Side::index)];
        if usize::from(seen.passed) >= FIRST && (seen.quickest..=seen.longest).contains(&plies) {
            return false;
        }
        seen.quickest = if seen.passed == 0 { plies } else { seen.quickest.min(plies) };
        seen.longest = seen.longest.max(plies);
        seen.passed += 1;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    fn summary(winner: Side, plies: u16) -> GameSummary {
        GameSummary { outcome: Outcome::line(winner), plies, opening_plies: 0, fingerprint: 0 }
    }

    fn numbers(samples: &SampleGames) -> Vec<u64> {
        samples.games.iter().map(|sample| sample.game).collect()
    }

    #[test]
    fn the_first_games_and_the_records_are_kept_in_any_order() {
        let plies = [9, 9, 11, 7, 30, 7, 30, 8, 8];
        for order in [[0, 1, 2, 3, 4, 5, 6, 7, 8], [8, 6, 5, 2, 7, 4, 3, 1, 0]] {
            let mut samples = SampleGames::default();
            for game in order {
                let winner = if game < 7 { Side::Black } else { Side::White };
                samples.offer(game as u64, 0, summary(winner, plies[game]), String::new);
            }
            assert_eq!(numbers(&samples), [0, 1, 3, 4, 7, 8]);
        }
    }

    #[test]
    fn the_sieve_holds_back_most_games_and_no_sample_of_a_run_that_ends_early() {
        let mut stream = Stream::new(1);
        let mut sieve = SampleSieve::default();
        let mut all = SampleGames::default();
        let mut sifted = SampleGames::default();
        let mut passed = 0;
        for game in (5001..=9000).chain(1..=5000) {
            let played = summary(Side::after(stream.below(2)), 9 + stream.below(200) as u16);
            let black_seat = game as usize % 2;
            let passes = sieve.passes(game, black_seat, played.outcome, played.plies);
            passed += u64::from(passes);
            for (samples, is_offered) in [(&mut all, true), (&mut sifted, passes)] {
                if is_offered && game <= 6000 {
                    samples.offer(game, black_seat, played, String::new);
                }
            }
        }
        assert_eq!(numbers(&sifted), numbers(&all));
        assert!(passed < 200, "{passed}");
    }
}
