//! A run's `games.csv` as it is found later: as written, cut short, or saved again by another program.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::files::GAMES;
use crate::error::{Error, Result};
use crate::record::{GAMES_HEADER, GameTable, Stated};
use crate::tournament::{Experiment, Ledger, MAX_ROW_BYTES, is_row_of, recount};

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

    /// Whether it has our header, and the game before index `next` ends just at byte `end`. Any
    /// change of length before that shows, however large the file, for the cost of two reads.
    pub fn reaches(&self, next: u64, end: u64) -> bool {
        let check = |mut file: File| {
            let (mut header, mut tail) = ([0; GAMES_HEADER.len()], vec![0; end.min(MAX_ROW_BYTES) as usize]);
            file.read_exact(&mut header)?;
            file.seek(SeekFrom::Start(end - tail.len() as u64))?;
            file.read_exact(&mut tail)?;
            let last = tail.split_inclusive(|&byte| byte == b'\n').next_back().unwrap_or_default();
            Ok(header == GAMES_HEADER.as_bytes()
                && match next == self.experiment.span().start {
                    true => last == header,
                    false => is_row_of(self.experiment, next - 1, last),
                })
        };
        self.reading(check).unwrap_or(false)
    }

    /// The ledger of its whole pairs and their bytes, or `None` if more follows them than a
    /// write that was cut off could leave.
    pub fn recount(&self) -> Result<Option<(Ledger, u64)>> {
        self.reading(|file| {
            let mut source = BufReader::with_capacity(1 << 20, file);
            let (ledger, bytes) = recount(self.experiment, &mut source)?;
            source.seek(SeekFrom::Start(bytes))?;
            let mut line_ends = source.bytes().filter(|byte| matches!(byte, Ok(b'\n' | b'\r') | Err(_)));
            Ok(line_ends.nth(1).transpose()?.is_none().then_some((ledger, bytes)))
        })
    }

    /// Passes on the rows of a file that is as written, up to byte `end`.
    pub fn copy(&self, end: u64, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let header = GAMES_HEADER.len() as u64;
        let file = self.reading(|mut file| file.seek(SeekFrom::Start(header)).map(|_| file))?;
        let (mut rows, mut buffer) = (file.take(end.saturating_sub(header)), vec![0; 1 << 20]);
        loop {
            match rows.read(&mut buffer).map_err(|error| Error::reading(&self.path, &error))? {
                0 => return Ok(()),
                length => write(&buffer[..length])?,
            }
        }
    }

    /// Reads it as anyone's table, and passes on the rows before index `next` as a run writes
    /// them. Says whether it had them all.
    pub fn restore(&self, next: u64, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<bool> {
        let (mut table, formats) = (GameTable::with_moves(&self.path)?, self.experiment.row_formats());
        let mut row = Vec::new();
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
