//! Yixin-Board's saved games: the rows, the columns, the number of moves, and then `row column` from 0 for each.

use super::game::{GameRecord, Games, PartialRules, RecordText, one_game};
use super::text::numbered_lines;
use crate::error::{Error, Result, excerpt};
use crate::game::Cell;
use crate::game::notation::push_move;
use crate::units::Size;

pub(super) fn read(file: RecordText<'_>) -> Games<'_> {
    one_game(read_game(file.text))
}

fn read_game(text: &str) -> Result<GameRecord> {
    let mut numbers = Vec::new();
    for (line, words) in numbered_lines(text) {
        for word in words.split_whitespace() {
            let problem = |_| {
                let word = excerpt(word);
                Error::input(format!("{word:?} is not a number: check that Yixin-Board saved this file"))
            };
            numbers.push((line, word.parse::<usize>().map_err(|error| problem(error).on_line(line))?));
        }
    }
    let miscounted =
        || Error::input("the file does not hold as many moves as it says: save or copy it again");
    let [(line, rows), (_, cols), (_, count), ref cells @ ..] = numbers[..] else { return Err(miscounted()) };
    let (cells, odd) = cells.as_chunks();
    if cells.len() != count || !odd.is_empty() {
        return Err(miscounted());
    }
    let board = PartialRules { size: Some(Size { rows, cols }), ..PartialRules::default() };
    let mut record = GameRecord { line, board, ..GameRecord::default() };
    for &[(line, row), (_, col)] in cells {
        let cell =
            Cell::new(row, col).ok_or_else(|| Error::input(format!("{row} {col} is off the board: mend it")));
        cell.and_then(|cell| push_move(&mut record.moves, cell)).map_err(|error| error.on_line(line))?;
        record.move_lines.push(line);
    }
    Ok(record)
}
