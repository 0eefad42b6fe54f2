//! Writes a run's games as they are counted, and saves checkpoints.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::checksum::Checksum;
use super::files::{ANNOTATIONS, GAMES, LOGS};
use super::locked::Folder;
use super::roster::Roster;
use crate::arena::experiment::Manifest;
use crate::arena::runner::{Ledger, Sink};
use crate::error::{Error, Result};
use crate::records::{ANNOTATIONS_HEADER, GAMES_HEADER, TranscriptLine};

const INTERVAL: Duration = Duration::from_secs(1);
/// A large checkpoint waits this many times its own cost, which keeps that under 2% of the run.
const COST_RATIO: u32 = 50;

pub(crate) struct Journal<'a> {
    folder: &'a Folder,
    digest: u64,
    roster: &'a Roster,
    games: Option<File>,
    annotations: Option<File>,
    written: Checksum,
    /// The least time between checkpoints.
    interval: Duration,
    due: Instant,
    /// The ledger's count of games at the last checkpoint.
    saved: u64,
    /// Whether some counted games failed to reach `games.csv`.
    behind: bool,
    all_transcripts: bool,
}

impl<'a> Journal<'a> {
    /// Continues `games.csv` after what is `written`, dropping whatever follows that.
    pub fn open(
        folder: &'a Folder,
        manifest: &Manifest,
        roster: &'a Roster,
        written: Checksum,
    ) -> Result<Self> {
        let path = folder.file(GAMES)?;
        let open = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.set_len(written.bytes)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        let games = (!manifest.output.no_games)
            .then(open)
            .transpose()
            .map_err(|error| Error::writing(&path, &error))?;
        let path = folder.file(ANNOTATIONS)?;
        let open = || {
            let mut file = File::options().append(true).create(true).open(&path)?;
            let header = if file.metadata()?.len() == 0 { ANNOTATIONS_HEADER } else { "" };
            file.write_all(header.as_bytes()).map(|()| file)
        };
        let annotations =
            manifest.output.annotate.then(open).transpose().map_err(|error| Error::writing(&path, &error))?;
        // A Python function's game may have been paid for, so it is saved as soon as it ends.
        let interval = if manifest.experiment.has_functions() { Duration::ZERO } else { INTERVAL };
        let mut journal = Self {
            interval,
            folder,
            roster,
            digest: manifest.experiment.digest(),
            games,
            annotations,
            written,
            due: Instant::now() + interval,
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
        Checkpoint::save(self.folder, self.digest, self.written, ledger, self.roster)?;
        self.due = Instant::now() + self.interval.max(began.elapsed() * COST_RATIO);
        self.saved = ledger.reached();
        Ok(())
    }
}

impl Sink for Journal<'_> {
    fn wants_rows(&self) -> bool {
        self.games.is_some()
    }

    fn rows(&mut self, rows: &[u8]) -> Result<()> {
        if let Some(file) = &mut self.games {
            let result = file.write_all(rows);
            self.behind |= result.is_err();
            result.map_err(|error| Error::writing(&self.folder.path().join(GAMES), &error))?;
            self.written.add(rows);
        }
        Ok(())
    }

    fn wants_annotations(&self) -> bool {
        self.annotations.is_some()
    }

    fn annotations(&mut self, rows: &str) -> Result<()> {
        let result = self.annotations.iter_mut().try_for_each(|file| file.write_all(rows.as_bytes()));
        self.behind |= result.is_err();
        result.map_err(|error| Error::writing(&self.folder.path().join(ANNOTATIONS), &error))
    }

    fn answers(&mut self, _: u64, lines: Vec<TranscriptLine>) -> Result<()> {
        let result = self
            .folder
            .add_transcripts(String::from_iter(lines.iter().map(TranscriptLine::to_text)).as_bytes());
        self.behind |= result.is_err();
        result
    }

    fn wants_all_transcripts(&self) -> bool {
        self.all_transcripts
    }

    fn transcript(&mut self, name: &str, text: &str) -> Result<()> {
        self.folder.write_in(LOGS, &format!("{name}.log"), text.as_bytes())
    }

    fn tick(&mut self, ledger: &Ledger) -> Result<()> {
        if Instant::now() >= self.due && ledger.reached() != self.saved { self.save(ledger) } else { Ok(()) }
    }
}
