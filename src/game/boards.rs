//! A position that is given as a board, without its moves.
//!
//! A board is a line with a mark for each cell, row by row from the top left: `.XO`, `0 1 2` or `0 1 -1`, as in a row of a
//! table, a list, or the `board` of a JSON object. The UCI Connect-4 data writes `b` for an empty cell, and goes column by
//! column from the bottom left.

use std::collections::HashSet;

use serde_json::Value;

use super::notation::is_separator;
use super::{Cell, Grid, Rules, Side};
use crate::error::{Error, Result, excerpt};

/// The search for an order of play gives up after taking back so many moves.
const MOST_LIFTS: usize = 200_000;
/// No board's line is longer, whatever else a JSON object holds.
const LONGEST_LINE: usize = 64 << 10;

/// The moves that reach the board on a line, or `None` if the line is not written as a board of this size.
pub(crate) fn parse_board(line: &str, rules: Rules) -> Option<Result<Vec<Cell>>> {
    let line = line.trim_matches(is_separator);
    let marks = match line.chars().next()? {
        '{' | '[' => json_marks(line, rules),
        _ => Ok(plain_marks(line, rules)?),
    };
    Some(marks.and_then(|marks| order_of_play(stones(&marks, rules)?, rules)))
}

/// What a mark stands for, if it is one.
fn stone(mark: &str) -> Option<Option<Side>> {
    match (mark, mark.replace('−', "-").parse::<f64>()) {
        ("b" | "B" | "." | "-" | "_", _) | (_, Ok(0.0)) => Some(None),
        ("x" | "X", _) | (_, Ok(1.0)) => Some(Some(Side::Black)),
        ("o" | "O", _) | (_, Ok(2.0 | -1.0)) => Some(Some(Side::White)),
        _ => None,
    }
}

/// The marks, apart or run together. One more word may follow them, such as a result.
fn plain_marks(line: &str, rules: Rules) -> Option<Vec<String>> {
    let area = rules.area();
    let words = line.split(|c| is_separator(c) || c == '/').filter(|word| !word.is_empty());
    let words = Vec::from_iter(words.take(area + 2));
    let is_board =
        |marks: &Vec<String>| marks.len() == area && marks.iter().all(|mark| stone(mark).is_some());
    [&words[..], &words[..words.len().saturating_sub(1)]].into_iter().find_map(|words| {
        let apart = Vec::from_iter(words.iter().map(|&word| word.to_owned()));
        let together = words.iter().flat_map(|word| word.chars()).take(area + 1).map(String::from).collect();
        let are_rows = words.len() == 1 || words.iter().all(|word| word.len() == rules.cols());
        Some(apart).filter(is_board).or(Some(together).filter(|marks| are_rows && is_board(marks)))
    })
}

fn json_marks(line: &str, rules: Rules) -> Result<Vec<String>> {
    let value =
        Some(line).filter(|line| line.len() <= LONGEST_LINE).and_then(|line| serde_json::from_str(line).ok());
    let value: Value = value.ok_or_else(|| {
        Error::input("the line is no whole JSON value of up to 64 KB: write one board on each line")
    })?;
    let cells = value.get("board").unwrap_or(&value).as_array().ok_or_else(|| {
        Error::input("the object has no \"board\": give it one, with a list of 0 for empty, 1 and 2")
    })?;
    let cells = cells.iter().flat_map(|row| row.as_array().map_or(std::slice::from_ref(row), Vec::as_slice));
    let marks =
        Vec::from_iter(cells.map(|cell| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned)));
    if marks.len() != rules.area() {
        let (given, area) = (marks.len(), rules.area());
        return Err(Error::input(format!(
            "the board has {given} cells, and {rules} has {area}: give its ⟨size⟩ and ⟨rule⟩"
        )));
    }
    Ok(marks)
}

/// Black's stones and white's.
fn stones(marks: &[String], rules: Rules) -> Result<[Vec<Cell>; 2]> {
    let (rows, cols) = (rules.rows(), rules.cols());
    let is_by_column = rules.drops() && marks.iter().any(|mark| mark.eq_ignore_ascii_case("b"));
    let mut stones = [Vec::new(), Vec::new()];
    for (place, mark) in marks.iter().enumerate() {
        let unknown = || {
            let mark = excerpt(mark);
            Error::input(format!(
                "{mark:?} is no stone: write 0 for empty, 1 for the first player and 2 for the second"
            ))
        };
        let cell = if is_by_column {
            Cell::at(rows - 1 - place % rows, place / rows)
        } else {
            Cell::at(place / cols, place % cols)
        };
        stone(mark).ok_or_else(unknown)?.into_iter().for_each(|side| stones[side.index()].push(cell));
    }
    Ok(stones)
}

