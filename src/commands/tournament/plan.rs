//! A run that is ready to play, new or stored, and the warnings to give before it starts.

use super::{ResumeRequest, same_agents};
use crate::agents::Registry;
use crate::agents::gomocup::EngineSettings;
use crate::arena::experiment::{Experiment, Manifest, Notices, Output, Spec, threads_or_cores};
use crate::arena::folder::{Checksum, Folder, Roster, StoredRun, files};
use crate::arena::runner::Ledger;
use crate::commands::report::Publication;
use crate::commands::{Level, Monitor};
use crate::error::{Error, Result};
use crate::game::{Playout, Position};
use crate::render::files::write_tables;
use crate::units::{Count, counted};

const LARGE_FILE: f64 = 1e9;

pub(crate) struct Plan {
    pub manifest: Manifest,
    /// As it was asked for, where the manifest has only what lasts.
    pub output: Output,
    pub threads: usize,
    pub(super) are_threads_given: bool,
    pub(super) is_seed_drawn: bool,
    /// Where the settings could not be taken quite as they were given.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// What to record of the agents. It is filled in as the folder is opened.
    pub(super) roster: Roster,
    /// False for a stored run that only has files left to write.
    pub(super) has_games: bool,
    /// The run that it goes on with, until its folder is opened.
    stored: Option<(Folder, Box<StoredRun>)>,
}

/// Whether a stored run has anything left to do.
pub(crate) enum Resumption {
    /// Its warnings name the tables that had to be written again.
    Finished(Publication),
    Unfinished(Plan),
}

impl Plan {
    /// A new run. Nothing is started or written yet.
    pub fn new(spec: &Spec, output: Output, registry: &Registry) -> Result<Self> {
        let (experiment, Notices { notes, revised, .. }) = spec.resolve(registry)?;
        let mut plan = Self::of(Manifest::new(experiment, &output)?, output, spec.threads, true)?;
        plan.output.out.iter().try_for_each(|out| Folder::check(out, plan.output.force))?;
        let revised =
            revised.iter().map(|change| format!("{change}, so the games will differ from the recorded ones"));
        plan.warnings.splice(..0, revised);
        Ok(Self { notes, is_seed_drawn: spec.seed.is_none(), ..plan })
    }

    fn of(manifest: Manifest, output: Output, asked: Option<Count>, has_games: bool) -> Result<Self> {
        let threads = manifest.experiment.threads(asked)?;
        Ok(Self {
            warnings: if has_games { warnings(&manifest, threads)? } else { Vec::new() },
            manifest,
            output,
            threads,
            are_threads_given: asked.is_some(),
            is_seed_drawn: false,
            notes: Vec::new(),
            roster: Roster::default(),
            has_games,
            stored: None,
        })
    }

    /// The rest of a stored run.
    pub fn resume(request: &ResumeRequest, registry: &Registry) -> Result<Resumption> {
        let &ResumeRequest { folder: ref path, games, threads, force, .. } = request;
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
        let folder = folder?;
        // With only files left to write, it does not matter whether the agents can still play.
        let manifest = if has_games { with_agents_bound(manifest, registry)? } else { manifest };
        let plan = Self::of(manifest, Output { force, ..Output::default() }, threads, has_games)?;
        Ok(Resumption::Unfinished(Self {
            roster: stored.roster.clone(),
            stored: Some((folder, Box::new(stored))),
            ..plan
        }))
    }

    pub fn experiment(&self) -> &Experiment {
        &self.manifest.experiment
    }

    /// The engines that it will start, with their names.
    pub fn engines(&self) -> impl Iterator<Item = (&str, &EngineSettings)> {
        self.experiment().engines().filter(|_| self.has_games)
    }

    /// The folder, marked as under way, with the games that it has and their part of `games.csv`.
    pub(super) fn open_folder(&mut self, monitor: Monitor<'_>) -> Result<(Folder, Ledger, Checksum)> {
        let Output { out, force, .. } = &self.output;
        let Some((folder, mut stored)) = self.stored.take() else {
            self.roster = Roster::of(&self.manifest.experiment);
            let folder = out.as_ref().map_or_else(
                || Folder::fresh(&monitor.front.results(), "run"),
                |out| Folder::create(out, *force),
            )?;
            folder.begin(&self.manifest).map_err(Error::into_input)?;
            return Ok((folder, Ledger::new(self.experiment()), Checksum::default()));
        };
        if self.has_games {
            let halt = monitor.front.halt();
            let tick = &mut || monitor.front.poll();
            same_agents::check(
                &self.manifest.experiment,
                &stored.ledger,
                &mut self.roster,
                *force,
                &halt,
                tick,
            )?;
        }
        self.warnings.extend(self.roster.warnings().inspect(|warning| monitor.warning(warning)));
        folder.check_is_held()?;
        // Even a quiet run says what it has done to the user's files.
        stored.repair_games()?.iter().for_each(|note| monitor.front.say(Level::Note, note));
        stored.repair_annotations()?.iter().for_each(|note| monitor.front.say(Level::Note, note));
        stored.repair_transcripts()?;
        folder.begin(&self.manifest)?;
        Ok((folder, stored.ledger, stored.written))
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
            "the run is of {} for each pairing, and ⟨games⟩ can only extend it: give more, or leave it out",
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
    let mut warnings = Vec::new();
    let cores = threads_or_cores(None)?;
    let bytes = if output.no_games { 0.0 } else { games_file_bytes(experiment) };
    if bytes > LARGE_FILE {
        warnings.push(format!(
            "games.csv will take about {:.1} GB: add ⟨no_games=true⟩ to keep only the tables",
            bytes / 1e9
        ));
    }
    // A Python function on many threads is one that waits.
    if threads > cores
        && experiment.entrants.iter().any(|entrant| entrant.clock.is_set())
        && !experiment.has_functions()
    {
        warnings.push(format!(
            "{threads} timed games at once on {} will starve each other and may lose on time: use ⟨threads={}⟩",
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
        let start = Position::new(board.rules);
        let mut playout = Playout::new(board.rules);
        (0..SAMPLES).map(|seed| playout.play(&start, seed).1.len()).sum::<usize>() / SAMPLES as usize
    });
    let random_plies: Vec<usize> = random_plies.collect();
    let row_bytes = experiment.pairings.iter().map(|pairing| {
        let rules = experiment.boards[pairing.board].rules;
        let seated = experiment.seated(pairing);
        let random = seated.iter().all(|entrant| entrant.is_uniform());
        let plies = random_plies[pairing.board].min(if random { usize::MAX } else { 10 * rules.k() });
        let per_move = 3.0 + rules.rows().saturating_sub(9) as f64 / rules.rows() as f64;
        (ROW_OVERHEAD + seated[0].name.len() + seated[1].name.len()) as f64 + per_move * plies as f64
    });
    let span = experiment.span();
    row_bytes.sum::<f64>() / experiment.pairings.len() as f64 * (span.end - span.start) as f64
}
