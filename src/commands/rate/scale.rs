//! A board's fixed scale: built-ins with known ratings, and `random` at 0.
//!
//! The quick rungs play a round robin, and are fitted together. Each slow rung is then fitted above them while the rest
//! are held, so one can be added to the end of [`SLOW`] without moving any other. Published ratings rest on all that is
//! here: any other change needs a new [`Scale::REVISION`].

use serde::{Deserialize, Serialize};

use crate::agents::{Registry, only};
use crate::arena::experiment::Board;
use crate::arena::openings::{BookCache, OpeningSpec, Openings};
use crate::arena::referee::Entrant;
use crate::arena::standings::Wdl;
use crate::arena::stats::{Edge, fit};
use crate::error::Result;
use crate::game::{Rules, mix};
use crate::sorting::Order;

/// Specs and their revisions, roughly from the weakest. Each stretch of the scale has rungs of two families, where
/// there are two that strong.
const QUICK: [(&str, u32); 18] = [
    ("random", 1),
    ("mcts:sims=10", 2),
    ("mcts:sims=100", 2),
    ("mcts:sims=300", 2),
    ("pattern:noise=1", 1),
    ("mcts:sims=1k", 2),
    ("pattern:noise=0.9", 1),
    ("pattern:noise=0.8", 1),
    ("pattern:noise=0.6", 1),
    ("pattern:noise=0.4", 1),
    ("pattern:noise=0.2", 1),
    ("pattern:noise=0.1", 1),
    ("pattern", 1),
    ("minimax:depth=2", 2),
    ("expert:nodes=30", 2),
    ("minimax:depth=4", 2),
    ("expert:nodes=100", 2),
    ("expert:nodes=250", 2),
];
/// The games of each match among them.
const QUICK_GAMES: u64 = 150;
/// Specs and their revisions, with the games of each of their matches.
const SLOW: [(&str, u32, u64); 6] = [
    ("expert:nodes=1k", 2, 120),
    ("expert:nodes=4k", 2, 80),
    ("expert:nodes=16k", 2, 60),
    ("expert:nodes=64k", 2, 40),
    ("expert:nodes=50k", 3, 40),
    ("expert:nodes=150k", 3, 30),
];
/// Every slow rung plays these too, the best of the other families.
const DISTANT: [&str; 2] = ["pattern", "minimax:depth=4"];
/// The scale ends at a slow candidate that is not this many Elo above the rung before it.
const LEAST_GAP: f64 = 20.0;

/// The common boards' scales, by their labels. Each begins with the command that made it.
pub(super) const SHIPPED: [(&str, &str); 6] = [
    ("15x15-k5-freestyle", include_str!("scales/15x15-k5-freestyle.csv")),
    ("15x15-k5-standard", include_str!("scales/15x15-k5-standard.csv")),
    ("9x9-k5-freestyle", include_str!("scales/9x9-k5-freestyle.csv")),
    ("8x8-k5-freestyle", include_str!("scales/8x8-k5-freestyle.csv")),
    ("6x6-k4-freestyle", include_str!("scales/6x6-k4-freestyle.csv")),
    ("6x7-k4-gravity", include_str!("scales/6x7-k4-gravity.csv")),
];
/// Nobody waits for those, so they rest on this many times the games.
const SHIPPED_EFFORT: u64 = 4;

/// A built-in agent, and its rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rung {
    pub spec: String,
    pub revision: u32,
    pub elo: f64,
}

impl Rung {
    /// It is always the built-in, whatever a program has registered under its name.
    pub fn entrant(&self) -> Result<Entrant> {
        Ok(only(Registry::default().expand(&self.spec, None, Some(self.revision))?, &self.spec)?.into())
    }
}

fn candidates() -> impl Iterator<Item = Rung> {
    let specs = QUICK.into_iter().chain(SLOW.map(|(spec, revision, _)| (spec, revision)));
    specs.map(|(spec, revision)| Rung { spec: spec.to_owned(), revision, elo: 0.0 })
}

/// As much of a scale as has been worked out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub revision: u32,
    /// In the order in which they were fitted, which is not quite that of their ratings.
    pub rungs: Vec<Rung>,
    /// Whether a stronger candidate has proved no better than the last rung.
    #[serde(default)]
    pub has_levelled_off: bool,
}

/// The matches that rate the next rungs.
pub(crate) struct Trial {
    /// The rungs so far, and then the candidates.
    pub rungs: Vec<Rung>,
    /// Indices into those.
    pub matches: Vec<[usize; 2]>,
    /// For each match.
    pub games: u64,
    pub seed: u64,
}

/// A scale of which nothing has been worked out.
impl Default for Scale {
    fn default() -> Self {
        Self { revision: Self::REVISION, rungs: candidates().take(1).collect(), has_levelled_off: false }
    }
}

impl Scale {
    pub const REVISION: u32 = 2;
    /// The index of the first slow rung.
    pub(super) const FIRST_SLOW: usize = QUICK.len();

    /// All that is known of a board's scale before any game.
    pub fn of(rules: Rules) -> Self {
        let rows = shipped(rules).unwrap_or_default().lines().skip(2);
        let elos = rows.filter_map(|row| row.rsplit(',').next()?.parse().ok());
        let rungs = Vec::from_iter(candidates().zip(elos).map(|(rung, elo)| Rung { elo, ..rung }));
        if rungs.is_empty() {
            return Self::default();
        }
        Self { has_levelled_off: rungs.len() < candidates().count(), rungs, ..Self::default() }
    }

