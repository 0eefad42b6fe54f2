//! Running a tournament from Rust.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::plan::{Plan, Resumption};
use super::publish::Publication;
use crate::agent::Registry;
use crate::board::Rules;
use crate::error::{Error, Result};
use crate::experiment::{AgentSpec, Output, Spec, read_flag};
use crate::standings::{Matchup, Wdl};
use crate::stats::Interval;
use crate::units::Count;

/// A round robin to run from code. What is left unset has the default of `kinarow tournament`,
/// and the same settings give the same games. It prints nothing, and writes files only if it is
/// given a folder with [`out`](Self::out).
///
/// ```
/// use kinarow::{Registry, Tournament};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path().join("run");
/// let registry = Registry::default();
/// Tournament::new().agent("pattern").agent("random").games(10).out(&folder).run(&registry)?;
/// let longer = Tournament::new().games(30).resume(&folder, &registry)?;
/// assert_eq!(longer.scores()[0].games(), 30);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tournament {
    spec: Spec,
    /// This and `shard` are parsed by `run`, since a setter cannot return an error.
    openings: Option<String>,
    shard: Option<String>,
    out: Option<PathBuf>,
}

impl Tournament {
    /// The default tournament.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a board.
    pub fn board(mut self, rules: Rules) -> Self {
        self.spec.board.push(rules.into());
        self
    }

    /// Adds the agents of a spec, such as `minimax:depth=1..4`.
    pub fn agent(mut self, spec: &str) -> Self {
        self.spec.agent.extend(AgentSpec::of_list(spec));
        self
    }

    /// Sets the games for each pairing on each board. An odd number is rounded up.
    pub fn games(mut self, games: u64) -> Self {
        self.spec.games = Some(Count(games));
        self
    }

    /// Sets where games start, as `--openings` does.
    pub fn openings(self, openings: &str) -> Self {
        Self { openings: Some(openings.to_owned()), ..self }
    }

    /// Sets the seed, which makes the results repeatable.
    pub fn seed(mut self, seed: u64) -> Self {
        self.spec.seed = Some(Count(seed));
        self
    }

    /// Has an agent that answers with an illegal move asked again, up to this many times a move.
    pub fn retries(mut self, retries: u32) -> Self {
        self.spec.retries = Some(Count(retries.into()));
        self
    }

    /// Sets how many games are played at once.
    pub fn threads(mut self, threads: usize) -> Self {
        self.spec.threads = Some(Count(threads as u64));
        self
    }

    /// Plays only part `index`, from 1, of `count`, for [`merge`](Self::merge) to join. It needs a seed.
    pub fn shard(self, index: u32, count: u32) -> Self {
        Self { shard: Some(format!("{index}/{count}")), ..self }
    }

    /// Has [`run`](Self::run) write a run folder, which must not hold a run already.
    pub fn out(self, folder: impl AsRef<Path>) -> Self {
        Self { out: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Plays every game. An agent's panic loses its game, and is not printed.
    ///
    /// # Errors
    /// If a setting is bad, an agent refuses a board or fails fatally, or the folder cannot be written.
    pub fn run(&self, registry: &Registry) -> Result<Results, Error> {
        let (openings, shard) =
            (read_flag("--openings", &self.openings)?, read_flag("--shard", &self.shard)?);
        let output = Output { out: self.out.clone(), no_games: self.out.is_none(), ..Output::default() };
        let plan = Plan::new(&Spec { openings, shard, ..self.spec.clone() }, &output, registry)?;
        if self.out.is_some() {
            return play(plan);
        }
        plan.preflight(&AtomicBool::new(false))?;
        Ok(Results::new(plan.experiment().seed, &plan.play_in_memory()?.matchups))
    }

    /// Finishes the run in `folder`, as `kinarow resume` does, and extends it if [`games`](Self::games)
    /// is set. It starts any engine that the folder's `run.toml` names.
    ///
    /// # Errors
    /// If anything but `games` and `threads` is set, the folder holds no run that `registry` can
    /// play on, an agent is not the one that played its games, or as for [`run`](Self::run).
    pub fn resume(&self, folder: impl AsRef<Path>, registry: &Registry) -> Result<Results, Error> {
        let Self { spec: spec @ Spec { games, threads, .. }, openings, shard, out } = self;
        let allowed = Spec { games: *games, threads: *threads, ..Spec::default() };
        if *spec != allowed || openings.is_some() || shard.is_some() || out.is_some() {
            return Err(Error::input("a run resumes with its own settings: set only games and threads"));
        }
        match Plan::resume(folder.as_ref(), *games, *threads, false, registry)? {
            Resumption::Finished(publication) => Ok(Results::published(&publication)),
            Resumption::Unfinished(plan) => play(plan),
        }
    }

    /// Joins the folders of an experiment's shards into one run at `out`, as `kinarow merge` does.
    ///
    /// # Errors
    /// If they are not all the shards of one experiment, each finished, or `out` holds a run already.
    pub fn merge(shards: &[impl AsRef<Path>], out: impl AsRef<Path>) -> Result<Results, Error> {
        let shards: Vec<PathBuf> = shards.iter().map(|shard| shard.as_ref().to_owned()).collect();
        Ok(Results::published(&super::merge(&shards, out.as_ref(), false, &mut ())?))
    }
}

fn play(plan: Plan) -> Result<Results> {
    let never = AtomicBool::new(false);
    plan.preflight(&never)?;
    Ok(Results::published(&plan.play(&never, &mut ())?))
}

/// The results of a [`Tournament`].
#[derive(Clone, Debug)]
pub struct Results {
    seed: u64,
    scores: Vec<Score>,
}

impl Results {
    fn new<'a>(seed: u64, matchups: impl IntoIterator<Item = &'a Matchup>) -> Self {
        let both_sides =
            |matchup: &'a Matchup| matchup.agents.iter().filter_map(|agent| Score::new(matchup, agent));
        Self { seed, scores: matchups.into_iter().flat_map(both_sides).collect() }
    }

    fn published(publication: &Publication) -> Self {
        let matchups = publication.standings.boards.iter().flat_map(|board| &board.matchups);
        Self::new(publication.seed.unwrap_or_default(), matchups.map(Arc::as_ref))
    }

    /// The seed that repeats the tournament, whether it was given or drawn.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Each pairing's score on each board, from both sides, in no particular order.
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
    wdl: Wdl,
    interval: Interval,
}

impl Score {
    fn new(matchup: &Matchup, agent: &str) -> Option<Self> {
        Some(Self {
            rules: matchup.board?,
            agent: agent.to_owned(),
            opponent: matchup.opponent(agent).to_owned(),
            wdl: matchup.wdl(agent),
            interval: matchup.estimate(agent).interval,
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
        self.wdl.games()
    }

    /// The games that the agent won.
    pub fn wins(&self) -> u64 {
        self.wdl.wins
    }

    /// The games drawn.
    pub fn draws(&self) -> u64 {
        self.wdl.draws
    }

    /// The games that the agent lost.
    pub fn losses(&self) -> u64 {
        self.wdl.losses
    }

    /// Wins and half the draws, as a fraction of the games.
    pub fn score(&self) -> f64 {
        self.wdl.score()
    }

    /// The ends of the score's 95% interval.
    pub fn interval(&self) -> (f64, f64) {
        (self.interval.low, self.interval.high)
    }
}
