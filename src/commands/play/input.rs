//! What a person may type during a game.

use std::path::PathBuf;

use crate::error::excerpt;
use crate::game::{Cell, Position, Rules};

pub(crate) fn help(rules: Rules) -> String {
    let moves = if rules.drops() {
        "Type a column as its number (2) or its letter (b)."
    } else {
        "Type a move as a column and a row (b2), or as two numbers, row first (2 2)."
    };
    format!(
        "{moves}
undo takes back your last move, hint suggests one, save FILE writes SGF (or PSQ), quit leaves.
X is black and O is white. [X] is the last move, *X* a winning line, and ! a forbidden cell."
    )
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Move(Cell),
    Undo,
    Hint,
    Save(PathBuf),
    Help,
    Quit,
}

/// Text in lower case, with what an East Asian keyboard types turned into plain ASCII.
pub(crate) fn normalise(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '、' => ',',
        '\u{feff}' => ' ',
        _ => c,
    };
    text.chars().map(narrow).collect::<String>().trim().to_lowercase()
}

impl Input {
    /// The command, or what to tell the person.
    pub fn parse(line: &str, position: &Position) -> Result<Self, String> {
        let (first, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        match (normalise(first).as_str(), rest.trim().trim_matches(['"', '\''])) {
            ("undo", "") => Ok(Self::Undo),
            ("hint", "") => Ok(Self::Hint),
            ("help" | "?", "") => Ok(Self::Help),
            ("quit" | "exit" | "q", "") => Ok(Self::Quit),
            ("save", "") => Err("Name a file to save to, as in: save game.sgf".to_owned()),
            ("save", path) => Ok(Self::Save(from_home(path))),
            (word, "") if position.rules().drops() && coordinates(word).is_none() => {
                column(word, position).map(Self::Move)
            }
            _ => cell(&normalise(line), position.rules()).map(Self::Move),
        }
    }
}

/// Where a stone lands in the column with this number or letter.
fn column(text: &str, position: &Position) -> Result<Cell, String> {
    let cols = position.rules().cols();
    let col = (0..cols).find(|&col| text == (col + 1).to_string() || text == Cell::column_name(col));
    col.map(|col| position.grid().landing(Cell::at(0, col))).ok_or_else(|| {
        let shown = excerpt(text);
        let last = Cell::column_name(cols - 1);
        format!("{shown:?} is not a column. Type 1 to {cols} (a to {last}), or help.")
    })
}

fn cell(text: &str, rules: Rules) -> Result<Cell, String> {
    let shown = excerpt(text);
    let Some((row, col)) = coordinates(text) else {
        let example = Cell::at(rules.rows() / 2, rules.cols() / 2);
        return Err(format!(
            "Cannot read {shown:?}. Type a cell such as {example}, a row and a column, or help."
        ));
    };
    let cell = row.checked_sub(1).zip(col.checked_sub(1)).and_then(|(row, col)| Cell::new(row, col));
    cell.filter(|&cell| rules.contains(cell)).ok_or_else(|| {
        let rows = rules.rows();
        let cols = rules.cols();
        let last = Cell::column_name(rules.cols() - 1);
        format!("{shown} is off the board: rows are 1 to {rows}, and columns a to {last} (1 to {cols}).")
    })
}

/// The row and the column from 1, on the board or not.
fn coordinates(text: &str) -> Option<(usize, usize)> {
    let is_gap = |c: char| c.is_whitespace() || ",()".contains(c);
    let number = |word: &str| {
        let digits = word.strip_prefix('-').unwrap_or(word);
        (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| word.parse().unwrap_or(0))
    };
    let text = text.trim_matches(is_gap);
    let (letters, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_lowercase).count());
    match (letters.len(), &rest.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..]) {
        (0, [row, col]) => number(row).zip(number(col)),
        (1 | 2, [row]) => Some((number(row)?, Cell::column_named(letters.as_bytes()) + 1)),
        _ => None,
    }
}

/// A path in which `~` stands for the home folder, as no shell has seen it.
fn from_home(path: &str) -> PathBuf {
    path.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::{after, freestyle, gravity};

    #[test]
    fn under_gravity_a_column_will_do() {
        let parse = |line| Input::parse(line, &after(gravity(6, 7, 4), "d6"));
        for line in ["4", "D", " ４ ", "d5", "5 4"] {
            assert_eq!(parse(line), Ok(Input::Move(Cell::at(4, 3))), "{line}");
        }
        for line in ["0", "8", "h", "44"] {
            assert!(parse(line).unwrap_err().contains("is not a column"), "{line}");
        }
    }

    #[test]
    fn a_move_may_be_typed_in_many_ways() {
        let parse = |line| Input::parse(line, &Position::new(freestyle(15, 15, 5)));
        for line in [
            "h10",
            " H10\r",
            "h 10",
            "h,10",
            "10 8",
            "10,8",
            "(10, 8)",
            "１０，８",
            "Ｈ１０",
            "10\u{3000}8",
            "10、8",
        ] {
            assert_eq!(parse(line), Ok(Input::Move(Cell::at(9, 7))), "{line}");
        }
        for line in ["p1", "a16", "zz9", "0 1", "-1 3", "99999999999999999999999 1"] {
            assert!(parse(line).unwrap_err().contains("off the board"), "{line}");
        }
        for line in ["x", "8", "a b", "1 2 3", "1.5 2", "é1", "undo 3"] {
            assert!(parse(line).unwrap_err().starts_with("Cannot read"), "{line}");
        }
        assert_eq!(parse("save ~/a.sgf"), Ok(Input::Save(std::env::home_dir().unwrap().join("a.sgf"))));
        assert_eq!(parse("SAVE \"My Game.sgf\""), Ok(Input::Save("My Game.sgf".into())));
    }
}
