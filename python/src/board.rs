//! One game's stones, which `kinarow.Game` wraps.

use kinarow::bindings::{self, BoardWords, Observations, UNTIMED_SECONDS};
use kinarow::{Cell, Position};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::arrays::{Arrays, Encoding, observations};
use crate::front::Interpreter;
use crate::moves::on_board;
use crate::position::{Positions, cells, side_name};
use crate::{BadInput, raised};

#[pyclass(module = "kinarow._native")]
pub struct Board(pub Position);

#[pymethods]
impl Board {
    #[new]
    fn new(board: BoardWords, moves: &str) -> PyResult<Self> {
        bindings::position_after(&board, moves).map(Self).map_err(raised)
    }

    /// Plays a move in any form, and gives its cell.
    fn play(&mut self, given: &Bound<'_, PyAny>) -> PyResult<(usize, usize)> {
        let cell = on_board(given, &self.0).map_err(BadInput::new_err)?;
        self.0.play(cell).map_err(|error| BadInput::new_err(error.to_string()))?;
        Ok((cell.row(), cell.col()))
    }

    /// The rows, the columns, k and the rule.
    #[getter]
    fn rules(&self) -> (usize, usize, usize, String) {
        let rules = self.0.rules();
        (rules.rows(), rules.cols(), rules.k(), rules.rule().to_string())
    }

    #[getter]
    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        cells(py, self.0.moves())
    }

    #[getter]
    fn legal<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        cells(py, &self.0.legal_moves())
    }

    #[getter]
    fn to_move<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        side_name(py, self.0.to_move()).clone()
    }

    #[getter]
    fn result(&self) -> Option<String> {
        Some(self.0.outcome()?.winner().map_or("draw".to_owned(), |winner| winner.to_string()))
    }

    fn undo(&mut self) -> Option<(usize, usize)> {
        self.0.undo().map(|cell| (cell.row(), cell.col()))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn position<'py>(&self, rng: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        Positions::new(self.0.rules(), rng)?.of(rng.py(), &self.0, Some(UNTIMED_SECONDS), None)
    }

    fn observe<'py>(&self, py: Python<'py>, encoding: Encoding) -> PyResult<Arrays<'py>> {
        observations(py, Observations::of(encoding.0, self.0.rules(), [&self.0].into_iter()).map_err(raised)?)
    }

    /// A built-in agent's move. The game must not be over.
    fn ask(&self, py: Python<'_>, spec: &str, seed: u64) -> PyResult<(usize, usize)> {
        let front = Interpreter::new(None);
        let cell = front.run(py, || front.polling(|halt| bindings::ask(spec, &self.0, seed, halt)))?;
        Ok((cell.row(), cell.col()))
    }

    fn diagram(&self) -> String {
        bindings::diagram(&self.0)
    }

    /// With a letter on each of the `ranked` cells.
    fn svg(&self, ranked: Vec<(usize, usize)>) -> String {
        bindings::board_svg(
            &self.0,
            &Vec::from_iter(ranked.into_iter().filter_map(|(row, col)| Cell::new(row, col))),
        )
    }
}
