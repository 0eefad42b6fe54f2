//! A run's `games.csv` as it is found later: as written, cut short, or saved again by another program.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::files::GAMES;
use super::written::Written;
use crate::error::{Error, Result};
use crate::record::{GAMES_HEADER, GameTable, Stated};
use crate::tournament::{Experiment, Ledger, recount};

pub(super) struct GamesFile<'a> {
    pub path: PathBuf,
    experiment: &'a Experiment,
}

impl<'a> GamesFile<'a> {
    pub fn new(folder: &Path, experiment: &'a Experiment) -> Self {
        Self { path: folder.join(GAMES), experiment }
    }

    fn reading<T>(&self, read: impl FnOnce(File) -> io::Result<T>) -> Result<T> {
        File::open(&self.path).and_then(read).map_err(|error| Error::reading(&self.path, &error))
    }

    /// Passes on its first `end` bytes, or as many as it has.
    pub fn copy(&self, end: u64, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut source, mut buffer) = (self.reading(Ok)?.take(end), vec![0; 256 << 10]);
        loop {
            match source.read(&mut buffer).map_err(|error| Error::reading(&self.path, &error))? {
                0 => return Ok(()),
                length => write(&buffer[..length])?,
            }
        }
    }

    /// What its first `end` bytes come to.
    pub fn measure(&self, end: u64) -> Result<Written> {
        let mut found = Written::default();
        self.copy(end, &mut |bytes| {
            found.add(bytes);
            Ok(())
        })?;
        Ok(found)
    }

    /// The ledger of its whole pairs, and their bytes. If more follows them than a write that was
    /// cut off could leave, it gives the number of the first line after them instead.
    pub fn recount(&self) -> Result<Result<(Ledger, Written), u64>> {
        let (ledger, bytes, more) = self.reading(|file| {
            let mut source = BufReader::with_capacity(1 << 20, file);
            let (ledger, bytes) = recount(self.experiment, &mut source)?;
            source.seek(SeekFrom::Start(bytes))?;
            let mut line_ends = source.bytes().filter(|byte| matches!(byte, Ok(b'\n' | b'\r') | Err(_)));
            Ok((ledger, bytes, line_ends.nth(1).transpose()?.is_some()))
        })?;
        let lines = u64::from(bytes > 0) + ledger.next - self.experiment.span().start;
        Ok(if more { Err(lines + 1) } else { Ok((ledger, self.measure(bytes)?)) })
    }

    /// Reads it as anyone's table, and passes on the header and the rows before index `next` as a run
    /// writes them. Says whether it had them all.
    pub fn restore(&self, next: u64, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<bool> {
        let (mut table, formats) = (GameTable::with_moves(&self.path)?, self.experiment.row_formats());
        let mut row = Vec::new();
        write(GAMES_HEADER.as_bytes())?;
        for index in self.experiment.span().start..next {
            if !table.sheet.advance()? {
                return Ok(false);
            }
            let (slot, record) = (self.experiment.slot(index), table.record()?);
            let pairing = &self.experiment.pairings[slot.pairing];
            let (rules, seated) =
                (self.experiment.boards[pairing.board].rules, self.experiment.seated(pairing));
            let [black, white] = [slot.leg, 1 - slot.leg].map(|seat| seated[seat].name.as_str());
            let is_due = record.board == Stated::from(rules)
                && record.number == Some(slot.game())
                && record.players.each_ref().map(Option::as_deref) == [Some(black), Some(white)];
            let outcome = record.recorded.filter(|_| is_due).ok_or_else(|| {
                table.sheet.error(format!(
                    "the run wrote game {} of {black} against {white} on {rules} here: put the file back \
                     as it was, or delete this line and those below to have `kinarow resume` play them again",
                    slot.game()
                ))
            })?;
            row.clear();
            formats[slot.pairing][slot.leg].write(
                &mut row,
                slot.game(),
                outcome,
                record.opening_plies,
                &record.moves,
            );
            write(&row)?;
        }
        Ok(true)
    }
}
