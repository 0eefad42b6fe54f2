//! The state of an SPRT during a run. It is fed pair by pair in schedule order, so it stops at the same game
//! on any number of threads.

use super::tally::Tally;
use crate::arena::experiment::Experiment;
use crate::arena::stats::{Sprt, Verdict};
use crate::game::Reason;
use crate::game::Rules;

/// The path keeps between half this many points and this many.
const PATH_POINTS: usize = 512;

#[derive(Clone, Debug, Default)]
pub(crate) struct TestState {
    pub verdict: Option<Verdict>,
    pub llr: f64,
    /// The pairs played and the LLR then, at even steps.
    pub path: Vec<(u64, f64)>,
}

impl TestState {
    /// Takes the tally after one more pair, and says whether the test is over.
    #[inline]
    pub fn update(&mut self, experiment: &Experiment, tally: &Tally) -> bool {
        let Some(sprt) = &experiment.sprt else { return false };
        let pairs = tally.pairs_for(tested_seat(experiment));
        self.llr = sprt.llr(pairs);
        let played = pairs.iter().sum::<u64>();
        let step = self.path.first().map_or(1, |&(pairs, _)| pairs);
        if played.is_multiple_of(step) {
            self.path.push((played, self.llr));
            if self.path.len() == PATH_POINTS {
                self.path.retain(|(pairs, _)| pairs.is_multiple_of(2 * step));
            }
        }
        // A few games played over and over are no evidence, however many times they are played.
        let varied = experiment.repeats_are_sound(&experiment.pairings[0]) || !tally.is_mostly_repeats();
        // Nor are games that were all cut off.
        let any_ended = tally.by_reason[Reason::MaxPlies as usize].games() < 2 * played;
        self.verdict = sprt.verdict(self.llr).filter(|_| varied && any_ended);
        self.verdict.is_some()
    }
}

fn tested_seat(experiment: &Experiment) -> usize {
    usize::from(experiment.pairings[0].seats[1] == 0)
}

/// Where a test stands.
#[derive(Clone, Debug)]
pub(crate) struct TestResult {
    pub sprt: Sprt,
    pub board: Rules,
    pub agent: String,
    pub opponent: String,
    /// By the half points that they gave `agent`.
    pub pairs: [u64; 5],
    pub state: TestState,
    pub book_ran_out: bool,
}

impl TestResult {
    pub fn new(experiment: &Experiment, tally: &Tally, state: TestState) -> Option<Self> {
        let board = &experiment.boards[0];
        let played = tally.pairs.iter().sum::<u64>();
        Some(Self {
            sprt: experiment.sprt?,
            board: board.rules,
            agent: experiment.entrants[0].name.clone(),
            opponent: experiment.entrants[1].name.clone(),
            pairs: tally.pairs_for(tested_seat(experiment)),
            state,
            book_ran_out: board.openings.book().is_some_and(|book| played >= book.len()),
        })
    }

    pub fn llr(&self) -> f64 {
        self.sprt.llr(self.pairs)
    }

    /// The `verdict` column.
    pub fn verdict_name(&self) -> &'static str {
        match self.state.verdict {
            Some(Verdict::H0) => "H0",
            Some(Verdict::H1) => "H1",
            None => "inconclusive",
        }
    }
}
