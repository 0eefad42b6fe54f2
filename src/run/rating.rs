//! `kinarow rate` from start to end: its agents, their games against the rungs, and its folder.

use std::sync::atomic::{AtomicBool, Ordering};

use super::publish::{Drawing, write_charts, write_tables};
use super::same_agents::FEWEST_CHANGES;
use crate::agent::Registry;
use crate::board::mix;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, List, MAX_GAMES, Output, Spec, threads_or_cores};
use crate::rate::{Next, Placement, Precision, Rated, Ratings, Scale, title};
use crate::referee::Entrant;
use crate::report;
use crate::runner::{self, Ledger, Replay, Replayer, Sink};
use crate::standings::Tally;
use crate::store::{Folder, files, read_ratings, write_ratings};
use crate::units::{Count, counted};

/// The default cap on games at a half-width of 50 Elo: ten times what an even match needs.
const USUAL_CAP: f64 = 2000.0;

/// How many of its first moves an agent is asked for again at the end.
const CHECKED_MOVES: usize = 24;

/// What to rate, checked.
pub(crate) struct Rater {
    /// It has the board, the agents and the seed. Its own games are never played.
    pub experiment: Experiment,
    /// How many of its entrants are rated. A lone agent's copy is not.
    pub agents: usize,
    pub precision: Precision,
    step: Option<u64>,
    /// For the agents' games, and for the scale's.
    threads: [usize; 2],
    output: Output,
}

/// Where the work is watched from.
pub(crate) struct Watcher<'a> {
    /// It is told what is being played, several times a second.
    pub progress: &'a mut dyn FnMut(&str),
    pub halt: &'a AtomicBool,
}

impl Rater {
    /// Takes the board, agents, clocks, seed and threads of `spec`, and its games as the cap for each agent.
    pub fn new(
        mut spec: Spec,
        within: f64,
        step: Option<u64>,
        output: Output,
        registry: &Registry,
    ) -> Result<Self> {
        if !(1.0..=1000.0).contains(&within) {
            return Err(Error::input(format!("--within {within} is out of range: use from 1 to 1,000 Elo")));
        }
        let usual = Count((USUAL_CAP * (50.0 / within).powi(2).max(1.0)) as u64);
        let most_games = (spec.games.take().unwrap_or(usual).up_to(MAX_GAMES, "--games")? & !1).max(2);
        let rule = spec.rule.as_ref().and_then(|List(rules)| rules.first().copied()).unwrap_or_default();
        spec.size.get_or_insert(List(vec![rule.default_size()]));
        let (mut experiment, notices) = spec.resolve(registry)?;
        experiment.check_can_log(&output)?;
        experiment.boards[0] = Scale::board(experiment.boards[0].rules, experiment.seed)?;
        let for_scale = threads_or_cores(spec.threads)?.min(threads_or_cores(None)?);
        let rater = Self {
            agents: experiment.entrants.len() - usize::from(notices.added_a_copy),
            threads: [experiment.threads(spec.threads)?, for_scale],
            precision: Precision { within, most_games },
            experiment,
            step,
            output,
        };
        rater.output.out.iter().try_for_each(|out| rater.read(out).map(drop))?;
        Ok(rater)
    }

    fn entrants(&self) -> impl Iterator<Item = &Entrant> {
        self.experiment.entrants[..self.agents].iter().map(|entrant| &**entrant)
    }

    /// What a folder holds, unless that includes a row that would be replaced.
    fn read(&self, folder: &std::path::Path) -> Result<Ratings> {
        let ratings = read_ratings(folder, self.experiment.boards[0].rules)?;
        match ratings.rows.iter().find(|row| self.is_ours(row) && !self.output.force) {
            None => Ok(ratings),
            Some(row) => Err(Error::input(format!(
                "{} already has a rating of {}: give another --step or name, or add --force to rate it again",
                folder.display(),
                row.title()
            ))),
        }
    }

    /// Whether a row has the name and step of one of these agents.
    pub fn is_ours(&self, row: &Rated) -> bool {
        row.step == self.step && self.entrants().any(|entrant| entrant.name == row.name)
    }

    /// Rates each agent, and gives all that the folder then holds. Each rung and each rating is saved once it is known.
    pub fn run(&self, watcher: &mut Watcher<'_>) -> Result<(Ratings, Folder)> {
        let folder =
            self.output.out.as_ref().map_or_else(|| Folder::fresh("rate"), |out| Folder::make(out))?;
        // Another process may have written here since the first look.
        let mut ratings = self.read(folder.path())?;
        write_ratings(&ratings, &folder)?;
        for entrant in self.entrants() {
            let rated = self.place(entrant, &mut ratings, &folder, watcher)?;
            match ratings.rows.iter_mut().find(|row| (&row.name, row.step) == (&rated.name, rated.step)) {
                Some(row) => *row = rated,
                None => ratings.rows.push(rated),
            }
            // A row counts once it is stored, so by then the tables must have it.
            self.publish(&ratings, &folder)?;
            write_ratings(&ratings, &folder)?;
        }
        Ok((ratings, folder))
    }

