//! Pools the results of run folders and tables, refusing what would mislead.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::files::{GAMES, WIN_RATES};
use super::import;
use super::roster::Roster;
use super::stored::StoredRun;
use crate::board::mix_text;
use crate::error::{Error, Result};
use crate::tournament::{AgentConfig, Config, Contest, Experiment, Results};

const POOLED_WIN_RATES: &str = "a win-rate table's intervals cannot be pooled, so its games count as independent, \
                                which may be too sure: give run folders or games tables instead";

/// The results of several inputs together.
#[derive(Default)]
pub(crate) struct Pool {
    pub results: Results,
    pub notes: Vec<String>,
    /// The run, if it is the only input.
    pub only_run: Option<(Experiment, Config)>,
    /// Each input, with the run folder or file that it stands for.
    sources: Vec<(PathBuf, PathBuf)>,
    agents: HashMap<String, (AgentConfig, PathBuf)>,
    /// The pairs that runs have played, by what determines their games.
    played: HashMap<u64, Vec<(Range<u64>, PathBuf)>>,
    /// A digest of each input's results.
    digests: HashMap<u64, PathBuf>,
    roster: Roster,
}

impl Pool {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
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
        Ok(pool)
    }

    fn add_source(&mut self, path: &Path) -> Result<()> {
        let real = path.canonicalize().map_err(|error| Error::reading(path, &error))?;
        let is_own_table = real.is_file() && [GAMES, WIN_RATES].iter().any(|name| real.ends_with(name));
        let source = real
            .parent()
            .filter(|parent| is_own_table && StoredRun::is_at(parent))
            .unwrap_or(&real)
            .to_owned();
        if let Some((other, _)) = self.sources.iter().find(|(_, other)| *other == source) {
            return Err(twice(other, path, "they are the same results"));
        }
        self.sources.push((path.to_owned(), source));
        Ok(())
    }

    fn read_table(&mut self, path: &Path) -> Result<Results> {
        let inside = [GAMES, WIN_RATES].map(|name| path.join(name)).into_iter().find(|file| file.is_file());
        if path.is_dir() && inside.is_none() {
            StoredRun::check_is_at(path)?;
        }
        import::read(inside.as_deref().unwrap_or(path), &mut self.notes)
    }

    /// A table has no seed to go by, so it is taken for a copy if its results are another input's.
    fn check_is_no_copy(&mut self, results: &Results, path: &Path) -> Result<()> {
        let digest = |Contest { board, agents, tally, .. }: &Contest| {
            mix_text(0, &format!("{:?}", (board, agents, tally.by_colour, tally.colourless, &tally.lengths)))
        };
        match self
            .digests
            .insert(results.contests.iter().map(digest).fold(0, u64::wrapping_add), path.to_owned())
        {
            Some(other) if !(StoredRun::is_at(&other) && StoredRun::is_at(path)) => {
                Err(twice(&other, path, "their results are identical"))
            }
            _ => Ok(()),
        }
    }

    fn read_run(&mut self, path: &Path, alone: bool) -> Result<Results> {
        let StoredRun { config, experiment, ledger, .. } = StoredRun::read(path)?;
        for entrant in &experiment.entrants {
            let (known, other) = self
                .agents
                .entry(entrant.name.clone())
                .or_insert_with(|| (entrant.to_config(), path.to_owned()));
            if known.identity() != entrant.to_config().identity() {
                return Err(Error::input(format!(
                    "the agent named {} has another spec, revision, command or clock in {} than in {}: report them apart, or rerun one with name=",
                    entrant.name,
                    path.display(),
                    other.display()
                )));
            }
        }
        for (index, pairing) in experiment.pairings.iter().enumerate() {
            // Shards of one experiment have the same seeds, but play different pairs.
            let pairs = experiment.pairs_before(experiment.span().start, index)
                ..experiment.pairs_before(ledger.next, index);
            let openings = &experiment.boards[pairing.board].openings;
            let book = openings.book().map(|book| book.digest()).unwrap_or_default();
            let played = self.played.entry(mix_text(pairing.seed(book), &openings.to_string())).or_default();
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
        let results = Results::new(&experiment, ledger);
        self.only_run = alone.then_some((experiment, config));
        Ok(results)
    }

    fn absorb(&mut self, results: Results, alone: bool) -> Result<()> {
        self.results.partial |= results.partial;
        self.results.test = results.test.filter(|_| alone);
        let mut loses_intervals = false;
        for contest in results.contests {
            let all = &mut self.results.contests;
            match all.get_mut(self.roster.number(&contest)?) {
                Some(own) => {
                    loses_intervals |= own.stated.or(contest.stated).is_some();
                    own.merge(&contest);
                }
                None => all.push(contest),
            }
        }
        if loses_intervals && !self.notes.iter().any(|note| note == POOLED_WIN_RATES) {
            self.notes.push(POOLED_WIN_RATES.to_owned());
        }
        Ok(())
    }
}

fn twice(first: &Path, second: &Path, why: &str) -> Error {
    let (first, second) = (first.display(), second.display());
    Error::input(format!("{first} and {second} would count the same games twice, as {why}: leave one out"))
}
