//! The few games of a pairing that are kept whole, to be shown, and to check its agents by.

use super::tally::GameSummary;
use crate::game::Side;
use crate::records::Annotation;

/// The first games are kept whatever they are, since they show whether two tables begin alike.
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
    /// Games compete for records with those that ended alike.
    fn ending(&self) -> (usize, Option<Side>, bool) {
        (self.black_seat, self.summary.outcome.winner(), self.summary.outcome.reason().is_fault())
    }
}

/// By number: the first games, and the quickest and the longest of each kind of ending.
#[derive(Clone, Debug, Default)]
pub(crate) struct SampleGames(pub Vec<SampleGame>);

impl SampleGames {
    /// Keeps a game if it is worth it. What is kept does not depend on the order of the offers.
    pub fn offer(
        &mut self,
        game: u64,
        black_seat: usize,
        summary: GameSummary,
        moves: impl FnOnce() -> String,
    ) {
        let place = self.0.partition_point(|sample| sample.game <= game);
        self.0.insert(
            place,
            SampleGame { game, black_seat, summary, moves: String::new(), annotations: Vec::new() },
        );
        if !self.is_kept(place) {
            self.0.remove(place);
            return;
        }
        self.0[place].moves = moves();
        while let Some(beaten) = (0..self.0.len()).find(|&index| !self.is_kept(index)) {
            self.0.remove(beaten);
        }
    }

    fn is_kept(&self, index: usize) -> bool {
        index < FIRST || self.extreme(index).is_some()
    }

    /// The extreme that a game is, if any. Among equals it goes to the first.
    pub fn extreme(&self, index: usize) -> Option<Extreme> {
        let own = &self.0[index];
        let mut is_quickest = true;
        let mut is_longest = true;
        for (other, sample) in self.0.iter().enumerate().filter(|(_, sample)| sample.ending() == own.ending())
        {
            is_quickest &= (own.summary.plies, index) <= (sample.summary.plies, other);
            is_longest &= (sample.summary.plies, index) <= (own.summary.plies, other);
        }
        is_quickest.then_some(Extreme::Quickest).or(is_longest.then_some(Extreme::Longest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Outcome;

    #[test]
    fn the_first_games_and_the_records_are_kept_in_any_order() {
        let plies = [9, 9, 11, 7, 30, 7, 30, 8, 12];
        let kept = |order: &[usize]| {
            let mut samples = SampleGames::default();
            for &game in order {
                let outcome = Outcome::line(if game == 7 { Side::White } else { Side::Black });
                let summary = GameSummary { outcome, plies: plies[game], opening_plies: 0, fingerprint: 0 };
                samples.offer(game as u64, 0, summary, || game.to_string());
            }
            samples.0.into_iter().map(|sample| sample.moves).collect::<String>()
        };
        assert_eq!([kept(&[0, 1, 2, 3, 4, 5, 6, 7, 8]), kept(&[8, 6, 5, 2, 7, 4, 3, 1, 0])], ["01347"; 2]);
    }
}
