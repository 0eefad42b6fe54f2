//! A run's `games.csv` as it is found later: as written, cut short, or saved again by another program.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::checksum::Checksum;
use super::files::GAMES;
use crate::arena::experiment::Experiment;
use crate::arena::runner::{Chunk, GameDetails, Ledger};
use crate::arena::standings::{GameSummary, SampleSieve};
use crate::error::{Error, Result};
use crate::game::notation::{parse_cells, spaced};
use crate::game::{Cell, Outcome, Reason};
use crate::records::text::TextFile;
use crate::records::{GAMES_HEADER, GameTable, PartialRules, RowFormat};

const MAX_ROW_BYTES: u64 = 64 << 10;

/// What follows the last complete pair of rows that is exactly as the run wrote it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tail {
    Nothing,
    /// No more than a write that was cut off could leave.
    Torn,
    Longer,
}

pub(crate) struct GamesFile<'a> {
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
        let mut source = self.reading(Ok)?.take(end);
        let mut buffer = vec![0; 256 << 10];
        loop {
            match source.read(&mut buffer).map_err(|error| Error::reading(&self.path, &error))? {
                0 => return Ok(()),
                length => write(&buffer[..length])?,
            }
        }
    }

    /// The length and checksum of its first `end` bytes.
    pub fn measure(&self, end: u64) -> Result<Checksum> {
        let mut found = Checksum::default();
        self.copy(end, &mut |bytes| {
            found.add(bytes);
            Ok(())
        })?;
        Ok(found)
    }

    /// The ledger of the whole pairs at its start that are as a run writes them, and their bytes.
    pub fn recount(&self) -> Result<(Ledger, Checksum, Tail)> {
        self.reading(|file| {
            let mut source = BufReader::with_capacity(1 << 20, file);
            let mut line = Vec::new();
            let mut pairs = Pairs::new(self.experiment);
            while source.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)? > 0 && pairs.add(&line) {
                line.clear();
            }
            source.seek(SeekFrom::Start(pairs.whole.bytes))?;
            let is_at_end = source.fill_buf()?.is_empty();
            let mut line_ends = source.bytes().filter(|byte| matches!(byte, Ok(b'\n' | b'\r') | Err(_)));
            let tail = match line_ends.nth(1).transpose()? {
                Some(_) => Tail::Longer,
                None if is_at_end => Tail::Nothing,
                None => Tail::Torn,
            };
            Ok((pairs.count.ledger, pairs.whole, tail))
        })
    }

    /// The ledger of its whole pairs however it has been saved, and their bytes as a run writes them.
    /// A last line with no end may have lost a digit, however sound it looks, so its pair is left out.
    pub fn recount_any(&self) -> Result<(Ledger, Checksum)> {
        let (ledger, written, tail) = self.recount()?;
        if tail != Tail::Longer {
            return Ok((ledger, written));
        }
        let mut pairs = Pairs::new(self.experiment);
        let mut all_due = true;
        let rows = self.restore(self.experiment.span().end, &mut |line| {
            all_due &= pairs.add(line);
            Ok(())
        })?;
        if rows.is_gt() || !all_due {
            return Err(Error::input(format!(
                "{} goes on after the run's last game, on line {}: move the later rows to another file",
                self.path.display(),
                pairs.count.ledger.next - self.experiment.span().start + 1
            )));
        }
        Ok((pairs.count.ledger, pairs.whole))
    }

    /// Reads it as anyone's table, and passes on the header and each row before index `next` as a run
    /// writes them. Says whether it has fewer rows than those, or more.
    pub fn restore(&self, next: u64, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<Ordering> {
        let mut table = GameTable::with_moves(TextFile::open(&self.path)?)?;
        let formats = self.experiment.row_formats();
        let mut row = Vec::new();
        write(GAMES_HEADER.as_bytes())?;
        for index in self.experiment.span().start..next {
            if !table.sheet.advance()? {
                return Ok(Ordering::Less);
            }
            let slot = self.experiment.slot(index);
            let record = table.record(PartialRules::default())?;
            let pairing = &self.experiment.pairings[slot.pairing];
            let rules = self.experiment.boards[pairing.board].rules;
            let seated = self.experiment.seated(pairing);
            let [black, white] = [slot.leg, 1 - slot.leg].map(|seat| seated[seat].name.as_str());
            let is_due = record.board == PartialRules::from(rules)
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
        // What cannot be read here may be a row that was torn after the last checkpoint.
        Ok(if table.sheet.advance().unwrap_or(true) { Ordering::Greater } else { Ordering::Equal })
    }
}

/// A recount, with the bytes that it has taken.
struct Pairs<'a> {
    count: Recount<'a>,
    taken: Checksum,
    /// Without the first game of a pair that lacks its second.
    whole: Checksum,
}