    fn place(
        &self,
        agent: &Entrant,
        ratings: &mut Ratings,
        folder: &Folder,
        watcher: &mut Watcher<'_>,
    ) -> Result<Rated> {
        let (mut placement, seed, rules) = (Placement::default(), self.experiment.seed, ratings.rules);
        let mut first_round = None;
        loop {
            match placement.next(&ratings.scale, self.precision) {
                Next::Finish => {
                    first_round
                        .iter()
                        .try_for_each(|(duel, tally)| watcher.check_is_unchanged(duel, tally))?;
                    return Ok(placement.finish(
                        &ratings.scale,
                        self.precision.within,
                        &agent.name,
                        self.step,
                        seed,
                    ));
                }
                Next::ExtendScale => {
                    let trial = ratings.scale.trial().expect("a complete scale is not extended");
                    let entrants = [trial.rungs[0].entrant()?, trial.rungs[1].entrant()?];
                    let duel =
                        Experiment::duel(Scale::board(rules, trial.seed)?, entrants, trial.games, trial.seed);
                    let what = format!("working out the scale: {}", trial.rungs[0].spec);
                    ratings.scale.record(watcher.play(&duel, self.threads[1], &mut (), &what, 0)?.wdl());
                    write_ratings(ratings, folder)?;
                }
                Next::Play { rung, games } => {
                    let (played, opponent) = (placement.games(..), ratings.scale.rungs[rung].entrant()?);
                    let what = format!("{} against {}", title(&agent.name, self.step), opponent.name);
                    let seed = mix(seed, played);
                    let duel =
                        Experiment::duel(Scale::board(rules, seed)?, [agent.clone(), opponent], games, seed);
                    let suffix = format!("-step-{}-after-{played}", self.step.unwrap_or(0));
                    let mut logs = Transcripts { folder, suffix, all: self.output.log };
                    let tally = watcher.play(&duel, self.threads[0], &mut logs, &what, played)?;
                    placement.record(rung, &tally);
                    first_round.get_or_insert((duel, tally));
                }
            }
        }
    }

    fn publish(&self, ratings: &Ratings, folder: &Folder) -> Result<()> {
        write_tables(&report::rating_tables(ratings), folder)?;
        let png = self.output.png || files::has_pngs(folder.path());
        if self.output.no_report {
            return folder.remove_page();
        }
        let charts = Vec::from_iter(report::curve_chart(ratings));
        write_charts(&charts, folder, Drawing::usual(png))?;
        folder.write(files::PAGE, report::ratings_page(ratings, &charts).as_bytes())
    }
}

impl Watcher<'_> {
    /// Refuses to rate an agent that no longer plays as it did in its first `duel`.
    fn check_is_unchanged(&mut self, duel: &Experiment, tally: &Tally) -> Result<()> {
        let agent = &duel.entrants[0];
        if !agent.is_engine() && !agent.is_in_memory() {
            return Ok(());
        }
        let replayer =
            Replayer { experiment: duel, tallies: std::slice::from_ref(tally), entrant: 0, halt: self.halt };
        match replayer.compare(CHECKED_MOVES, &mut || (self.progress)("checking that it has not changed"))? {
            // A network may round a near tie another way in a batch of another size.
            Replay::Different { changed, asked } if changed >= FEWEST_CHANGES => {
                Err(Error::failure(format!(
                    "{} changed while it was being rated, as it now plays {changed} of its first {asked} moves differently, \
                 so no rating is kept: rate a copy that stays as it is",
                    agent.name
                )))
            }
            _ => Ok(()),
        }
    }
    /// Plays a duel, which is `what` comes after so many games.
    fn play(
        &mut self,
        duel: &Experiment,
        threads: usize,
        sink: &mut dyn Sink,
        what: &str,
        before: u64,
    ) -> Result<Tally> {
        let mut ledger = Ledger::new(duel);
        let mut progress = |ledger: &Ledger| {
            (self.progress)(&format!("{what}, {}", counted(before + ledger.reached(), "game")))
        };
        progress(&ledger);
        runner::run(duel, &mut ledger, threads, sink, &mut progress, self.halt)?;
        match self.halt.load(Ordering::Relaxed) {
            true => Err(Error::failure(
                "interrupted: the ratings that were finished are kept, and so is the scale",
            )),
            false => Ok(ledger.tallies.swap_remove(0)),
        }
    }
}

/// Keeps what engines said in a round of games.
struct Transcripts<'a> {
    folder: &'a Folder,
    /// It tells the round from any other, since each numbers its games from 1.
    suffix: String,
    all: bool,
}

impl Sink for Transcripts<'_> {
    fn wants_all_transcripts(&self) -> bool {
        self.all
    }

    fn transcript(&mut self, name: &str, text: &str) -> Result<()> {
        self.folder.write_in(files::LOGS, &format!("{name}{}.log", self.suffix), text.as_bytes())
    }
}
