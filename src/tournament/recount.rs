//! Rebuilds a ledger from `games.csv`, for when the checkpoint is lost or the file is shorter
//! than it says. Only the timings cannot be recovered.

use std::io::{self, BufRead, Read};

use super::batch::{Batch, Details, Summary};
use super::experiment::Experiment;
use super::ledger::Ledger;
use super::tally::SAMPLES;
use crate::board::{Cell, Outcome, Reason};
use crate::record::{GAMES_HEADER, parse_cells, spaced};

const MAX_ROW_BYTES: u64 = 64 << 10;

/// Counts whole pairs for as long as each row is exactly what the schedule calls for. Returns the
/// ledger, and how many bytes it covers.
pub(crate) fn recount(experiment: &Experiment, mut source: impl BufRead) -> io::Result<(Ledger, u64)> {
    let (mut ledger, formats) = (Ledger::new(experiment), experiment.row_formats());
    let (mut row, mut expected, mut moves) = (Vec::new(), Vec::new(), Vec::new());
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
            let Some((outcome, opening_plies)) = parse_row(&row, &mut moves) else {
                return Ok((ledger, counted));
            };
            expected.clear();
            formats[slot.pairing][slot.leg].write(&mut expected, slot.game(), outcome, opening_plies, &moves);
            if row != expected {
                return Ok((ledger, counted));
            }
            batch.games.push(Summary::new(outcome, opening_plies, &moves));
            let sample = (slot.game() <= SAMPLES as u64).then(|| spaced(&moves));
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

/// A row's outcome, opening length and moves. They are read from the right, where nothing is quoted.
fn parse_row(row: &[u8], moves: &mut Vec<Cell>) -> Option<(Outcome, usize)> {
    let mut fields = str::from_utf8(row).ok()?.rsplit(',');
    parse_cells(fields.next()?, moves).ok()?;
    let opening_plies = fields.next()?.parse().ok().filter(|&plies| plies <= moves.len())?;
    let reason = Reason::named(fields.nth(1)?)?;
    Some((Outcome::new(Outcome::winner_named(fields.next()?)?, reason), opening_plies))
}