impl<'a> Pairs<'a> {
    fn new(experiment: &'a Experiment) -> Self {
        Self { count: Recount::new(experiment), taken: Checksum::default(), whole: Checksum::default() }
    }

    fn add(&mut self, line: &[u8]) -> bool {
        let is_due = self.count.add(line);
        if is_due {
            self.taken.add(line);
            if self.count.is_between_pairs() {
                self.whole = self.taken;
            }
        }
        is_due
    }
}

/// Counts the lines of a `games.csv`, for as long as each is exactly what the schedule calls for.
pub(crate) struct Recount<'a> {
    /// The whole pairs so far.
    pub ledger: Ledger,
    experiment: &'a Experiment,
    formats: Vec<[RowFormat; 2]>,
    has_header: bool,
    /// One for each pairing.
    sieves: Vec<SampleSieve>,
    pair: Chunk,
    /// Reused from line to line, to avoid allocating.
    scratch: (Vec<u8>, Vec<Cell>),
}

impl<'a> Recount<'a> {
    pub fn new(experiment: &'a Experiment) -> Self {
        let mut ledger = Ledger::new(experiment);
        // The rows do not show the answers that were sent back.
        ledger.tallies.iter_mut().for_each(|tally| _ = tally.sent_back.take_if(|_| experiment.retries > 0));
        let formats = experiment.row_formats();
        let pair = Chunk { start: ledger.next, ..Chunk::default() };
        let sieves = vec![SampleSieve::default(); experiment.pairings.len()];
        Self { ledger, experiment, formats, has_header: false, sieves, pair, scratch: Default::default() }
    }

    /// Takes the next line, and says whether it was the one due.
    pub fn add(&mut self, line: &[u8]) -> bool {
        if !self.has_header {
            self.has_header = line == GAMES_HEADER.as_bytes();
            return self.has_header;
        }
        let (expected, moves) = &mut self.scratch;
        let parsed = parse_row(line, moves).filter(|_| !self.ledger.is_complete(self.experiment));
        let Some((outcome, opening_plies)) = parsed else { return false };
        let slot = self.experiment.slot(self.pair.end());
        expected.clear();
        self.formats[slot.pairing][slot.leg].write(expected, slot.game(), outcome, opening_plies, moves);
        if line != expected {
            return false;
        }
        self.pair.games.push(GameSummary::new(outcome, opening_plies, moves));
        if self.sieves[slot.pairing].passes(slot.game(), slot.leg, outcome, moves.len() as u16) {
            let moves = Some(spaced(moves));
            self.pair.details.push(GameDetails { offset: slot.leg, moves, ..GameDetails::default() });
        }
        if slot.leg == 1 {
            self.ledger.count(self.experiment, &mut self.pair);
            self.pair = Chunk { start: self.ledger.next, ..Chunk::default() };
        }
        true
    }

    /// Whether the ledger has every game that was added.
    pub fn is_between_pairs(&self) -> bool {
        self.pair.games.is_empty()
    }
}

/// A row's outcome, opening length and moves. They are read from the right, where nothing is quoted.
fn parse_row(row: &[u8], moves: &mut Vec<Cell>) -> Option<(Outcome, usize)> {
    let mut fields = str::from_utf8(row).ok()?.rsplit(',');
    parse_cells(fields.next()?, moves).ok()?;
    let opening_plies = fields.next()?.parse().ok().filter(|&plies| plies <= moves.len())?;
    let reason = Reason::named(fields.nth(1)?)?;
    Some((Outcome::new(Outcome::winner_named(fields.next()?)?, reason), opening_plies))
}
