//! A run that is ready to play, new or stored, and the warnings to give before it starts.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::publish::{Publication, write_tables};
use super::{Observer, same_agents};
use crate::agent::Registry;
use crate::board::{Playout, Position};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Manifest, Notices, Output, Spec, threads_or_cores};
use crate::gomocup::{EngineSettings, Guard};
use crate::runner::{self, Ledger};
use crate::store::{Checksum, Folder, Roster, StoredRun, files};
use crate::units::{Count, counted};

const LARGE_FILE: f64 = 1e9;

pub(crate) struct Plan {
    pub manifest: Manifest,
    pub threads: usize,
    /// Where the settings could not be taken quite as they were given.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// What to record of the agents. It is filled in as the folder is opened.
    pub(super) roster: Roster,
    /// False for a stored run that only has files left to write.
    has_games: bool,
    /// Taken when the folder is opened.
    origin: Option<Origin>,
}

enum Origin {
    New { out: Option<PathBuf>, force: bool },
    Stored { folder: Folder, run: Box<StoredRun>, force: bool },
}

/// Whether a stored run has anything left to do.
pub(crate) enum Resumption {
    /// Its warnings name the tables that had to be written again.
    Finished(Publication),
    Unfinished(Plan),
}

impl Plan {
    /// A new run. Nothing is started or written yet.
    pub fn new(spec: &Spec, output: &Output, registry: &Registry) -> Result<Self> {
        let (experiment, Notices { notes, revised, .. }) = spec.resolve(registry)?;
        let (threads, manifest) = (experiment.threads(spec.threads)?, Manifest::new(experiment, output)?);
        manifest.experiment.check_can_log(output)?;
        output.out.iter().try_for_each(|out| Folder::check(out, output.force))?;
        let revised =
            revised.iter().map(|change| format!("{change}, so the games will differ from the recorded ones"));
        let warnings = revised.chain(warnings(&manifest, threads)?).collect();
        let origin = Some(Origin::New { out: output.out.clone(), force: output.force });
        Ok(Self { manifest, threads, notes, warnings, roster: Roster::default(), has_games: true, origin })
    }

    /// The rest of the run in a folder, extended to `games` for each pairing if that is given. With `force`, it goes on with
    /// agents that have changed.
    pub fn resume(
        path: &Path,
        games: Option<Count>,
        threads: Option<Count>,
        force: bool,
        registry: &Registry,
    ) -> Result<Resumption> {
        StoredRun::check_is_at(path)?;
        // A finished run needs no lock, so it may be read-only.
        let folder = Folder::open(path);
        let stored = StoredRun::read(path)?;
        let mut manifest = stored.manifest.clone();
        games.map(|games| extend(&mut manifest.experiment, games)).transpose()?;
        // A page or PNGs that `report` has added to the folder are kept up to date.
        manifest.output.no_report &= !path.join(files::PAGE).exists();
        manifest.output.png |= files::has_pngs(path);
        // A finished run whose `games.csv` was moved or deleted is not played again.
        let lacks_rows = || path.join(files::GAMES).exists() && stored.check_games().is_err();
        let has_games = !stored.ledger.is_complete(&manifest.experiment) || lacks_rows();
        if !has_games && stored.is_finished() && !stored.is_recounted {
            let publication = Publication::of_run(&stored.manifest, stored.ledger, path);
            let mut publication = with_tables_mended(publication, folder)?;
            publication.input_warnings.extend(stored.roster.warnings());
            return Ok(Resumption::Finished(publication));
        }
        let roster = stored.roster.clone();
        let origin = Some(Origin::Stored { folder: folder?, run: Box::new(stored), force });
        // With only files left to write, it does not matter whether the agents can still play.
        let manifest = if has_games { with_agents_bound(manifest, registry)? } else { manifest };
        let threads = manifest.experiment.threads(threads)?;
        let warnings = if has_games { warnings(&manifest, threads)? } else { Vec::new() };
        Ok(Resumption::Unfinished(Self {
            manifest,
            threads,
            notes: Vec::new(),
            warnings,
            roster,
            has_games,
            origin,
        }))
    }

    pub fn experiment(&self) -> &Experiment {
        &self.manifest.experiment
    }

    /// The engines that it will start, with their names.
    pub fn engines(&self) -> impl Iterator<Item = (&str, &EngineSettings)> {
        self.experiment().engines().filter(|_| self.has_games)
    }

    /// A guard that ends its engines when it is dropped, if it will start any.
    pub fn guard_engines(&self) -> Option<Guard> {
        self.has_games.then(|| self.experiment().guard_engines()).flatten()
    }

    /// Checks that every board has openings, and that every agent starts and accepts every board.
    pub fn preflight(&self, halt: &AtomicBool) -> Result<()> {
        if self.has_games { runner::preflight(self.experiment(), halt) } else { Ok(()) }
    }

