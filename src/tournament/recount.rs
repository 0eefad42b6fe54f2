//! Rebuilds a ledger from `games.csv`, for when the checkpoint is lost or the file is shorter
//! than it says. Only the timings cannot be recovered.

use super::batch::{Batch, Details, Summary};
use super::experiment::Experiment;
use super::ledger::Ledger;
use super::tally::SAMPLES;
use crate::board::{Cell, Outcome, Reason};
use crate::record::{GAMES_HEADER, RowFormat, parse_cells, spaced};

/// Counts the lines of a `games.csv`, for as long as each is exactly what the schedule calls for.
pub(crate) struct Recount<'a> {
    /// The whole pairs so far.
    pub ledger: Ledger,
    experiment: &'a Experiment,
    formats: Vec<[RowFormat; 2]>,
    has_header: bool,
    pair: Batch,
    /// Kept from line to line for their room.
    scratch: (Vec<u8>, Vec<Cell>),
}

impl<'a> Recount<'a> {
    pub fn new(experiment: &'a Experiment) -> Self {
        let (ledger, formats) = (Ledger::new(experiment), experiment.row_formats());
        let pair = Batch { start: ledger.next, ..Batch::default() };
        Self { ledger, experiment, formats, has_header: false, pair, scratch: Default::default() }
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
        self.pair.games.push(Summary::new(outcome, opening_plies, moves));
        if slot.game() <= SAMPLES as u64 {
            let moves = Some(spaced(moves));
            self.pair.details.push(Details { offset: slot.leg, moves, ..Details::default() });
        }
        if slot.leg == 1 {
            self.ledger.count(self.experiment, &mut self.pair);
            self.pair = Batch { start: self.ledger.next, ..Batch::default() };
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
