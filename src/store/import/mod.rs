//! Results from CSV tables, kinarow's own or anyone's.

mod games;
mod win_rates;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::board::Rules;
use crate::error::{Error, Result};
use crate::experiment::{MAX_AGENTS, MAX_BOARDS, MAX_PAIRINGS};
use crate::formats::{CsvReader, GAME_COLUMNS, GameTable, PartialRules, is_game_record};
use crate::standings::{Crosstable, Matchup};

/// Reads a games table or a win-rate table, and adds to `notes` whatever it had to assume or leave out.
pub(super) fn read(path: &Path, notes: &mut Vec<String>) -> Result<Crosstable> {
    if is_game_record(path) {
        return Err(Error::input(format!(
            "{} is a game record: make a table of it first, with `kinarow export --format csv`",
            path.display()
        )));
    }
    let (sheet, layout) = CsvReader::open(path, &[&GAME_COLUMNS, &win_rates::COLUMNS])?;
    notes.extend(sheet.warning_about_board()?);
    let matchups = match layout {
        0 => games::read(GameTable::new(sheet)?, notes)?,
        _ => win_rates::read(sheet, path, notes)?,
    };
    if matchups.is_empty() {
        return Err(Error::input(format!(
            "{} holds no games between two agents: add rows under its header",
            path.display()
        )));
    }
    Ok(Crosstable { matchups, ..Crosstable::default() })
}

/// Matchups in the order in which they are first named, kept within the limits of an experiment.
#[derive(Default)]
pub(super) struct MatchupList {
    pub all: Vec<Matchup>,
    places: HashMap<(Option<Rules>, [String; 2]), usize>,
    agents: HashSet<String>,
    boards: HashSet<Option<Rules>>,
}

impl MatchupList {
    /// The place of the matchup between the same agents on the same board, which is `all.len()` if it is new.
    pub fn place(&mut self, Matchup { board, agents, .. }: &Matchup) -> Result<usize> {
        self.agents.extend(agents.clone());
        self.boards.insert(*board);
        let place = *self.places.entry((*board, agents.clone())).or_insert(self.all.len());
        if self.agents.len() > MAX_AGENTS || self.boards.len() > MAX_BOARDS || place >= MAX_PAIRINGS {
            return Err(Error::input(format!(
                "there are over {MAX_AGENTS} agents, {MAX_BOARDS} boards or {MAX_PAIRINGS} pairings: \
                 report the results in parts"
            )));
        }
        Ok(place)
    }

    /// The place of the matchup in a table's current row, and the seat of the first of `names`.
    fn find(
        &mut self,
        sheet: &CsvReader,
        board: PartialRules,
        mut names: [String; 2],
    ) -> Result<(usize, usize)> {
        let board = (board != PartialRules::default()).then(|| board.rules());
        let board = board.transpose().map_err(|error| sheet.error(error))?;
        let seat = usize::from(names[0] > names[1]);
        names.sort();
        let repeats_are_sound = names.iter().any(|name| name.split('#').next() == Some("random"));
        let matchup = Matchup { board, agents: names, repeats_are_sound, ..Matchup::default() };
        let place = self.place(&matchup).map_err(|error| sheet.error(error))?;
        self.all.extend((place == self.all.len()).then_some(matchup));
        Ok((place, seat))
    }
}