    /// The folder, marked as under way, with the games that it has and their part of `games.csv`.
    pub(super) fn open_folder(
        &mut self,
        halt: &AtomicBool,
        observer: &mut dyn Observer,
    ) -> Result<(Folder, Ledger, Checksum)> {
        match self.origin.take().expect("a plan is played once") {
            Origin::New { out, force } => {
                self.roster = Roster::of(self.experiment());
                let folder = out.map_or_else(|| Folder::fresh("run"), |out| Folder::create(&out, force))?;
                folder.begin(&self.manifest).map_err(Error::into_input)?;
                Ok((folder, Ledger::new(self.experiment()), Checksum::default()))
            }
            Origin::Stored { folder, run: mut stored, force } => {
                if self.has_games {
                    let run = (&self.manifest.experiment, &stored.ledger);
                    same_agents::check(run, &mut self.roster, force, halt, &mut || observer.waiting())?;
                }
                for warning in self.roster.warnings() {
                    observer.warning(&warning);
                    self.warnings.push(warning);
                }
                folder.check_is_held()?;
                stored.repair_games()?.iter().for_each(|note| observer.note(note));
                stored.repair_annotations()?.iter().for_each(|note| observer.note(note));
                folder.begin(&self.manifest)?;
                Ok((folder, stored.ledger, stored.written))
            }
        }
    }
}

/// Writes again any of a finished run's tables that is damaged or gone. Only that needs the `folder`'s lock.
fn with_tables_mended(publication: Publication, folder: Result<Folder>) -> Result<Publication> {
    let damaged = publication.damaged_tables();
    let mended = |file| format!("{file} was damaged or missing, so it has been written again");
    let input_warnings = damaged.iter().map(|table| mended(table.file)).collect();
    if !damaged.is_empty() {
        write_tables(damaged, &folder?)?;
    }
    Ok(Publication { input_warnings, ..publication })
}

fn extend(experiment: &mut Experiment, games: Count) -> Result<()> {
    let recorded = experiment.games;
    experiment.set_games(games)?;
    if experiment.games < recorded {
        return Err(Error::input(format!(
            "the run is of {} for each pairing, and --games can only extend it: give more, or leave it out",
            counted(recorded, "game")
        )));
    } else if experiment.games > recorded && experiment.shard.is_some() {
        return Err(Error::input(
            "a shard cannot be extended, as the others would no longer fit: merge the shards, and extend the whole",
        ));
    }
    Ok(())
}

/// A stored run's manifest, with agents that will play as they did.
fn with_agents_bound(
    Manifest { version, mut experiment, output }: Manifest,
    registry: &Registry,
) -> Result<Manifest> {
    let revised = experiment.bind_agents(registry)?;
    if !revised.is_empty() {
        return Err(Error::input(format!(
            "cannot play on, as the new games would not match the old: {}; resume with kinarow {version}, or see the games so far with `kinarow report`",
            revised.join("; "),
        )));
    }
    Manifest::new(experiment, &output)
}

fn warnings(Manifest { experiment, output, .. }: &Manifest, threads: usize) -> Result<Vec<String>> {
    let (mut warnings, cores) = (Vec::new(), threads_or_cores(None)?);
    let bytes = if output.no_games { 0.0 } else { games_file_bytes(experiment) };
    if bytes > LARGE_FILE {
        warnings.push(format!(
            "games.csv will take about {:.1} GB: add --no-games to keep only the tables",
            bytes / 1e9
        ));
    }
    // A Python function on many threads is one that waits.
    if threads > cores
        && experiment.entrants.iter().any(|entrant| entrant.clock.is_set())
        && !experiment.has_functions()
    {
        warnings.push(format!(
            "{threads} timed games at once on {} will starve each other and may lose on time: use --threads {}",
            counted(cores as u64, "core"),
            cores
        ));
    }
    Ok(warnings)
}

/// An estimate of the size of `games.csv`. Random games are sampled; others seldom outlast ten
/// plies for each stone in a line.
fn games_file_bytes(experiment: &Experiment) -> f64 {
    const SAMPLES: u64 = 32;
    const ROW_OVERHEAD: usize = 46;
    let random_plies = experiment.boards.iter().map(|board| {
        let (start, mut playout) = (Position::new(board.rules), Playout::new(board.rules));
        (0..SAMPLES).map(|seed| playout.play(&start, seed).1.len()).sum::<usize>() / SAMPLES as usize
    });
    let random_plies: Vec<usize> = random_plies.collect();
    let row_bytes = experiment.pairings.iter().map(|pairing| {
        let (rules, seated) = (experiment.boards[pairing.board].rules, experiment.seated(pairing));
        let random = seated.iter().all(|entrant| entrant.is_uniform());
        let plies = random_plies[pairing.board].min(if random { usize::MAX } else { 10 * rules.k() });
        let per_move = 3.0 + rules.rows().saturating_sub(9) as f64 / rules.rows() as f64;
        (ROW_OVERHEAD + seated[0].name.len() + seated[1].name.len()) as f64 + per_move * plies as f64
    });
    let span = experiment.span();
    row_bytes.sum::<f64>() / experiment.pairings.len() as f64 * (span.end - span.start) as f64
}