/// Some legal game that puts down just these stones, and does not end before the last.
fn order_of_play(stones: [Vec<Cell>; 2], rules: Rules) -> Result<Vec<Cell>> {
    let [black, white] = stones.each_ref().map(Vec::len);
    if black != white && black != white + 1 {
        return Err(Error::input(format!(
            "the board has {black} of the first player's stones (X or 1) and {white} of the second's, so they cannot \
             have taken turns: mend it, or swap the two marks"
        )));
    }
    let all = HashSet::<Cell>::from_iter(stones.concat());
    let floats =
        |cell: &&Cell| cell.row() + 1 < rules.rows() && !all.contains(&Cell::at(cell.row() + 1, cell.col()));
    if let Some(cell) = stones.iter().flatten().find(floats).filter(|_| rules.drops()) {
        return Err(Error::input(format!(
            "{cell} has no stone under it: write the board's rows from the top"
        )));
    }
    let mut search = Retraction {
        grid: Grid::new(rules),
        stones: &stones,
        undone: Vec::new(),
        tried: HashSet::new(),
        lifts: 0,
    };
    for side in Side::BOTH {
        stones[side.index()].iter().for_each(|&cell| search.grid.place(side, cell));
    }
    // Under renju the game is taken to go on, unless only a forbidden move explains the board.
    for may_end_in_foul in [false, true] {
        search.tried.clear();
        if search.retract(may_end_in_foul) {
            return Ok(search.undone.into_iter().rev().collect());
        }
    }
    Err(Error::input(format!(
        "no game on {rules} was found that reaches this board: check ⟨k⟩ and ⟨rule⟩, or give its moves"
    )))
}

/// A depth-first search from a board back to the empty one. The order that it finds must never change, since a stored run
/// reads its book again.
struct Retraction<'a> {
    grid: Grid,
    stones: &'a [Vec<Cell>; 2],
    /// The moves taken back so far, from the game's last.
    undone: Vec<Cell>,
    /// The hashes of the boards that have been reached.
    tried: HashSet<u64>,
    lifts: usize,
}

impl Retraction<'_> {
    /// Takes back every move, and says whether it could. If not, the grid is as it was.
    fn retract(&mut self, may_be_forbidden: bool) -> bool {
        if self.grid.stones() == 0 {
            return true;
        } else if !self.tried.insert(self.grid.hash()) {
            return false;
        }
        let side = !self.grid.to_move();
        for &cell in &self.stones[side.index()] {
            if self.grid.stone(cell).is_none() || self.is_covered(cell) || self.lifts >= MOST_LIFTS {
                continue;
            }
            self.lifts += 1;
            self.grid.lift(side, cell);
            self.undone.push(cell);
            let is_forbidden = self.grid.restricts(side) && self.grid.forbids(side, cell);
            if (may_be_forbidden || !is_forbidden) && !self.has_line() && self.retract(false) {
                return true;
            }
            self.undone.pop();
            self.grid.place(side, cell);
        }
        false
    }

    /// Whether another stone has fallen on this one.
    fn is_covered(&self, cell: Cell) -> bool {
        self.grid.rules().drops()
            && cell.row() > 0
            && self.grid.stone(Cell::at(cell.row() - 1, cell.col())).is_some()
    }

    fn has_line(&self) -> bool {
        let is_in_line = |side, &cell: &Cell| self.grid.stone(cell).is_some() && self.grid.wins(side, cell);
        Side::BOTH.into_iter().any(|side| self.stones[side.index()].iter().any(|cell| is_in_line(side, cell)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::{freestyle, gravity, random_game};
    use crate::game::{Position, Rule};

    fn key(line: &str, rules: Rules) -> Result<u64> {
        let moves = parse_board(line, rules).expect("it is written as a board")?;
        let mut position = Position::new(rules);
        crate::game::notation::replay(&moves, &mut position).unwrap();
        Ok(position.key())
    }

    #[test]
    fn every_way_to_write_a_board_gives_the_same_position() {
        let rules = freestyle(3, 3, 3);
        let expected =
            Position::set_up(rules, &["b1", "a2", "c3"].map(|cell| cell.parse().unwrap())).unwrap().key();
        for line in [
            ".X.O....X",
            ".x./o../..x draw",
            "b,x,b,o,b,b,b,b,x,positive",
            "0.000e+00 1.000e+00 0 -1.000e+00 0 0 0 0 1",
            "0;1.0;0;-1.0;0;0;0;0;1;;",
            "[[0, 1, 0], [2, 0, 0], [0, 0, 1]]",
            r#"{"score": 3, "board": [0, 1, 0, 2, 0, 0, 0, 0, 1]}"#,
        ] {
            assert_eq!(key(line, rules).unwrap(), expected, "{line}");
        }
    }

    #[test]
    fn a_board_that_no_game_reaches_is_refused_by_cause() {
        for (line, rules, cause) in [
            ("XX. ... ...", freestyle(3, 3, 3), "cannot have taken turns"),
            ("XXX OOO ...", freestyle(3, 3, 3), "no game on"),
            ("X.. ... ...", gravity(3, 3, 3), "a1 has no stone under it"),
            ("... X.. O..", gravity(3, 3, 3), "no game on"),
            ("[0, 1]", freestyle(3, 3, 3), "has 2 cells"),
            ("[0, 7, 0, 0]", freestyle(2, 2, 2), "\"7\" is no stone"),
            ("{\"board\": [0,", freestyle(3, 3, 3), "no whole JSON"),
        ] {
            assert!(key(line, rules).unwrap_err().to_string().contains(cause), "{line}");
        }
    }

    #[test]
    fn the_boards_of_random_games_are_reached_again() {
        for (rule, seed) in Rule::ALL.into_iter().flat_map(|rule| (0..200).map(move |seed| (rule, seed))) {
            let rules = if rule.drops() { gravity(6, 7, 4) } else { Rules::new(9, 9, 5, rule).unwrap() };
            let mut position = random_game(rules, seed);
            (0..seed % 2).for_each(|_| _ = position.undo());
            let mark = |cell| position.stone(cell).map_or('.', crate::game::notation::symbol);
            let line = String::from_iter(rules.cells().map(mark));
            assert_eq!(key(&line, rules).ok(), Some(position.key()), "{rules} {line}");
        }
    }
}
