//! Results from CSV tables, kinarow's own or anyone's.

mod contests;
mod games;
mod win_rates;

use std::path::Path;

use crate::error::{Error, Result};
use crate::record::{GAME_COLUMNS, GameTable, SheetReader, is_game_record};
use crate::tournament::Results;

/// Reads a games table or a win-rate table, and adds to `notes` whatever it had to assume or leave out.
pub(super) fn read(path: &Path, notes: &mut Vec<String>) -> Result<Results> {
    if is_game_record(path) {
        return Err(Error::input(format!(
            "{} is a game record: make a table of it first, with `kinarow export --format csv`",
            path.display()
        )));
    }
    let (sheet, layout) = SheetReader::open(path, &[&GAME_COLUMNS, &win_rates::COLUMNS])?;
    notes.extend(sheet.doubt_about_board()?);
    let contests = match layout {
        0 => games::read(GameTable::new(sheet)?, notes)?,
        _ => win_rates::read(sheet, path, notes)?,
    };
    if contests.is_empty() {
        return Err(Error::input(format!(
            "{} holds no games between two agents: add rows under its header",
            path.display()
        )));
    }
    Ok(Results { contests, ..Results::default() })
}
