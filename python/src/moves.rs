//! A move as Python gives it: a cell's name, a `(row, col)` or an action.

use kinarow::bindings::{cell_of, parse_move};
use kinarow::{Cell, Position, Rule};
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
    match cell {
        Some(Some(cell)) if rules.contains(cell) => Ok(cell),
        Some(_) => {
            let last = rules.cells().last().expect("a board has a cell");
            Err(format!("{} is off the board, which runs from a1 to {last}", shown(given)))
        }
        None => Err(format!(
            "{} is not a move: give a cell's name such as b2, a (row, col) or an action",
            shown(given)
        )),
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
