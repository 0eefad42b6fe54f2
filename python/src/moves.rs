//! A move as Python gives it: a cell's name, a `(row, col)` or an action.

use kinarow::bindings::{action_count, cell_of, parse_move};
use kinarow::{Cell, Position, Rule, Rules};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyInt, PyString};

/// The cell of the board that a move stands for, which may be taken, or why it stands for none.
pub fn on_board(given: &Bound<'_, PyAny>, position: &Position) -> Result<Cell, String> {
    let rules = position.rules();
    let cell = if let Ok(text) = given.cast::<PyString>() {
        parse_move(&text.to_string_lossy(), position).map(Some)
    } else if let Some([row, col]) = pair(given) {
        Some(row.try_into().ok().zip(col.try_into().ok()).and_then(|(row, col)| Cell::new(row, col)))
    } else if let Some(action) = given.extract().ok().filter(|_| !given.is_instance_of::<PyBool>()) {
        if rules.rule() == Rule::Gravity {
            let last = rules.cols() - 1;
            return cell_of(position, action)
                .map_err(|_| format!("{action} is not a column: use 0 to {last}"));
        }
        Some(cell_of(position, action).ok())
    } else {
        None
    };
    let problem = match cell {
        Some(Some(cell)) if rules.contains(cell) => return Ok(cell),
        Some(_) => "is off the board",
        None => "is not a move",
    };
    Err(format!("{} {problem}: {}", shown(given), accepted(given, rules)))
}

/// What would be taken in place of an answer. A language model that is asked again is told nothing else.
fn accepted(given: &Bound<'_, PyAny>, rules: Rules) -> String {
    let last = rules.cells().last().expect("a board has a cell");
    let last_letter = last.to_string().replace(|c: char| c.is_ascii_digit(), "");
    let (rows, cols) = (rules.rows(), rules.cols());
    match (given.is_instance_of::<PyString>(), rules.rule()) {
        (true, Rule::Gravity) => format!(
            "answer with only a column, as a number from 1 to {cols} or a letter from a to {last_letter}, counting from the left"
        ),
        (true, _) => format!(
            "answer with only one cell from a1 to {last}, as a column's letter from a to {last_letter} and then a row's number from 1 to {rows}"
        ),
        (false, _) => format!(
            "give a cell's name from a1 to {last}, a (row, col) from (0, 0) to ({}, {}), or an action from 0 to {}",
            last.row(),
            last.col(),
            action_count(rules) - 1
        ),
    }
}

/// Two whole numbers in order, such as a tuple's or an array's.
fn pair(given: &Bound<'_, PyAny>) -> Option<[i64; 2]> {
    if given.is_instance_of::<PyInt>() || given.is_instance_of::<PyBytes>() {
        None
    } else {
        given.extract().ok()
    }
}

fn shown(given: &Bound<'_, PyAny>) -> String {
    let text = given.py().import("reprlib").and_then(|reprlib| reprlib.call_method1("repr", (given,)));
    text.map_or("that".to_owned(), |text| Vec::from_iter(text.to_string().split_whitespace()).join(" "))
}
