//! Running a tournament from Rust, with the results in memory.

use std::sync::atomic::AtomicBool;

use crate::agent::Registry;
use crate::board::Rules;
use crate::error::{Error, Result};
use crate::report::Matchup;
use crate::stats::Interval;
use crate::tournament::{self, BoardConfig, Config, Discard, Ledger, Record, Value};

/// A round robin to run from code. What is left unset has the default of `kinarow tournament`,
/// and the same settings give the same games. It prints nothing and writes no files.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tournament(Config);

impl Tournament {
    /// The default tournament.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a board.
    pub fn board(mut self, rules: Rules) -> Self {
        self.0.board.push(BoardConfig::of(rules));
        self
    }

    /// Adds the agents of a spec, such as `minimax:depth=1..4`.
    pub fn agent(mut self, spec: &str) -> Self {
        self.0.agents.push(Value::from(&spec));
        self
    }

    /// Sets the games for each pairing on each board. An odd number is rounded up.
    pub fn games(self, games: u64) -> Self {
        Self(Config { games: Some(Value::from(&games)), ..self.0 })
    }

    /// Sets where games start, as `--openings` does.
    pub fn openings(self, openings: &str) -> Self {
        Self(Config { openings: Some(Value::from(&openings)), ..self.0 })
    }

    /// Sets the seed, which makes the results repeatable.
    pub fn seed(self, seed: u64) -> Self {
        Self(Config { seed: Some(Value::from(&seed)), ..self.0 })
    }

    /// Sets how many games are played at once.
    pub fn threads(self, threads: usize) -> Self {
        Self(Config { threads: Some(Value::from(&threads)), ..self.0 })
    }

    /// Plays every game. An agent's panic loses its game, and is not printed.
    ///
    /// # Errors
    /// If a setting is bad, or an agent refuses a board or fails fatally.
    pub fn run(&self, registry: &Registry) -> Result<Results, Error> {
        let (experiment, _) = self.0.resolve(registry)?;
        let never = AtomicBool::new(false);
        tournament::preflight(&experiment, &never)?;
        let mut ledger = Ledger::new(&experiment);
        tournament::run(&experiment, &mut ledger, self.0.threads()?, &mut Discard, &never)?;
        let results = tournament::Results::new(&experiment, ledger);
        let matchups =
            results.contests.iter().map(Matchup::new).flat_map(|matchup| [matchup, matchup.reversed()]);
        Ok(Results { seed: experiment.seed, scores: matchups.filter_map(Score::new).collect() })
    }
}

/// What a [`Tournament`] came to.
#[derive(Clone, Debug)]
pub struct Results {
    seed: u64,
    scores: Vec<Score>,
}

impl Results {
    /// The seed that repeats the tournament, whether it was given or drawn.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Each pairing's score on each board, from both sides.
    pub fn scores(&self) -> &[Score] {
        &self.scores
    }
}

/// One agent's results against one opponent on one board: a row of `winrates.csv`.
#[derive(Clone, Debug)]
pub struct Score {
    rules: Rules,
    agent: String,
    opponent: String,
    record: Record,
    interval: Interval,
}

impl Score {
    fn new(matchup: Matchup<'_>) -> Option<Self> {
        Some(Self {
            rules: matchup.contest.board?,
            agent: matchup.agent().to_owned(),
            opponent: matchup.opponent().to_owned(),
            record: matchup.record(),
            interval: matchup.estimate.interval,
        })
    }

    /// The board.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The name of the agent whose results these are.
    pub fn agent(&self) -> &str {
        &self.agent
    }

    /// The name of its opponent.
    pub fn opponent(&self) -> &str {
        &self.opponent
    }

    /// The games played.
    pub fn games(&self) -> u64 {
        self.record.games()
    }

    /// The games that the agent won.
    pub fn wins(&self) -> u64 {
        self.record.wins
    }

    /// The games drawn.
    pub fn draws(&self) -> u64 {
        self.record.draws
    }

    /// The games that the agent lost.
    pub fn losses(&self) -> u64 {
        self.record.losses
    }

    /// Wins and half the draws, as a fraction of the games.
    pub fn score(&self) -> f64 {
        self.record.score()
    }

    /// The ends of the score's 95% interval.
    pub fn interval(&self) -> (f64, f64) {
        (self.interval.low, self.interval.high)
    }
}
