//! Rebuilds a ledger from `games.csv`, for when the checkpoint is lost or the file is shorter
//! than it says. Only the timings cannot be recovered.

use std::io::{self, BufRead, Read};

use super::batch::{Batch, Details, Summary};
use super::experiment::Experiment;
use super::ledger::Ledger;
use super::tally::SAMPLES;
use crate::board::{Cell, Outcome, Reason};
use crate::record::{GAMES_HEADER, RowFormat, parse_cells, spaced};

pub(crate) const MAX_ROW_BYTES: u64 = 64 << 10;

/// Counts whole pairs for as long as each row is exactly what the schedule calls for. Returns the
/// ledger, and how many bytes it covers.
pub(crate) fn recount(experiment: &Experiment, mut source: impl BufRead) -> io::Result<(Ledger, u64)> {
    let (mut ledger, formats) = (Ledger::new(experiment), experiment.row_formats());
    let (mut row, mut check) = (Vec::new(), RowCheck::default());
    let mut next_row = |row: &mut Vec<u8>| {
        row.clear();
        source.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', row).map(|length| length as u64)
    };
    let mut counted = next_row(&mut row)?;
    if row != GAMES_HEADER.as_bytes() {
        return Ok((ledger, 0));
    }
    while !ledger.is_complete(experiment) {
        let (mut batch, mut bytes) = (Batch { start: ledger.next, ..Batch::default() }, 0);
        for offset in 0..2 {
            let slot = experiment.slot(batch.end());
            bytes += next_row(&mut row)?;
            let Some(summary) = check.read(&formats[slot.pairing][slot.leg], slot.game(), &row) else {
                return Ok((ledger, counted));
            };
            batch.games.push(summary);
            let sample = (slot.game() <= SAMPLES as u64).then(|| spaced(&check.moves));
            batch.details.extend(sample.map(|moves| Details {
                offset,
                moves: Some(moves),
                ..Details::default()
            }));
        }
        ledger.count(experiment, &mut batch);
        counted += bytes;
    }
    Ok((ledger, counted))
}

/// Whether `row` is exactly what a run would write for the game at `index`.
pub(crate) fn is_row_of(experiment: &Experiment, index: u64, row: &[u8]) -> bool {
    let slot = experiment.slot(index);
    let format = &experiment.legs(&experiment.pairings[slot.pairing])[slot.leg];
    RowCheck::default().read(format, slot.game(), row).is_some()
}

/// The buffers for checking one row after another.
#[derive(Default)]
struct RowCheck {
    moves: Vec<Cell>,
    expected: Vec<u8>,
}

impl RowCheck {
    /// The game in a row, if writing it would give that row again.
    fn read(&mut self, format: &RowFormat, game: u64, row: &[u8]) -> Option<Summary> {
        let (outcome, opening_plies) = parse_row(row, &mut self.moves)?;
        self.expected.clear();
        format.write(&mut self.expected, game, outcome, opening_plies, &self.moves);
        (row == self.expected).then(|| Summary::new(outcome, opening_plies, &self.moves))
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
