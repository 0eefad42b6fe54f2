//! Gets a stored run's games ready to be added to or merged, losing none that it has.

use std::cmp::Ordering;
use std::path::Path;

use super::atomic::AtomicFile;
use super::files::{self, CHECKPOINT, GAMES, RUN};
use super::games_file::{GamesFile, Tail};
use super::journal::Checksum;
use super::stored::StoredRun;
use crate::error::{Error, Result};
use crate::formats::GAMES_HEADER;

/// How a `games.csv` that has all its games holds them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Saved {
    AsWritten,
    /// By another program, with other line ends, say, or more columns.
    Again,
}

impl StoredRun {
    fn games(&self) -> GamesFile<'_> {
        GamesFile::new(&self.path, self.experiment())
    }

    /// Whether `games.csv` can be added to as it is. Only a run under way has rows past its checkpoint.
    fn games_are_as_written(&self) -> bool {
        let (games, bytes) = (self.games(), self.written.bytes);
        let has_no_more = games.path.metadata().is_ok_and(|file| file.len() == bytes);
        bytes > 0
            && (has_no_more || self.is_under_way())
            && games.measure(bytes).is_ok_and(|found| found == self.written)
    }

    /// Refuses a run whose `games.csv` does not hold the games that it played.
    pub fn check_games(&self) -> Result<Saved> {
        if self.manifest.output.no_games || self.games_are_as_written() {
            return Ok(Saved::AsWritten);
        }
        let problem = match self.restore_games(&mut |_| Ok(()))? {
            Ordering::Less => "has lost some of its games: `kinarow resume` plays them again",
            Ordering::Greater if !self.is_under_way() => {
                "has rows after the run's last game: `kinarow resume` sets them aside"
            }
            _ => return Ok(Saved::Again),
        };
        Err(Error::input(format!("{} {problem}", self.games().path.display())))
    }

    /// A warning for whoever reads `table`, if it is the run's `games.csv` and is not the whole run.
    pub fn doubt_about(&self, table: &Path) -> Option<String> {
        let is_whole = || match self.manifest.output.no_games {
            // It was kept up once, and the run may have gone on without it.
            true => self.games().restore(self.ledger.next, &mut |_| Ok(())).is_ok_and(Ordering::is_eq),
            false => self.check_games().is_ok(),
        };
        (table.ends_with(GAMES) && !is_whole())
            .then(|| format!("{} no longer holds just the games that its run played", table.display()))
    }

    /// Passes on the rows of `games.csv` as the run wrote them.
    pub(super) fn pass_games(&self, saved: Saved, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut header = GAMES_HEADER.len();
        let mut write_rows = |bytes: &[u8]| {
            let skipped = header.min(bytes.len());
            header -= skipped;
            write(&bytes[skipped..])
        };
        match saved {
            Saved::AsWritten => self.games().copy(self.written.bytes, &mut write_rows),
            Saved::Again => self.restore_games(&mut write_rows).map(drop),
        }
    }

    /// Passes on `games.csv` as the run wrote it, and says whether it has fewer rows or more.
    fn restore_games(&self, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<Ordering> {
        let (games, mut restored) = (self.games(), Checksum::default());
        let rows = games.restore(self.ledger.next, &mut |bytes| {
            restored.add(bytes);
            write(bytes)
        })?;
        if rows.is_ge() && restored != self.written { Err(altered(&games.path)) } else { Ok(rows) }
    }

    /// Makes `games.csv` fit to be added to, and says what that took. The folder must be locked.
    pub fn mend_games(&mut self) -> Result<Vec<String>> {
        let (games, counted) = (self.games(), self.ledger.next);
        let mut notes = Vec::new();
        if self.manifest.output.no_games || self.games_are_as_written() {
            return Ok(notes);
        }
        let (mut ledger, mut written, tail) = match games.path.exists() {
            true => games.recount()?,
            false if counted == self.experiment().span().start => {
                (self.ledger.clone(), Checksum::default(), Tail::Nothing)
            }
            false => return Err(missing(&games.path)),
        };
        // A short tail is no torn write if every counted game is there: a person or an editor made it.
        let has_every_game = || self.restore_games(&mut |_| Ok(())).is_ok_and(Ordering::is_ge);
        if tail == Tail::Longer || (tail == Tail::Torn && has_every_game()) {
            notes.push(self.rewrite_games()?);
            let tail;
            (ledger, written, tail) = games.recount()?;
            if tail == Tail::Longer {
                return Err(altered(&games.path));
            }
        }
        if ledger.next < counted {
            notes.push(format!(
                "{GAMES} is shorter than the checkpoint says, so the games that it lacks will be played again"
            ));
        } else if counted > self.experiment().span().start
            && games.measure(self.written.bytes)? != self.written
        {
            return Err(altered(&games.path));
        }
        // The checkpoint's ledger has the timings too.
        if ledger.next != counted {
            self.ledger = ledger;
        }
        self.written = written;
        Ok(notes)
    }

    fn rewrite_games(&self) -> Result<String> {
        let path = self.games().path;
        let mut new_file = AtomicFile::create(&path)?;
        self.restore_games(&mut |bytes| new_file.write(bytes))?;
        new_file.flush(true)?;
        let kept = files::set_aside(&path)?;
        new_file.finish(false)?;
        Ok(format!(
            "{GAMES} had been changed, so it is written afresh, and yours is kept as {}",
            kept.display()
        ))
    }
}

fn altered(games: &Path) -> Error {
    Error::input(format!(
        "{} has other results or moves than the run wrote: put it back as it was, or delete {CHECKPOINT} \
         to have `kinarow resume` count the tables from it",
        games.display()
    ))
}

fn missing(games: &Path) -> Error {
    Error::input(format!(
        "{} is missing: put it back, or add no_games = true at the top of {RUN} to go on without it",
        games.display()
    ))
}
