//! A run folder, read back.

use std::path::{Path, PathBuf};

use super::checkpoint::{Checkpoint, damaged};
use super::files::{CHECKPOINT, GAMES, INCOMPLETE, RUN, WIN_RATES};
use super::games_file::GamesFile;
use crate::error::{Error, Result};
use crate::tournament::{Config, Experiment, Ledger};

pub(crate) struct StoredRun {
    pub path: PathBuf,
    pub config: Config,
    /// With its agents as they were recorded, so it can be read but not played.
    pub experiment: Experiment,
    pub ledger: Ledger,
    /// How much of `games.csv` holds the ledger's games.
    pub games_bytes: u64,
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
        let config = Config::read(&path.join(RUN))?;
        let experiment = config.as_recorded().map_err(|error| error.at(path.join(RUN).display()))?;
        let checkpoint = Checkpoint::load(path).and_then(|checkpoint| match checkpoint {
            Some(checkpoint)
                if checkpoint.pairings == experiment.digest() && !checkpoint.ledger.fits(&experiment) =>
            {
                Err(damaged(path, format_args!("it does not match {RUN}")))
            }
            sound => Ok(sound),
        });
        let games = GamesFile::new(path, &experiment);
        let has_games = !config.no_games && games.path.exists();
        let (ledger, games_bytes) = match checkpoint {
            Ok(Some(checkpoint)) if checkpoint.pairings != experiment.digest() => return Err(edited(path)),
            Ok(Some(checkpoint)) if config.no_games => (checkpoint.ledger.into_owned(), 0),
            Ok(Some(checkpoint)) => (checkpoint.ledger.into_owned(), checkpoint.games_bytes),
            _ if has_games => games.recount()?.ok_or_else(|| beyond_recount(path))?,
            Ok(None) => (Ledger::new(&experiment), 0),
            Err(error) => return Err(error),
        };
        Ok(Self { path: path.to_owned(), config, experiment, ledger, games_bytes })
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
        !self.ledger.is_complete(&self.experiment) && !self.is_under_way()
    }

    /// Whether it has played all its games and written all its files.
    pub fn is_finished(&self) -> bool {
        self.ledger.is_complete(&self.experiment) && !self.is_under_way()
    }
}

fn edited(folder: &Path) -> Error {
    Error::input(format!(
        "{} has other names, boards or seed than its games were played with: undo the change. \
         To relabel agents, edit a copy of {WIN_RATES} and report that",
        folder.join(RUN).display()
    ))
}

pub(super) fn beyond_recount(folder: &Path) -> Error {
    Error::input(format!(
        "{} has no sound {CHECKPOINT}, and its {GAMES} is not as the run wrote it: put either back, \
         or give {GAMES} itself to `kinarow report`",
        folder.display()
    ))
}
