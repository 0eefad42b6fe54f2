//! Pools the results of run folders, tables and game records, refusing what would mislead.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{GAMES, INCOMPLETE, WIN_RATES};
use super::import::{self, MatchupList, RecordCounter};
use super::stored::StoredRun;
use crate::board::mix_text;
use crate::error::{Error, Result};
use crate::experiment::{Manifest, agent_identity};
use crate::formats::text::STDIN;
use crate::formats::{PartialRules, record_files};
use crate::referee::Entrant;
use crate::standings::{Crosstable, Matchup, Tally};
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
    /// Each input, by the run folder or file that it stands for.
    sources: HashMap<PathBuf, PathBuf>,
    /// Each name's identity, and the first input that had it.
    agents: HashMap<String, (u64, PathBuf)>,
    overlap: Overlap,
    /// The first run's limit on a game's length.
    max_plies: Option<Option<usize>>,
    /// The inputs whose runs are known.
    with_runs: HashSet<PathBuf>,
    /// A digest of each input's results.
    digests: HashMap<u64, PathBuf>,
    /// The first two games that each input had of each matchup. Runs of one seed start alike.
    first_pairs: HashSet<(usize, [u64; 2])>,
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
    pub fn read(paths: &[PathBuf], board: PartialRules) -> Result<Self> {
        let (mut pool, mut records) = (Self::default(), RecordCounter::new(board));
        for path in paths {
            if StoredRun::is_at(path) {
                pool.add_source(path)?;
                let results = pool.read_run(path, paths.len() == 1)?;
                pool.absorb(results, path, paths.len() == 1)?;
                continue;
            }
            for file in pool.files_at(path)? {
                pool.add_source(&file)?;
                if let Some(matchups) = import::read(&file, board, &mut records, &mut pool.notes)? {
                    pool.add_table(Crosstable { matchups, ..Crosstable::default() }, &file)?;
                }
            }
        }
        if let Some((first, matchups)) = records.finish(&mut pool.notes)? {
            pool.absorb(Crosstable { matchups, ..Crosstable::default() }, &first, false)?;
        }
        if !pool.are_all_runs() {
            pool.notes.extend(pool.matchups.warning_about_spellings());
        }
        pool.results.partial |= pool.unfinished;
        pool.results.matchups = std::mem::take(&mut pool.matchups.all);
        Ok(pool)
    }

    fn are_all_runs(&self) -> bool {
        self.with_runs.len() == self.sources.len()
    }

    /// The files that a path other than a run's folder stands for. A folder with a table at its top is what is
    /// left of a run, or a report, and that table has all its results.
    fn files_at(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        super::ratings::check_holds_no_ratings(path)?;
        let Some(table) =
            [GAMES, WIN_RATES].map(|name| path.join(name)).into_iter().find(|file| file.is_file())
        else {
            if path.join(INCOMPLETE).exists() {
                StoredRun::check_is_at(path)?;
            }
            return record_files(path, &mut self.notes);
        };
        let mut others = record_files(path, &mut Vec::new()).unwrap_or_default();
        others.retain(|file| *file != table);
        self.notes.extend(others.first().map(|other| {
            let (files, table, other) =
                (counted(others.len() as u64, "file"), table.display(), other.display());
            format!("read {table} and passed over {files} of games, such as {other}: name any that it lacks")
        }));
        Ok(vec![table])
    }

    fn add_source(&mut self, path: &Path) -> Result<()> {
        let real = if path == Path::new(STDIN) { Ok(path.to_owned()) } else { path.canonicalize() };
        let real = real.map_err(|error| Error::reading(path, &error))?;
        match self.sources.insert(StoredRun::folder_of(path).unwrap_or(real), path.to_owned()) {
            Some(other) => Err(twice(&other, path, "they are the same results")),
            None => Ok(()),
        }
    }

    fn add_table(&mut self, results: Crosstable, path: &Path) -> Result<()> {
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
        self.absorb(results, path, false)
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

    fn absorb(&mut self, results: Crosstable, path: &Path, alone: bool) -> Result<()> {
        self.check_is_no_copy(&results, path)?;
        self.results.partial |= results.partial;
        self.results.test = results.test.filter(|_| alone);
        // Between runs, `overlap` knows for certain.
        let are_all_runs = self.are_all_runs();
        let (mut loses_intervals, mut shared) = (false, None);
        for matchup in results.matchups {
            let place = self.matchups.place(&matchup).map_err(|error| error.at(path.display()))?;
            let first_pair = matchup
                .tally
                .samples
                .0
                .first_chunk()
                .map(|games| games.each_ref().map(|game| game.summary.fingerprint));
            let starts_again = first_pair.is_some_and(|pair| !self.first_pairs.insert((place, pair)));
            match self.matchups.all.get_mut(place) {
                Some(own) => {
                    loses_intervals |= own.stated.or(matchup.stated).is_some();
                    if !are_all_runs && (starts_again || share_most_games(&own.tally, &matchup.tally)) {
                        shared = Some(matchup.agents.join(" against "));
                    }
                    own.merge(&matchup);
                }
                None => self.matchups.all.push(matchup),
            }
        }
        self.notes.extend(shared.map(|pairing| {
            format!(
                "{} has some of the same games of {pairing} as another input, and they are counted twice: if \
                 both come from one seed, leave the shorter out",
                path.display()
            )
        }));
        if loses_intervals && !self.notes.iter().any(|note| note == POOLED_WIN_RATES) {
            self.notes.push(POOLED_WIN_RATES.to_owned());
        }
        Ok(())
    }
}

/// Whether two tallies that hardly repeat themselves have most of the smaller one's games in common.
fn share_most_games(one: &Tally, other: &Tally) -> bool {
    let is_varied = |tally: &Tally| 10 * tally.distinct.count() > 9 * tally.wdl().games();
    let (mut both, counts) = (one.distinct.clone(), [one, other].map(|tally| tally.distinct.count()));
    both.merge(&other.distinct);
    both.is_exact()
        && is_varied(one)
        && is_varied(other)
        && 2 * (counts[0] + counts[1] - both.count()) > counts[0].min(counts[1])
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