    /// This as it was before the slow rung with this `spec` was tried, if it got so far.
    pub fn before(mut self, spec: &str) -> Option<Self> {
        let count = QUICK.len() + SLOW.iter().position(|(slow, ..)| *slow == spec)?;
        self.rungs.truncate(count);
        (self.rungs.len() == count).then_some(Self { has_levelled_off: false, ..self })
    }

    /// The text that is shipped for it.
    pub fn to_shipped(&self, rules: Rules) -> String {
        let rows = rules.rows();
        let cols = rules.cols();
        let k = rules.k();
        let rule = rules.rule();
        let rungs =
            self.rungs.iter().map(|Rung { spec, revision, elo }| format!("{spec},{revision},{elo}\n"));
        format!("# kinarow scale --size {rows}x{cols} --k {k} --rule {rule}\nrung,revision,elo\n")
            + &String::from_iter(rungs)
    }

    /// The board with the openings of every game on its scale.
    pub fn board(rules: Rules, seed: u64) -> Result<Board> {
        let openings = Openings::new(&OpeningSpec::Auto, Some(2), rules, seed, &mut BookCache::default())?;
        Ok(Board { rules, openings: openings.without_repeats() })
    }

    /// The next matches to play, unless the scale is complete.
    pub fn trial(&self, rules: Rules) -> Option<Trial> {
        let next = self.rungs.len();
        let (count, matches, games) = if self.is_complete() {
            return None;
        } else if next < QUICK.len() {
            let round_robin = (0..QUICK.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
            (QUICK.len(), round_robin.collect(), QUICK_GAMES)
        } else {
            // The nearest rung tells the most, so it is played twice.
            let distant = (0..next).filter(|&rung| DISTANT.contains(&self.rungs[rung].spec.as_str()));
            let opponents = [next - 1, next - 1, next - 2].into_iter().chain(distant);
            (next + 1, opponents.map(|other| [next, other]).collect(), SLOW[next - QUICK.len()].2)
        };
        Some(Trial {
            rungs: self.rungs.iter().cloned().chain(candidates().take(count).skip(next)).collect(),
            matches,
            games: games * shipped(rules).map_or(1, |_| SHIPPED_EFFORT),
            seed: mix(self.revision.into(), next as u64),
        })
    }

    /// Fits a trial's candidates, by maximum likelihood, to the first player's `results` in each of its matches.
    pub fn record(
        &mut self,
        Trial { mut rungs, matches, .. }: Trial,
        results: impl IntoIterator<Item = Wdl>,
    ) {
        // The known rungs are fitted as player 0, with their ratings as handicaps.
        let known = self.rungs.len();
        let player = |rung: usize| (rung + 1).saturating_sub(known);
        // One virtual draw with the rung before keeps a sweep finite.
        let draws = (known..rungs.len()).map(|rung| ([rung, rung - 1], Wdl::single(1)));
        let edges = matches.into_iter().zip(results).chain(draws).map(|([one, other], wdl)| Edge {
            handicap: rungs[one].elo - rungs[other].elo,
            ..Edge::new([one, other].map(player), wdl.points(), wdl.games() as f64)
        });
        let ratings = fit(player(rungs.len()), &Vec::from_iter(edges));
        for (rung, rating) in rungs[known..].iter_mut().zip(&ratings[1..]) {
            rung.elo = (rating - ratings[0]).round() + 0.0;
        }
        if known >= QUICK.len() && rungs[known].elo < rungs[known - 1].elo + LEAST_GAP {
            self.has_levelled_off = true;
        } else {
            self.rungs = rungs;
        }
    }

    /// Takes whatever more `other` knows of the same scale.
    pub fn learn(&mut self, other: &Self) {
        if (other.rungs.len(), other.has_levelled_off) > (self.rungs.len(), self.has_levelled_off) {
            self.clone_from(other);
        }
    }

    pub fn is_complete(&self) -> bool {
        self.has_levelled_off || self.rungs.len() >= candidates().count()
    }

    /// Weakest first.
    pub fn ranked(&self) -> Vec<&Rung> {
        let mut rungs = Vec::from_iter(&self.rungs);
        rungs.order_by(|one, other| one.elo.total_cmp(&other.elo));
        rungs
    }

    /// How fully a rung counts for an agent of this `rating`, from 0 to 1. A slow one comes in gradually above the rung
    /// before it. So no weaker agent waits for it, nor has its rating moved by a rung that is added at the top.
    pub(super) fn share(&self, rung: usize, rating: f64) -> f64 {
        if rung < QUICK.len() {
            return 1.0;
        }
        let [from, to] = [rung - 1, rung].map(|rung| self.rungs[rung].elo);
        ((rating - from) / (to - from)).clamp(0.0, 1.0)
    }

    /// Whether a stored scale could be one of ours. One of an earlier revision is only ever shown.
    pub fn is_sound(&self) -> bool {
        let count = self.rungs.len();
        let is_candidate = |(rung, candidate): (&Rung, Rung)| *rung == Rung { elo: rung.elo, ..candidate };
        let is_above = |rung: usize| self.rungs[rung].elo >= self.rungs[rung - 1].elo + LEAST_GAP;
        let is_playable = (count >= QUICK.len() || *self == Self::default())
            && self.rungs.iter().zip(candidates()).filter(|both| is_candidate(both.clone())).count() == count
            && (QUICK.len()..count).all(is_above);
        self.rungs.iter().all(|rung| rung.elo.abs() < 1e5) && (is_playable || self.revision < Self::REVISION)
    }
}

fn shipped(rules: Rules) -> Option<&'static str> {
    SHIPPED.iter().find(|(label, _)| *label == rules.label()).map(|(_, text)| *text)
}
