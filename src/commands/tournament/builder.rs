//! Running a tournament from Rust.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{MergeRequest, ResumeRequest, TournamentRequest};
use crate::agents::Registry;
use crate::arena::experiment::{AgentSpec, Chance, EloBounds, Spec, parsed};
use crate::arena::runner::Ledger;
use crate::arena::standings::{Matchup, TestResult, Wdl};
use crate::arena::stats::{Interval, Verdict};
use crate::commands::Monitor;
use crate::commands::report::Publication;
use crate::error::{Error, Result, Spelling};
use crate::game::Rules;
use crate::units::{Count, Time};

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
    request: TournamentRequest,
    /// This and `shard` are parsed by `run`, since a setter cannot return an error.
    openings: Option<String>,
    shard: Option<String>,
}

impl Tournament {
    /// The default tournament.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a board.
    pub fn board(mut self, rules: Rules) -> Self {
        self.request.spec.board.push(rules.into());
        self
    }

    /// Adds the agents of a spec, such as `minimax:depth=1..4`.
    pub fn agent(mut self, spec: &str) -> Self {
        self.request.spec.agent.extend(AgentSpec::of_list(spec));
        self
    }

    /// Adds a Gomocup engine, which `command` starts: a program, and then its arguments.
    pub fn engine(mut self, name: &str, command: &[&str]) -> Self {
        self.request.spec.agent.push(AgentSpec::of_words(name, command));
        self
    }

    /// Sets the limit for each move.
    pub fn move_time(mut self, time: Duration) -> Self {
        self.request.spec.move_time = Some(Time(time));
        self
    }

    /// Sets the limit for all of an agent's moves in a game, and what is added to it after each.
    pub fn game_time(mut self, time: Duration, increment: Duration) -> Self {
        self.request.spec.game_time = Some(Time(time));
        self.request.spec.increment = Some(Time(increment));
        self
    }

    /// Sets how late a game's moves may be, all told, before it is forfeited.
    pub fn time_margin(mut self, time: Duration) -> Self {
        self.request.spec.time_margin = Some(Time(time));
        self
    }

    /// Tests whether the first agent leads the second by `elo1` or only `elo0`, and stops once that is clear.
    pub fn sprt(mut self, elo0: f64, elo1: f64) -> Self {
        self.request.spec.sprt = Some(EloBounds([elo0, elo1]));
        self
    }

    /// Sets the test's chances of a false H1 and of a false H0.
    pub fn error_rates(mut self, alpha: f64, beta: f64) -> Self {
        self.request.spec.alpha = Some(Chance(alpha));
        self.request.spec.beta = Some(Chance(beta));
        self
    }

    /// Sets the games for each pairing on each board. An odd number is rounded up.
    pub fn games(mut self, games: u64) -> Self {
        self.request.spec.games = Some(Count(games));
        self
    }

    /// Sets where games start, as `--openings` does.
    pub fn openings(self, openings: &str) -> Self {
        Self { openings: Some(openings.to_owned()), ..self }
    }

    /// Sets the seed, which makes the results repeatable.
    pub fn seed(mut self, seed: u64) -> Self {
        self.request.spec.seed = Some(Count(seed));
        self
    }

    /// Has an agent that answers with an illegal move asked again, up to this many times a move.
    pub fn retries(mut self, retries: u32) -> Self {
        self.request.spec.retries = Some(Count(retries.into()));
        self
    }

    /// Sets how many games are played at once.
    pub fn threads(mut self, threads: usize) -> Self {
        self.request.spec.threads = Some(Count(threads as u64));
        self
    }

    /// Plays only part `index`, from 1, of `count`, for [`merge`](Self::merge) to join. It needs a seed.
    pub fn shard(self, index: u32, count: u32) -> Self {
        Self { shard: Some(format!("{index}/{count}")), ..self }
    }

    /// Has [`run`](Self::run) write a run folder, which must not hold a run already.
    pub fn out(mut self, folder: impl AsRef<Path>) -> Self {
        self.request.output.out = Some(folder.as_ref().to_owned());
        self
    }

