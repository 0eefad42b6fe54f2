//! Pools the results of run folders and tables, refusing what would mislead.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{GAMES, WIN_RATES};
use super::import::{self, MatchupList};
use super::stored::StoredRun;
use crate::board::mix_text;
use crate::error::{Error, Result};
use crate::experiment::{Manifest, agent_identity};
use crate::formats::PartialRules;
use crate::referee::Entrant;
use crate::standings::{Crosstable, Matchup};
use crate::units::{counted, grouped};

const POOLED_WIN_RATES: &str = "a win-rate table's intervals cannot be pooled, so its games count as independent, \
                                which may be too sure: give run folders or games tables instead";

/// The results of several inputs together.
#[derive(Default)]
pub(crate) struct Pool {
    pub results: Crosstable,
    pub notes: Vec<String>,
    /// The run, if it is the only input.
    pub only_run: Option<OnlyRun>,
    /// Whether some input is of a run that has games still to play.
    pub unfinished: bool,
    /// Each input, with the run folder or file that it stands for.
    sources: Vec<(PathBuf, PathBuf)>,
    /// Each name's identity, and the first input that had it.
    agents: HashMap<String, (u64, PathBuf)>,
    overlap: Overlap,
    /// The first run's limit on a game's length.
    max_plies: Option<Option<usize>>,
    /// The inputs whose runs are known.
    with_runs: HashSet<PathBuf>,
    /// A digest of each input's results.
    digests: HashMap<u64, PathBuf>,
    /// They move to `results` once every input has been read.
    matchups: MatchupList,
}

pub(crate) struct OnlyRun {
    pub manifest: Manifest,
    /// Whether its tables count games that it no longer has, and so must not be written again.
    pub has_lost_games: bool,
}

impl Pool {
    /// `board` supplies what a file does not state of its board.
    pub fn read(paths: &[PathBuf], _board: PartialRules) -> Result<Self> {
        let mut pool = Self::default();
        for path in paths {
            pool.add_source(path)?;
            let results = match StoredRun::is_at(path) {
                true => pool.read_run(path, paths.len() == 1)?,
                false => pool.read_table(path)?,
            };
            pool.check_is_no_copy(&results, path)?;
            pool.absorb(results, paths.len() == 1).map_err(|error| error.at(path.display()))?;
        }
        pool.results.partial |= pool.unfinished;
        pool.results.matchups = std::mem::take(&mut pool.matchups.all);
        Ok(pool)
    }

    fn add_source(&mut self, path: &Path) -> Result<()> {
        let real = path.canonicalize().map_err(|error| Error::reading(path, &error))?;
        let source = StoredRun::folder_of(path).unwrap_or(real);
        if let Some((other, _)) = self.sources.iter().find(|(_, other)| *other == source) {
            return Err(twice(other, path, "they are the same results"));
        }
        self.sources.push((path.to_owned(), source));
        Ok(())
    }

    fn read_table(&mut self, path: &Path) -> Result<Crosstable> {
        let inside = [GAMES, WIN_RATES].map(|name| path.join(name)).into_iter().find(|file| file.is_file());
        if path.is_dir() && inside.is_none() {
            StoredRun::check_is_at(path)?;
        }
        let results = import::read(inside.as_deref().unwrap_or(path), &mut self.notes)?;
        // A table is worth reading even if the rest of its run is not.
        if let Some(run) = StoredRun::folder_of(path).and_then(|folder| StoredRun::read(&folder).ok()) {
            // Only agents still named in the table are checked: a rename is how a clash of names is settled.
            let names = results.names();
            let kept =
                run.experiment().entrants.iter().filter(|entrant| names.contains(&entrant.name.as_str()));
            self.check_agents(kept, path)?;
            self.add_run(&run, path)?;
            self.notes.extend(run.warning_about(path));
        }
        Ok(results)
    }

    /// A table outside its run's folder has no seed to go by, so it is taken for a copy if its results
    /// are another input's.
    fn check_is_no_copy(&mut self, results: &Crosstable, path: &Path) -> Result<()> {
        let digest = |Matchup { board, agents, tally, .. }: &Matchup| {
            mix_text(0, &format!("{:?}", (board, agents, tally.by_colour, tally.colourless, &tally.lengths)))
        };
        match self
            .digests
            .insert(results.matchups.iter().map(digest).fold(0, u64::wrapping_add), path.to_owned())
        {
            Some(other) if !(self.with_runs.contains(&other) && self.with_runs.contains(path)) => {
                Err(twice(&other, path, "their results are identical"))
            }
            _ => Ok(()),
        }
    }

