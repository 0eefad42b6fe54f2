//! Writes a run's games as they are counted, and saves checkpoints.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::draft::write_file;
use super::files::{GAMES, LOGS};
use super::folder::Folder;
use super::written::Written;
use crate::error::{Error, Result};
use crate::record::GAMES_HEADER;
use crate::tournament::{Config, Experiment, Ledger, Sink};

/// The least time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(1);
/// A large checkpoint waits this many times its own cost, which keeps that under 2% of the run.
const COST_RATIO: u32 = 50;

pub(crate) struct Journal {
    folder: PathBuf,
    digest: u64,
    games: Option<File>,
    written: Written,
    due: Instant,
    /// The ledger's count of games at the last checkpoint.
    saved: u64,
    /// Whether some counted games failed to reach `games.csv`.
    behind: bool,
    all_transcripts: bool,
}

impl Journal {
    /// Continues `games.csv` after what is `written`, dropping whatever follows that.
    pub fn open(folder: &Folder, experiment: &Experiment, config: &Config, written: Written) -> Result<Self> {
        let path = folder.path().join(GAMES);
        let open = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.set_len(written.bytes)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        let games =
            (!config.no_games).then(open).transpose().map_err(|error| Error::writing(&path, &error))?;
        let mut journal = Self {
            folder: folder.path().to_owned(),
            digest: experiment.digest(),
            games,
            written,
            due: Instant::now() + INTERVAL,
            saved: 0,
            behind: false,
            all_transcripts: config.log,
        };
        if written.bytes == 0 {
            journal.rows(GAMES_HEADER.as_bytes())?;
        }
        Ok(journal)
    }

    /// Saves a checkpoint, unless that would claim games that `games.csv` lacks.
    pub fn save(&mut self, ledger: &Ledger) -> Result<()> {
        if self.behind {
            return Ok(());
        }
        let began = Instant::now();
        Checkpoint { experiment: self.digest, games: self.written, ledger: Cow::Borrowed(ledger) }
            .save(&self.folder)?;
        self.due = Instant::now() + INTERVAL.max(began.elapsed() * COST_RATIO);
        self.saved = ledger.reached();
        Ok(())
    }
}

impl Sink for Journal {
    fn wants_rows(&self) -> bool {
        self.games.is_some()
    }

    fn rows(&mut self, rows: &[u8]) -> Result<()> {
        if let Some(file) = &mut self.games {
            let result = file.write_all(rows);
            self.behind |= result.is_err();
            result.map_err(|error| Error::writing(&self.folder.join(GAMES), &error))?;
            self.written.add(rows);
        }
        Ok(())
    }

    fn wants_all_transcripts(&self) -> bool {
        self.all_transcripts
    }

    fn transcript(&mut self, name: &str, text: &str) -> Result<()> {
        let logs = self.folder.join(LOGS);
        std::fs::create_dir_all(&logs).map_err(|error| Error::writing(&logs, &error))?;
        write_file(&logs.join(format!("{name}.log")), text.as_bytes())
    }

    fn tick(&mut self, ledger: &Ledger) -> Result<()> {
        if Instant::now() >= self.due && ledger.reached() != self.saved { self.save(ledger) } else { Ok(()) }
    }
}
