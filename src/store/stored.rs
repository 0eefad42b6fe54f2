//! A run folder, read back.

use std::path::{Path, PathBuf};

use super::files::{CHECKPOINT, GAMES, INCOMPLETE, RUN, WIN_RATES};
use super::games_file::GamesFile;
use super::journal::{Checkpoint, Checksum};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Manifest};
use crate::runner::Ledger;

pub(crate) struct StoredRun {
    pub path: PathBuf,
    /// With its agents as they were recorded, so it can be read but not played.
    pub manifest: Manifest,
    pub ledger: Ledger,
    /// The part of `games.csv` that holds the ledger's games.
    pub written: Checksum,
    /// Whether the ledger was counted from `games.csv`, so that the folder's tables may not agree with it.
    pub is_recounted: bool,
}

impl StoredRun {
    pub fn is_at(path: &Path) -> bool {
        path.join(RUN).is_file()
    }

    pub fn check_is_at(path: &Path) -> Result<()> {
        let remedy = match path.join(INCOMPLETE).exists() && !path.join(WIN_RATES).exists() {
            true => "it was stopped before its first game, so start it again with `kinarow tournament`",
            false => "name a folder that `kinarow tournament` wrote",
        };
        Self::is_at(path)
            .then_some(())
            .ok_or_else(|| Error::input(format!("{} has no {RUN}: {remedy}", path.display())))
    }

    /// Reads a run as far as its checkpoint goes. If there is no sound one, `games.csv` stands in.
    pub fn read(path: &Path) -> Result<Self> {
        Self::check_is_at(path)?;
        let manifest = Manifest::read(&path.join(RUN))?;
        let Manifest { experiment, output, .. } = &manifest;
        let games = GamesFile::new(path, experiment);
        let has_games = !output.no_games && games.path.exists();
        let checkpoint = path.join(CHECKPOINT);
        let misfit =
            format!("{} does not match {RUN}: undo any edit to its games or shard", checkpoint.display());
        let lost =
            format!("{} is missing or damaged, so the games must be counted again", checkpoint.display());
        let recount =
            |why: String| games.recount_any().map(|counted| (counted, true)).map_err(|error| error.at(why));
        let ((ledger, written), is_recounted) = match Checkpoint::load(path) {
            Ok(Some(saved)) if saved.experiment != experiment.digest() => return Err(edited(path)),
            Ok(Some(saved)) if saved.ledger.fits(experiment) => {
                let written = if output.no_games { Checksum::default() } else { saved.games };
                ((saved.ledger.into_owned(), written), false)
            }
            Ok(Some(_)) if has_games => recount(format!("{misfit}. If there was none"))?,
            Ok(Some(_)) => {
                let remedy = format!("delete {CHECKPOINT}, and `kinarow resume` will play the games again");
                return Err(Error::input(format!("{misfit}. If there was none, {remedy}")));
            }
            _ if has_games => recount(lost)?,
            Ok(None) => ((Ledger::new(experiment), Checksum::default()), false),
            Err(error) => return Err(error),
        };
        Ok(Self { path: path.to_owned(), manifest, ledger, written, is_recounted })
    }

    pub fn experiment(&self) -> &Experiment {
        &self.manifest.experiment
    }

    /// The run that wrote a table, if the table is still in its folder.
    pub fn folder_of(table: &Path) -> Option<PathBuf> {
        let table = table.canonicalize().ok()?;
        let is_own = table.is_file() && [GAMES, WIN_RATES].iter().any(|name| table.ends_with(name));
        table.parent().filter(|folder| is_own && Self::is_at(folder)).map(Path::to_owned)
    }

    pub(super) fn is_under_way(&self) -> bool {
        self.path.join(INCOMPLETE).exists()
    }

    /// Whether it was finished once, and its tables count games that it no longer has.
    pub fn has_lost_games(&self) -> bool {
        !self.ledger.is_complete(self.experiment()) && !self.is_under_way()
    }

    /// Whether it has played all its games and written all its files.
    pub fn is_finished(&self) -> bool {
        self.ledger.is_complete(self.experiment()) && !self.is_under_way()
    }
}

fn edited(folder: &Path) -> Error {
    Error::input(format!(
        "{} or its book has been edited since its games were played: undo the change, and give new settings \
         to `kinarow tournament --config`. To relabel agents, edit a copy of {WIN_RATES} and report that",
        folder.join(RUN).display()
    ))
}
