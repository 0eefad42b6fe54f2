//! Gets a stored run's games ready to be added to or merged, losing none that it has.

use std::path::Path;

use super::draft::Draft;
use super::files::{self, GAMES, RUN};
use super::games_file::GamesFile;
use super::stored::{StoredRun, beyond_recount};
use crate::error::{Error, Result};
use crate::record::GAMES_HEADER;

impl StoredRun {
    fn games(&self) -> GamesFile<'_> {
        GamesFile::new(&self.path, &self.experiment)
    }

    /// Whether `games.csv` can be added to as it is. Only a run under way has rows past its checkpoint.
    fn games_are_as_written(&self) -> bool {
        let games = self.games();
        let has_no_more = games.path.metadata().is_ok_and(|file| file.len() == self.games_bytes);
        games.reaches(self.ledger.next, self.games_bytes) && (has_no_more || self.is_under_way())
    }

    /// Refuses a run whose `games.csv` lacks some of its games.
    pub(super) fn check_games(&self) -> Result<()> {
        match self.config.no_games || self.games_are_as_written() {
            true => Ok(()),
            false => self.pass_games(&mut |_| Ok(())),
        }
    }

    /// Passes on the rows of `games.csv` as the run wrote them, however the file was saved since.
    pub(super) fn pass_games(&self, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let games = self.games();
        if self.games_are_as_written() {
            return games.copy(self.games_bytes, write);
        }
        games.restore(self.ledger.next, write)?.then_some(()).ok_or_else(|| {
            Error::input(format!(
                "{} has lost some of its games: copy or play it again",
                games.path.display()
            ))
        })
    }

    /// Makes `games.csv` fit to be added to, and says what that took. The folder must be locked.
    pub fn mend_games(&mut self) -> Result<Vec<String>> {
        let (games, counted) = (self.games(), self.ledger.next);
        let mut notes = Vec::new();
        if self.config.no_games || self.games_are_as_written() {
            return Ok(notes);
        }
        let found = match games.path.exists() {
            true => games.recount()?,
            false if counted == self.experiment.span().start => Some((self.ledger.clone(), 0)),
            false => return Err(missing(&games.path)),
        };
        let (ledger, bytes) = match found {
            Some(found) => found,
            None => {
                notes.push(self.rewrite_games()?);
                games.recount()?.ok_or_else(|| beyond_recount(&self.path))?
            }
        };
        if ledger.next < counted {
            notes.push(format!(
                "{GAMES} is shorter than the checkpoint says, so the games that it lacks will be played again"
            ));
        }
        // The checkpoint's ledger has the timings too.
        if ledger.next != counted {
            self.ledger = ledger;
        }
        self.games_bytes = bytes;
        Ok(notes)
    }

    fn rewrite_games(&self) -> Result<String> {
        let games = self.games();
        let mut draft = Draft::create(&games.path)?;
        draft.write(GAMES_HEADER.as_bytes())?;
        games.restore(self.ledger.next, &mut |row| draft.write(row))?;
        let kept = files::set_aside(&games.path)?;
        draft.finish(true)?;
        Ok(format!(
            "{GAMES} had been changed, so it is written afresh, and yours is kept as {}",
            kept.display()
        ))
    }
}

fn missing(games: &Path) -> Error {
    Error::input(format!(
        "{} is missing: put it back, or add no_games = true at the top of {RUN} to go on without it",
        games.display()
    ))
}