    fn read_run(&mut self, path: &Path, alone: bool) -> Result<Crosstable> {
        let run = StoredRun::read(path)?;
        self.check_agents(run.experiment().entrants.iter(), path)?;
        self.add_run(&run, path)?;
        if !alone && !run.ledger.is_complete(run.experiment()) {
            let span = run.experiment().span();
            self.notes.push(format!(
                "{} has {} of its {}: `kinarow resume` plays the rest",
                path.display(),
                grouped(run.ledger.next - span.start),
                counted(span.end - span.start, "game")
            ));
        }
        let has_lost_games = run.has_lost_games();
        let StoredRun { manifest, ledger, .. } = run;
        let results = ledger.into_crosstable(&manifest.experiment);
        self.only_run = alone.then_some(OnlyRun { manifest, has_lost_games });
        Ok(results)
    }

    fn add_run(&mut self, run: &StoredRun, path: &Path) -> Result<()> {
        self.with_runs.insert(path.to_owned());
        self.unfinished |= !run.ledger.is_complete(run.experiment());
        if *self.max_plies.get_or_insert(run.experiment().max_plies) != run.experiment().max_plies {
            self.notes.push(format!(
                "{} has another --max-plies than the first run, so its draws mean something else",
                path.display()
            ));
        }
        self.overlap.add(run, path)
    }

    fn check_agents<'a>(
        &mut self,
        entrants: impl Iterator<Item = &'a Arc<Entrant>>,
        path: &Path,
    ) -> Result<()> {
        for entrant in entrants {
            let (known, other) = self
                .agents
                .entry(entrant.name.clone())
                .or_insert_with(|| (agent_identity(entrant), path.to_owned()));
            if *known != agent_identity(entrant) {
                return Err(Error::input(format!(
                    "the agent named {} has another spec, revision, command or clock in {} than in {}: report them apart, or rerun one with name=",
                    entrant.name,
                    path.display(),
                    other.display()
                )));
            }
        }
        Ok(())
    }

    fn absorb(&mut self, results: Crosstable, alone: bool) -> Result<()> {
        self.results.partial |= results.partial;
        self.results.test = results.test.filter(|_| alone);
        let mut loses_intervals = false;
        for matchup in results.matchups {
            let place = self.matchups.place(&matchup)?;
            match self.matchups.all.get_mut(place) {
                Some(own) => {
                    loses_intervals |= own.stated.or(matchup.stated).is_some();
                    own.merge(&matchup);
                }
                None => self.matchups.all.push(matchup),
            }
        }
        if loses_intervals && !self.notes.iter().any(|note| note == POOLED_WIN_RATES) {
            self.notes.push(POOLED_WIN_RATES.to_owned());
        }
        Ok(())
    }
}

/// Finds runs that have played some of the same games.
#[derive(Default)]
pub(crate) struct Overlap {
    /// The pairs that each input has played, by what determines their games.
    played: HashMap<u64, Vec<(Range<u64>, PathBuf)>>,
}

impl Overlap {
    /// Adds the run behind the input at `path`, and refuses it if it repeats an earlier one's games.
    pub fn add(&mut self, run: &StoredRun, path: &Path) -> Result<()> {
        let (experiment, ledger) = (run.experiment(), &run.ledger);
        for (index, pairing) in experiment.pairings.iter().enumerate() {
            // Shards of one experiment have the same seeds, but play different pairs.
            let pairs = experiment.pairs_before(experiment.span().start, index)
                ..experiment.pairs_before(ledger.next, index);
            let played = self.played.entry(experiment.games_identity(pairing)).or_default();
            if let Some((_, other)) =
                played.iter().find(|(other, _)| pairs.start.max(other.start) < pairs.end.min(other.end))
            {
                let [first, second] = experiment.seated(pairing).map(|entrant| &entrant.name);
                return Err(twice(
                    other,
                    path,
                    &format!("both played {first} against {second} with seed {}", experiment.seed),
                ));
            }
            played.push((pairs, path.to_owned()));
        }
        Ok(())
    }
}

pub(super) fn twice(first: &Path, second: &Path, why: &str) -> Error {
    let (first, second) = (first.display(), second.display());
    Error::input(format!("{first} and {second} would count the same games twice, as {why}: leave one out"))
}
