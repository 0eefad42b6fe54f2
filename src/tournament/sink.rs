use super::ledger::Ledger;
use crate::error::Result;

/// Where a run's games and progress go.
pub(crate) trait Sink {
    /// Whether to format the games as rows.
    fn wants_rows(&self) -> bool;
    /// Takes the next rows of `games.csv`, just after the ledger has counted their games.
    fn rows(&mut self, rows: &[u8]) -> Result<()>;
    /// Whether to keep engines' transcripts of every game, and not only of faulty ones.
    fn wants_all_transcripts(&self) -> bool {
        false
    }
    /// Takes what engines said in a game. The name is fit for a file, and unique in the run.
    fn transcript(&mut self, _name: &str, _text: &str) -> Result<()> {
        Ok(())
    }
    /// Called several times a second, when the rows and the ledger agree.
    fn tick(&mut self, ledger: &Ledger) -> Result<()>;
}

/// Keeps nothing: the ledger has all that is wanted.
pub(crate) struct Discard;

impl Sink for Discard {
    fn wants_rows(&self) -> bool {
        false
    }

    fn rows(&mut self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn tick(&mut self, _: &Ledger) -> Result<()> {
        Ok(())
    }
}