    /// Plays every game. An agent's panic loses its game, and is not printed.
    ///
    /// # Errors
    /// If a setting is bad, an agent refuses a board or fails fatally, or the folder cannot be written.
    pub fn run(&self, registry: &Registry) -> Result<Results, Error> {
        self.play(registry).map_err(|error| error.spelled(Spelling::Methods))
    }

    fn play(&self, registry: &Registry) -> Result<Results> {
        let mut request = self.request.clone();
        request.spec.openings = parsed("openings", self.openings.as_deref())?;
        request.spec.shard = parsed("shard", self.shard.as_deref())?;
        let plan = request.plan(registry)?;
        let monitor = Monitor { front: &(), quiet: true };
        let _guard = plan.check(monitor)?;
        if request.output.out.is_some() {
            return Results::published(plan.play(monitor));
        }
        let mut ledger = Ledger::new(plan.experiment());
        plan.play_games(&mut ledger, &mut (), monitor)?;
        let results = ledger.into_crosstable(plan.experiment());
        Ok(Results::new(plan.experiment().seed, &results.matchups, results.test.as_ref()))
    }

    /// Finishes the run in `folder`, as `kinarow resume` does, and extends it if [`games`](Self::games)
    /// is set. It starts any engine that the folder's `run.toml` names.
    ///
    /// # Errors
    /// If anything but `games` and `threads` is set, the folder holds no run that `registry` can
    /// play on, an agent is not the one that played its games, or as for [`run`](Self::run).
    pub fn resume(&self, folder: impl AsRef<Path>, registry: &Registry) -> Result<Results, Error> {
        let Spec { games, threads, .. } = self.request.spec;
        let allowed =
            TournamentRequest { spec: Spec { games, threads, ..Spec::default() }, ..Default::default() };
        if self.request != allowed || self.openings.is_some() || self.shard.is_some() {
            return Err(Error::input("a run resumes with its own settings: set only games and threads"));
        }
        let request =
            ResumeRequest { folder: folder.as_ref().to_owned(), games, threads, ..Default::default() };
        Results::published(super::resume(&request, registry, &()))
    }

    /// Joins the folders of an experiment's shards into one run at `out`, as `kinarow merge` does.
    ///
    /// # Errors
    /// If they are not all the shards of one experiment, each finished, or `out` holds a run already.
    pub fn merge(shards: &[impl AsRef<Path>], out: impl AsRef<Path>) -> Result<Results, Error> {
        let shards = shards.iter().map(|shard| shard.as_ref().to_owned()).collect();
        Results::published(super::merge(
            &MergeRequest { shards, out: out.as_ref().to_owned(), force: false },
            &(),
        ))
    }
}

/// The results of a [`Tournament`].
#[derive(Clone, Debug)]
pub struct Results {
    seed: u64,
    scores: Vec<Score>,
    verdict: Option<Verdict>,
}

impl Results {
    fn new<'a>(
        seed: u64,
        matchups: impl IntoIterator<Item = &'a Matchup>,
        test: Option<&TestResult>,
    ) -> Self {
        let both_sides =
            |matchup: &'a Matchup| matchup.agents.iter().filter_map(|agent| Score::new(matchup, agent));
        let verdict = test.and_then(|test| test.state.verdict);
        Self { seed, scores: matchups.into_iter().flat_map(both_sides).collect(), verdict }
    }

    fn published(publication: Result<Publication>) -> Result<Self> {
        let Publication { seed, standings, .. } =
            publication.map_err(|error| error.spelled(Spelling::Methods))?;
        let matchups = standings.boards.iter().flat_map(|board| &board.matchups);
        Ok(Self::new(seed.unwrap_or_default(), matchups.map(Arc::as_ref), standings.test.as_ref()))
    }

    /// What its [`sprt`](Tournament::sprt) accepted, unless it had none, or the games ran out first.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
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
