//! A run from start to end, for every front end: starting, resuming, merging and reporting it. Grading, rating and reviewing too.
//!
//! A caller makes a [`Plan`], checks it with [`Plan::preflight`] and plays it, which gives a [`Publication`]
//! to show. Nothing here prints: a caller that wants progress passes an [`Observer`].

mod grading;
mod plan;
mod publish;
mod rating;
mod repeats;
mod report;
mod reviewing;
mod same_agents;
mod tournament;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::experiment::Manifest;
use crate::formats::text::shell_path;
use crate::runner::{self, Ledger};
use crate::standings::Crosstable;
use crate::store::{Folder, Journal, Roster, Shards, files};
use publish::public_settings;
use repeats::RepeatWatch;

pub use tournament::{Results, Score, Tournament};

pub(crate) use grading::Grading;
pub(crate) use plan::{Plan, Resumption};
pub(crate) use publish::{Drawing, Publication};
pub(crate) use rating::{Rater, Watcher, redraw_ratings};
pub(crate) use report::report;
pub(crate) use reviewing::Reviewing;

/// Receives a run's progress, notes and warnings.
pub(crate) trait Observer {
    /// Something that was done to the folder to get it ready.
    fn note(&mut self, _text: &str) {}
    fn warning(&mut self, _text: &str) {}
    /// Called now and then while the agents of a stored run are checked.
    fn waiting(&mut self) {}
    /// The games that the ledger lacks are about to be played.
    fn started(&mut self, _plan: &Plan, _ledger: &Ledger) {}
    /// Called several times a second.
    fn progressed(&mut self, _plan: &Plan, _ledger: &Ledger) {}
    /// The games have ended or been interrupted, and are saved.
    fn stopped(&mut self, _games: u64, _took: Duration) {}
}

/// Ignores everything.
impl Observer for () {}

impl Plan {
    /// Plays into the run's folder until it is complete or `halt` is set, and writes the results there.
    pub fn play(mut self, halt: &AtomicBool, observer: &mut dyn Observer) -> Result<Publication> {
        let (folder, mut ledger, written) = self.open_folder(halt, observer)?;
        let advice = format!(
            "To go on from the games so far: {}",
            resume_command(folder.path(), self.experiment().has_agents_in_memory())
        );
        let resumable = |error: Error| {
            folder.check_is_held().err().unwrap_or_else(|| Error::failure(format!("{error}\n{advice}")))
        };
        observer.started(&self, &ledger);
        let (began, before) = (Instant::now(), ledger.reached());
        let mut journal = Journal::open(&folder, &self.manifest, &self.roster, written).map_err(resumable)?;
        // An older checkpoint may count games that have just been cut from `games.csv`.
        journal.save(&ledger).map_err(resumable)?;
        let mut repeats = RepeatWatch::default();
        let mut progress = |ledger: &Ledger| {
            repeats.look(self.experiment(), ledger).iter().for_each(|warning| observer.warning(warning));
            observer.progressed(&self, ledger);
        };
        let played =
            runner::run(self.experiment(), &mut ledger, self.threads, &mut journal, &mut progress, halt);
        played.and(journal.save(&ledger)).map_err(resumable)?;
        observer.stopped(ledger.reached().saturating_sub(before), began.elapsed());
        let publication = write_results((&self.manifest, &self.roster), ledger, &folder, self.warnings)
            .map_err(resumable)?;
        if publication.complete {
            folder.finish().map_err(resumable)?;
        }
        Ok(publication)
    }

    /// Plays every game, and writes nothing.
    pub fn play_in_memory(&self) -> Result<Crosstable> {
        let mut ledger = Ledger::new(self.experiment());
        runner::run(
            self.experiment(),
            &mut ledger,
            self.threads,
            &mut (),
            &mut |_| (),
            &AtomicBool::new(false),
        )?;
        Ok(ledger.into_crosstable(self.experiment()))
    }
}

/// Joins the folders of an experiment's shards into the run at `out`.
pub(crate) fn merge(
    shards: &[PathBuf],
    out: &Path,
    force: bool,
    observer: &mut dyn Observer,
) -> Result<Publication> {
    if shards.is_empty() {
        return Err(Error::input("there is nothing to merge: name the shards' folders"));
    } else if shards.iter().any(|shard| files::is_same(shard, out)) {
        return Err(Error::input(format!("{} is one of the shards: choose another --out", out.display())));
    }
    Folder::check(out, force)?;
    let shards = Shards::check(shards)?;
    shards.warnings.iter().for_each(|warning| observer.warning(warning));
    let folder = Folder::create(out, force)?;
    let publication =
        write_results((&shards.manifest, &shards.roster), shards.join(&folder)?, &folder, shards.warnings)?;
    // Whoever sees that it is finished may delete the shards, which are the only other copy.
    folder.sync()?;
    folder.finish().map(|()| publication)
}

/// Writes a run's tables, and its page if it has played every game.
fn write_results(
    (manifest, roster): (&Manifest, &Roster),
    ledger: Ledger,
    folder: &Folder,
    warnings: Vec<String>,
) -> Result<Publication> {
    let publication =
        Publication { input_warnings: warnings, ..Publication::of_run(manifest, ledger, folder.path()) };
    publication.write_tables(folder)?;
    // Charts can take seconds, and whoever interrupts a run wants it to stop.
    if publication.complete && !manifest.output.no_report {
        publication.write_page(
            folder,
            Some(&public_settings(manifest)),
            &Vec::from_iter(roster.warnings()),
            Drawing::usual(manifest.output.png),
        )?;
    }
    Ok(publication)
}

/// What to type to go on with a run. One with agents `in_python` needs them handed in again.
pub(crate) fn resume_command(folder: &Path, in_python: bool) -> String {
    match in_python {
        true => format!("kinarow.resume({:?}, agents=…)", folder.to_string_lossy()),
        false => format!("kinarow resume {}", shell_path(folder)),
    }
}
