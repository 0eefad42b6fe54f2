//! Pools the results of run folders, tables and game records, refusing what would mislead.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::import::{self, Copies, MatchupList, RecordCounter};
use crate::arena::experiment::{Manifest, agent_identity};
use crate::arena::folder::files::{GAMES, INCOMPLETE, WIN_RATES};
use crate::arena::folder::{FolderKind, Roster, StoredRun};
use crate::arena::standings::{Crosstable, Matchup};
use crate::error::{Error, Result};
use crate::game::mix_text;
use crate::records::text::STDIN;
use crate::records::{PartialRules, record_files};
use crate::units::{counted, grouped};

const POOLED_WIN_RATES: &str = "a win-rate table's intervals cannot be pooled, so its games count as independent, \
                                which may be too sure: give run folders or games tables instead";

const TWO_AGENTS: &str = "report them apart, or play one again under another name";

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
    /// The files of the runs' agents.
    roster: Roster,
    /// The engines and the agents in memory, which may have changed in a way that no run records.
    unverified: HashSet<String>,
    overlap: Overlap,
    /// The first run's limit on a game's length.
    max_plies: Option<Option<usize>>,
    /// The inputs whose runs are known.
    with_runs: HashSet<PathBuf>,
    /// The inputs whose games are known one by one, so that copies of them are left out.
    with_games: HashSet<PathBuf>,
    /// By a digest of their results, the inputs, each with a digest of its games' lengths if it has them.
    digests: HashMap<u64, Vec<(PathBuf, Option<u64>)>>,
    /// The first two games that each input had of each matchup. Runs of one seed start alike.
    first_pairs: HashMap<(usize, [u64; 2]), PathBuf>,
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
        let mut pool = Self::default();
        let mut records = RecordCounter::new(board);
        let mut inputs = Vec::new();
        for path in paths {
            inputs.push(if StoredRun::is_at(path) { vec![path.clone()] } else { pool.files_at(path)? });
        }
        let mut copies = pool.hold_runs_games(&inputs.concat());
        for (path, files) in paths.iter().zip(inputs) {
            copies.begin_input();
            if StoredRun::is_at(path) {
                pool.add_source(path)?;
                let results = pool.read_run(path, paths.len() == 1)?;
                pool.absorb(results, path, paths.len() == 1)?;
                continue;
            }
            for file in files {
                pool.add_source(&file)?;
                // Between runs, `overlap` knows for certain.
                let mut none = Copies::default();
                let copies = if StoredRun::folder_of(&file).is_some() { &mut none } else { &mut copies };
                if let Some(matchups) = import::read(&file, board, (&mut records, copies), &mut pool.notes)? {
                    pool.add_table(matchups, &file)?;
                }
            }
        }
        if let Some((first, matchups)) = records.finish(&mut pool.notes, &copies)? {
            pool.add_table(matchups, &first)?;
        }
        if copies.found > 0 {
            let games = counted(copies.found, "game");
            pool.notes.push(format!("left out {games} that another input holds too, so each counts once"));
        }
        pool.notes.extend(pool.roster.warnings());
        if !pool.are_all_runs() {
            pool.notes.extend(pool.matchups.warning_about_spellings());
        }
        pool.results.partial |= pool.unfinished;
        pool.results.matchups = std::mem::take(&mut pool.matchups.all);
        Ok(pool)
    }

    /// Begins the search for copies with the games of the runs among the inputs, which always count whole.
    fn hold_runs_games(&mut self, paths: &[PathBuf]) -> Copies {
        let folder = |path: &PathBuf| {
            StoredRun::is_at(path).then(|| path.clone()).or_else(|| StoredRun::folder_of(path))
        };
        if paths.len() == 1 || paths.iter().all(|path| folder(path).is_some()) {
            return Copies::default();
        }
        let mut copies = Copies::among_inputs();
        let board = PartialRules::default();
        for (path, folder) in paths.iter().filter_map(|path| Some((path, folder(path)?))) {
            let readers = (&mut RecordCounter::new(board), &mut copies);
            if import::read(&folder.join(GAMES), board, readers, &mut Vec::new()).is_ok() {
                self.with_games.insert(path.clone());
            }
        }
        copies.found = 0;
        copies
    }

    fn are_all_runs(&self) -> bool {
        self.with_runs.len() == self.sources.len()
    }

    /// The files that a path other than a run's folder stands for. A folder with a table at its top is what is
    /// left of a run, or a report, and that table has all its results.
    fn files_at(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        if FolderKind::of(path)? == Some(FolderKind::Ratings) {
            return Err(Error::input(format!(
                "{} holds ratings on a fixed scale, which no report can pool or change: plot it alone, or name another folder",
                path.display()
            )));
        }
        if FolderKind::of(path)? == Some(FolderKind::Exploits) {
            return Err(Error::input(format!(
                "{} keeps only the games that its agents lost, which cannot be rated: read its exploits.csv, or name another folder",
                path.display()
            )));
        }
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
            let files = counted(others.len() as u64, "file");
            let table = table.display();
            let other = other.display();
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

    fn add_table(&mut self, mut matchups: Vec<Matchup>, path: &Path) -> Result<()> {
        matchups.retain(|matchup| matchup.tally.wdl().games() > 0);
        let mut results = Crosstable { matchups, ..Crosstable::default() };
        // A table is worth reading even if the rest of its run is not.
        if let Some(run) = StoredRun::folder_of(path).and_then(|folder| StoredRun::read(&folder).ok()) {
            // Only agents still named in the table are checked: a rename is how a clash of names is settled.
            self.check_agents(&run, &results.names(), path)?;
            self.add_run(&run, path)?;
            self.notes.extend(run.warning_about(path));
            results
                .matchups
                .iter_mut()
                .for_each(|matchup| matchup.is_sequential = run.experiment().sprt.is_some());
        } else if results
            .matchups
            .iter()
            .all(|matchup| matchup.stated.is_none() && matchup.tally.distinct.count() > 0)
        {
            self.with_games.insert(path.to_owned());
        }
        self.absorb(results, path, false)
    }

    /// Whether it is known, by their seeds or game by game, that two inputs count no game twice.
    fn are_told_apart(&self, one: &Path, other: &Path) -> bool {
        [&self.with_runs, &self.with_games]
            .iter()
            .any(|inputs| inputs.contains(one) && inputs.contains(other))
    }

    /// An input that cannot be told from another by its games is taken for a copy if its results are the same.
    fn check_is_no_copy(&mut self, results: &Crosstable, path: &Path) -> Result<()> {
        let digest = |of: fn(&Matchup) -> String| {
            let digests = results
                .matchups
                .iter()
                .map(|one| mix_text(0, &format!("{:?}", (one.board, &one.agents, of(one)))));
            digests.fold(0, u64::wrapping_add)
        };
        let outcomes = digest(|Matchup { tally, .. }| format!("{:?}", (tally.by_colour, tally.colourless)));
        let has_lengths = results.matchups.iter().all(|matchup| matchup.tally.plies().is_some());
        let lengths = has_lengths.then(|| digest(|matchup| format!("{:?}", matchup.tally.lengths)));
        let copy = self.digests.get(&outcomes).into_iter().flatten().find(|(other, others)| {
            !self.are_told_apart(other, path)
                && lengths.zip(*others).is_none_or(|(own, others)| own == others)
        });
        if let Some((other, _)) = copy.filter(|_| !results.matchups.is_empty()) {
            return Err(twice(other, path, "their results are identical"));
        }
        self.digests.entry(outcomes).or_default().push((path.to_owned(), lengths));
        Ok(())
    }

    fn read_run(&mut self, path: &Path, alone: bool) -> Result<Crosstable> {
        let run = StoredRun::read(path)?;
        let names = Vec::from_iter(run.experiment().entrants.iter().map(|entrant| entrant.name.as_str()));
        self.check_agents(&run, &names, path)?;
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
                "{} has another ⟨max_plies⟩ than the first run, so its draws mean something else",
                path.display()
            ));
        }
        self.overlap.add(run, path)
    }

    /// Refuses a run in which one of these `names` stands for another agent than in an earlier run.
    fn check_agents(&mut self, run: &StoredRun, names: &[&str], path: &Path) -> Result<()> {
        for entrant in
            run.experiment().entrants.iter().filter(|entrant| names.contains(&entrant.name.as_str()))
        {
            let (known, other) = self
                .agents
                .entry(entrant.name.clone())
                .or_insert_with(|| (agent_identity(entrant), path.to_owned()));
            let settings =
                (*known != agent_identity(entrant)).then(|| "spec, revision, command or clock".to_owned());
            if let Some(what) = settings.or_else(|| self.roster.difference(&run.roster, &entrant.name)) {
                return Err(Error::input(format!(
                    "the agent named {} has another {what} in {} than in {}: {TWO_AGENTS}",
                    entrant.name,
                    path.display(),
                    other.display()
                )));
            }
            self.roster.learn(&run.roster, &entrant.name);
            self.unverified
                .extend((entrant.is_engine() || entrant.is_in_memory()).then(|| entrant.name.clone()));
        }
        Ok(())
    }

    fn absorb(&mut self, results: Crosstable, path: &Path, alone: bool) -> Result<()> {
        self.check_is_no_copy(&results, path)?;
        self.results.partial |= results.partial;
        self.results.test = results.test.filter(|_| alone);
        let mut loses_intervals = false;
        for matchup in results.matchups {
            let place = self.matchups.place(&matchup).map_err(|error| error.at(path.display()))?;
            let first_pair = matchup
                .tally
                .samples
                .games
                .first_chunk()
                .map(|games| games.each_ref().map(|game| game.summary.fingerprint));
            let pairing = || matchup.agents.join(" against ");
            if let Some(other) =
                first_pair.and_then(|pair| self.first_pairs.insert((place, pair), path.to_owned()))
                && !self.are_told_apart(&other, path)
            {
                return Err(twice(&other, path, &format!("their first games of {} are the same", pairing())));
            }
            let Some(own) = self.matchups.all.get_mut(place) else {
                self.matchups.all.push(matchup);
                continue;
            };
            let may_have_changed = matchup.agents.iter().any(|agent| self.unverified.contains(agent));
            if may_have_changed && own.openings == matchup.openings && own.contradicts(&matchup) {
                return Err(Error::input(format!(
                    "the score of {} in {} is too far from that in the other inputs for them to be the same agents: {TWO_AGENTS}",
                    pairing(),
                    path.display()
                )));
            }
            loses_intervals |= own.stated.or(matchup.stated).is_some();
            own.merge(&matchup);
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
        let experiment = run.experiment();
        let ledger = &run.ledger;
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
