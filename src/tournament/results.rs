use std::collections::BTreeSet;

use super::experiment::Experiment;
use super::ledger::Ledger;
use super::openings::MAX_CLUSTERS;
use super::sequential::TestResult;
use super::tally::Tally;
use crate::board::Rules;
use crate::stats::Interval;

/// What games have shown, whether they were played here or imported.
#[derive(Clone, Debug, Default)]
pub(crate) struct Results {
    pub contests: Vec<Contest>,
    pub test: Option<TestResult>,
    /// Whether games are missing, because a run was cut short or is one shard of several.
    pub partial: bool,
}

/// The games of two agents on one board.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contest {
    /// `None` for an imported table that does not say.
    pub board: Option<Rules>,
    /// The names in each seat, in sorted order.
    pub agents: [String; 2],
    /// Where the games started, in a few words.
    pub openings: Option<String>,
    /// The number of openings in the book, if there was one.
    pub book: Option<u64>,
    /// Whether repeated games leave the interval sound: `random` repeats only by chance, and a
    /// book's repeats are allowed for by its clusters.
    pub repeats_are_sound: bool,
    /// Seat 0's interval in an imported win-rate table, whose counts do not show pairs or openings.
    pub stated: Option<Interval>,
    pub tally: Tally,
}

impl Results {
    /// Every agent's name, once.
    pub fn names(&self) -> Vec<&str> {
        Vec::from_iter(
            self.contests
                .iter()
                .flat_map(|contest| &contest.agents)
                .map(String::as_str)
                .collect::<BTreeSet<_>>(),
        )
    }

    /// The results of the pairings that have any games.
    pub fn new(experiment: &Experiment, ledger: Ledger) -> Self {
        let partial =
            !ledger.is_complete(experiment) || experiment.shard.is_some_and(|shard| shard.count > 1);
        let test = TestResult::new(experiment, &ledger.tallies[0], ledger.test);
        let contests = experiment.pairings.iter().zip(ledger.tallies).map(|(pairing, tally)| {
            let board = &experiment.boards[pairing.board];
            Contest {
                board: Some(board.rules),
                agents: experiment.seated(pairing).map(|entrant| entrant.name.clone()),
                openings: Some(board.openings.to_string()),
                book: board.openings.book().map(|book| book.len()),
                repeats_are_sound: experiment.repeats_are_sound(pairing),
                stated: None,
                tally,
            }
        });
        Self {
            contests: contests.filter(|contest| contest.tally.record().games() > 0).collect(),
            test,
            partial,
        }
    }
}

impl Contest {
    /// Adds other games of the same agents on the same board.
    pub fn merge(&mut self, other: &Self) {
        self.tally.merge(&other.tally);
        self.book = self.book.max(other.book);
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

    /// What a repetitive contest really amounts to. Imported games that form no pairs count singly.
    pub fn distinct_pairs(&self) -> u64 {
        match self.tally.distinct_pairs.len() {
            0 => self.tally.distinct.count(),
            pairs => pairs as u64,
        }
    }

    /// Whether some opening of its book was dealt more than once.
    pub fn reuses_book(&self) -> bool {
        let pairs: u64 = self.tally.clustered_pairs.iter().sum();
        self.book.is_some_and(|book| pairs > book || (book <= MAX_CLUSTERS && self.tally.repeats_openings()))
    }
}
