//! Writes a run's games as they are counted, and saves checkpoints.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::files::{AtomicFile, CHECKPOINT, GAMES, LOGS, write_file};
use super::folder::Folder;
use crate::error::{Error, Result};
use crate::experiment::Manifest;
use crate::formats::GAMES_HEADER;
use crate::runner::{Ledger, Sink};

/// The least time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(1);
/// A large checkpoint waits this many times its own cost, which keeps that under 2% of the run.
const COST_RATIO: u32 = 50;

pub(crate) struct Journal {
    folder: PathBuf,
    digest: u64,
    games: Option<File>,
    written: Checksum,
    due: Instant,
    /// The ledger's count of games at the last checkpoint.
    saved: u64,
    /// Whether some counted games failed to reach `games.csv`.
    behind: bool,
    all_transcripts: bool,
}

impl Journal {
    /// Continues `games.csv` after what is `written`, dropping whatever follows that.
    pub fn open(folder: &Folder, manifest: &Manifest, written: Checksum) -> Result<Self> {
        let path = folder.path().join(GAMES);
        let open = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.set_len(written.bytes)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        let games = (!manifest.output.no_games)
            .then(open)
            .transpose()
            .map_err(|error| Error::writing(&path, &error))?;
        let mut journal = Self {
            folder: folder.path().to_owned(),
            digest: manifest.experiment.digest(),
            games,
            written,
            due: Instant::now() + INTERVAL,
            saved: 0,
            behind: false,
            all_transcripts: manifest.output.log,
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

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint<'a> {
    /// The experiment's digest, since the ledger knows its pairings only by their places.
    pub experiment: u64,
    /// The part of `games.csv` that holds the games that the ledger has counted.
    pub games: Checksum,
    pub ledger: Cow<'a, Ledger>,
}

impl Checkpoint<'_> {
    pub fn save(&self, folder: &Path) -> Result<()> {
        let mut new_file = AtomicFile::create(&folder.join(CHECKPOINT))?;
        new_file.write_with(|file| Ok(serde_json::to_writer(file, self)?))?;
        // With a `games.csv` a lost checkpoint can be rebuilt, and syncing would wait for all of it.
        new_file.finish(self.games.bytes == 0)
    }

    /// `None` if the run has not saved one yet.
    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(CHECKPOINT);
        match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::reading(&path, &error)),
            Ok(file) => serde_json::from_reader(BufReader::new(file))
                .map(Some)
                .map_err(|error| damaged(&path, &error)),
        }
    }
}

fn damaged(path: &Path, cause: &serde_json::Error) -> Error {
    Error::input(format!(
        "{} is damaged ({cause}): delete it, and `kinarow resume` will play the games again",
        path.display()
    ))
}

/// What a run has written to `games.csv`: how many bytes, and their CRC-32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub bytes: u64,
    crc32: u32,
}

impl Checksum {
    pub(super) fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        *self = Self { bytes: self.bytes + bytes.len() as u64, crc32: hasher.finalize() };
    }
}
