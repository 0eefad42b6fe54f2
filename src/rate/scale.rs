//! A board's fixed scale: `random` at 0, and above it a ladder of built-ins.
//!
//! Published ratings rest on all that is here. Any change that moves a rung needs a new [`Scale::REVISION`], with the
//! old one kept for the folders that have it.

use serde::{Deserialize, Serialize};

use crate::agent::{Registry, only};
use crate::board::{Rules, mix};
use crate::error::Result;
use crate::experiment::Board;
use crate::openings::{BookCache, OpeningSpec, Openings};
use crate::referee::Entrant;
use crate::standings::Wdl;
use crate::stats::elo_of;

/// The agents that may be rungs, weakest first: a spec, its revision, and the games that rate it.
const CANDIDATES: &[(&str, u32, u64)] = &[
    ("random", 1, 0),
    ("mcts:sims=10", 2, 400),
    ("mcts:sims=30", 2, 400),
    ("mcts:sims=100", 2, 400),
    ("mcts:sims=300", 2, 400),
    ("pattern:noise=1", 1, 400),
    ("pattern:noise=0.97", 1, 400),
    ("pattern:noise=0.95", 1, 400),
    ("pattern:noise=0.9", 1, 400),
    ("pattern:noise=0.8", 1, 400),
    ("pattern:noise=0.6", 1, 400),
    ("pattern:noise=0.4", 1, 400),
    ("pattern:noise=0.2", 1, 400),
    ("pattern:noise=0.1", 1, 400),
    ("pattern", 1, 400),
    ("minimax:depth=2", 2, 400),
    ("minimax:depth=4", 2, 400),
    ("expert:nodes=250", 2, 400),
    ("expert:nodes=1k", 2, 200),
    ("expert:nodes=4k", 2, 200),
    ("expert:nodes=16k", 2, 100),
    ("expert:nodes=64k", 2, 100),
];
/// So many of the first candidates take next to no time to rate.
const QUICK: usize = 15;
/// A candidate is left out unless it is this many Elo above the rung below.
const LEAST_GAP: f64 = 40.0;

/// A built-in agent, and its rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rung {
    pub spec: String,
    pub revision: u32,
    pub elo: f64,
}

impl Rung {
    fn candidate(index: usize, elo: f64) -> Self {
        Self { spec: CANDIDATES[index].0.to_owned(), revision: CANDIDATES[index].1, elo }
    }

    /// It is always the built-in, whatever a program has registered under its name.
    pub fn entrant(&self) -> Result<Entrant> {
        Ok(only(Registry::default().expand(&self.spec, None, Some(self.revision))?, &self.spec)?.into())
    }

    pub(super) fn is_quick(&self) -> bool {
        CANDIDATES[..QUICK].iter().any(|&(spec, ..)| spec == self.spec)
    }
}

/// As much of a scale as has been worked out. A rung is rated only against the one below, so later ones never move it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub revision: u32,
    /// Weakest first.
    pub rungs: Vec<Rung>,
    /// How many candidates have been rated, whether or not they became rungs.
    tried: usize,
}

/// The match that rates a candidate.
pub(crate) struct Trial {
    /// The candidate, and the top rung so far.
    pub rungs: [Rung; 2],
    pub games: u64,
    pub seed: u64,
}

impl Default for Scale {
    fn default() -> Self {
        Self { revision: Self::REVISION, rungs: vec![Rung::candidate(0, 0.0)], tried: 1 }
    }
}

impl Scale {
    pub const REVISION: u32 = 1;

    /// The board with the openings of every game on its scale.
    pub fn board(rules: Rules, seed: u64) -> Result<Board> {
        // More stones than two often decide a game where k is small, and a single one wins where it is 1.
        // Under gravity, two would give too few openings.
        let plies = [0, 0, 2, if rules.drops() { 4 } else { 2 }].get(rules.k() - 1).copied().unwrap_or(4);
        let spec = OpeningSpec::Random(Some(plies));
        Ok(Board { rules, openings: Openings::new(&spec, Some(1), rules, seed, &mut BookCache::default())? })
    }

    /// The next match to play, unless the scale is complete.
    pub fn trial(&self) -> Option<Trial> {
        let games = CANDIDATES.get(self.tried)?.2;
        let rungs = [Rung::candidate(self.tried, 0.0), self.top().clone()];
        Some(Trial { rungs, games, seed: mix(self.revision.into(), self.tried as u64) })
    }

    /// Takes the candidate's results in the [`trial`](Self::trial).
    pub fn record(&mut self, results: Wdl) {
        // One more draw keeps a sweep finite.
        let gap = elo_of((results + Wdl::single(1)).score()).map_or(0.0, f64::round);
        if gap >= LEAST_GAP {
            self.rungs.push(Rung::candidate(self.tried, self.top().elo + gap));
        }
        self.tried += 1;
    }

    pub fn top(&self) -> &Rung {
        self.rungs.last().expect("random is always a rung")
    }

    pub fn is_complete(&self) -> bool {
        self.tried == CANDIDATES.len()
    }

    pub(super) fn has_all_quick_rungs(&self) -> bool {
        self.tried >= QUICK
    }

    /// Whether even the strongest candidate has proved no better than an earlier one.
    pub(super) fn has_levelled_off(&self) -> bool {
        self.is_complete() && self.top().spec != CANDIDATES[self.tried - 1].0
    }

    /// Whether a stored scale could be one of ours.
    pub fn is_sound(&self) -> bool {
        let mut tried = CANDIDATES.iter().take(self.tried);
        self.tried <= CANDIDATES.len()
            && self.rungs.first() == Some(&Rung::candidate(0, 0.0))
            && self.rungs.windows(2).all(|two| (LEAST_GAP..2000.0).contains(&(two[1].elo - two[0].elo)))
            && self
                .rungs
                .iter()
                .all(|rung| tried.any(|&(spec, revision, _)| (spec, revision) == (&rung.spec, rung.revision)))
    }
}
