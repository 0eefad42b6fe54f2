//! Warns of a pairing that only repeats itself, while there is still time to stop the run.

use std::collections::HashSet;

use crate::arena::experiment::{Board, Experiment};
use crate::arena::runner::Ledger;
use crate::arena::standings::{FEW_DISTINCT, advice_on_repeats};
use crate::units::{counted, grouped};

/// Fewer games than this may repeat by chance.
const FEWEST_GAMES: u64 = 24;
/// A pairing that has played this many has had its warning, or has too many distinct games to need one.
const MOST_GAMES: u64 = 4 * FEW_DISTINCT as u64;

/// Gives at most one warning for each board.
#[derive(Default)]
pub(super) struct RepeatWatch {
    warned: HashSet<usize>,
    is_done: bool,
}

impl RepeatWatch {
    /// The warnings that have become due.
    pub fn look(&mut self, experiment: &Experiment, ledger: &Ledger) -> Vec<String> {
        if self.is_done {
            return Vec::new();
        }
        self.is_done = ledger.tallies.iter().all(|tally| tally.wdl().games() >= MOST_GAMES);
        let repetitive = experiment.pairings.iter().zip(&ledger.tallies).filter(|(pairing, tally)| {
            // Stricter than the warning at the end, since more games may yet bring new ones.
            tally.wdl().games() >= FEWEST_GAMES.max(3 * tally.distinct.count())
                && tally.is_mostly_repeats()
                && !experiment.repeats_are_sound(pairing)
        });
        let warnings = repetitive.filter(|(pairing, _)| self.warned.insert(pairing.board)).map(|(pairing, tally)| {
            let Board { rules, openings } = &experiment.boards[pairing.board];
            let [first, second] = experiment.seated(pairing);
            format!(
                "on {rules}, {} and {} have played only {} in their first {}, so more will tell little: stop with Ctrl-C; {}",
                first.name,
                second.name,
                counted(tally.distinct.count(), "distinct game"),
                grouped(tally.wdl().games()),
                advice_on_repeats(Some(*rules), Some(&openings.to_string()))
            )
        });
        warnings.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::Registry;
    use crate::arena::experiment::Config;
    use crate::arena::standings::GameSummary;
    use crate::game::{Outcome, mix};

    #[test]
    fn it_warns_once_within_two_dozen_games_and_only_of_repeats() {
        let spec = Config::parse("size = 3\nagents = 'pattern,minimax'").unwrap().spec;
        let experiment = spec.resolve(&Registry::default()).unwrap().0;
        for (distinct, expected) in [(2, vec![24]), (1000, vec![])] {
            let mut watch = RepeatWatch::default();
            let mut ledger = Ledger::new(&experiment);
            let mut warned = Vec::new();
            for games in (2..200).step_by(2) {
                let game = |number: u64| GameSummary {
                    outcome: Outcome::FULL,
                    plies: 9,
                    opening_plies: 0,
                    fingerprint: mix(0, number % distinct),
                };
                ledger.tallies[0].add_pair(&[game(games - 1), game(games)], None);
                for warning in watch.look(&experiment, &ledger) {
                    assert!(warning.ends_with("vary the games with ⟨openings=random:2⟩"), "{warning}");
                    warned.push(games);
                }
            }
            assert_eq!(warned, expected);
        }
    }
}
