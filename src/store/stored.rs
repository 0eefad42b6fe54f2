//! A run folder, read back.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::checkpoint::{Checkpoint, damaged};
use super::files::{GAMES, INCOMPLETE, RUN};
use crate::error::{Error, Result};
use crate::tournament::{Config, Experiment, Ledger, recount};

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
        let remedy = match path.join(INCOMPLETE).exists() {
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
            Some(checkpoint) if !checkpoint.ledger.fits(&experiment) => {
                Err(damaged(path, format_args!("it does not match {RUN}")))
            }
            sound => Ok(sound),
        });
        let (ledger, games_bytes) = (Ledger::new(&experiment), 0);
        let mut run = Self { path: path.to_owned(), config, experiment, ledger, games_bytes };
        match checkpoint {
            Ok(Some(checkpoint)) => {
                (run.ledger, run.games_bytes) = (checkpoint.ledger.into_owned(), checkpoint.games_bytes)
            }
            Err(error) if run.games_len().is_none() => return Err(error),
            _ => run.recount()?,
        }
        Ok(run)
    }

    fn games_len(&self) -> Option<u64> {
        self.path.join(GAMES).metadata().ok().map(|metadata| metadata.len()).filter(|_| !self.config.no_games)
    }

    /// Whether `games.csv` still has all the games that the ledger has counted.
    pub fn has_its_games(&self) -> bool {
        self.games_len().unwrap_or(0) >= self.games_bytes
    }

    /// Takes the ledger back to the whole games that `games.csv` holds.
    pub fn recount(&mut self) -> Result<()> {
        let path = self.path.join(GAMES);
        (self.ledger, self.games_bytes) = match self.games_len() {
            Some(_) => File::open(&path)
                .and_then(|file| recount(&self.experiment, BufReader::with_capacity(1 << 20, file)))
                .map_err(|error| Error::reading(&path, &error))?,
            None => (Ledger::new(&self.experiment), 0),
        };
        Ok(())
    }

    /// Whether it has played all its games and written all its files.
    pub fn is_finished(&self) -> bool {
        self.ledger.is_complete(&self.experiment) && !self.path.join(INCOMPLETE).exists()
    }
}
