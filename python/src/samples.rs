//! The rows behind `kinarow.Samples`.

use std::path::PathBuf;

use kinarow::bindings::{self, BoardWords, Columns, StoredSamples};
use numpy::{Element, IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Arrays, Encoding, by_action, numpy, observations};
use crate::front::Interpreter;
use crate::raised;

#[pyclass(module = "kinarow._native", frozen)]
pub struct Rows(pub bindings::Samples);

fn table<T: Element, const WIDTH: usize>(
    py: Python<'_>,
    rows: Vec<[T; WIDTH]>,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [rows.len(), WIDTH];
    rows.into_flattened().into_pyarray(py).reshape(shape)
}

fn part<T: Element + Copy, const WIDTH: usize>(
    parts: &Bound<'_, PyAny>,
    name: &str,
) -> PyResult<Vec<[T; WIDTH]>> {
    let array: PyReadonlyArrayDyn<'_, T> = parts.get_item(name)?.extract()?;
    Ok(array.as_slice()?.as_chunks().0.to_vec())
}

#[pymethods]
impl Rows {
    /// Those of the games of a run, or of any records.
    #[staticmethod]
    fn read(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        assumed: BoardWords,
        board: BoardWords,
        excluded: Vec<String>,
        encoding: Encoding,
        symmetries: bool,
    ) -> PyResult<Self> {
        let front = Interpreter::new(None);
        front
            .run(py, || {
                front.polling(|halt| {
                    bindings::samples(&paths, &assumed, &board, excluded, encoding.0, symmetries, halt)
                })
            })
            .map(Self)
    }

    /// From what [`Self::stored`] gave, or `None` if those parts do not agree.
    #[staticmethod]
    fn restored(board: BoardWords, encoding: Encoding, parts: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let stored = StoredSamples {
            games: part(parts, "games")?,
            moves: part(parts, "moves")?,
            plies: part::<_, 1>(parts, "plies")?.into_flattened(),
            root_values: part::<_, 1>(parts, "root_values")?.into_flattened(),
            policies: part::<_, 1>(parts, "policies")?.into_flattened(),
            rows: part(parts, "rows")?,
        };
        Ok(bindings::Samples::from_stored(bindings::rules(&board).map_err(raised)?, encoding.0, &stored)
            .map(Self))
    }

    fn stored<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        numpy(py)?;
        let StoredSamples { games, moves, plies, root_values, policies, rows } =
            py.detach(|| self.0.to_stored());
        let parts = PyDict::new(py);
        parts.set_item("games", table(py, games)?)?;
        parts.set_item("moves", table(py, moves)?)?;
        parts.set_item("plies", plies.into_pyarray(py))?;
        parts.set_item("root_values", root_values.into_pyarray(py))?;
        parts.set_item("policies", policies.into_pyarray(py))?;
        parts.set_item("rows", table(py, rows)?)?;
        Ok(parts)
    }

    /// The size, k and rule, and then the features and the type of the planes.
    fn settings(&self) -> ((String, usize, String), (Vec<String>, &'static str)) {
        let rules = self.0.rules;
        (
            (format!("{}x{}", rules.rows(), rules.cols()), rules.k(), rules.rule().to_string()),
            self.0.encoding.settings(),
        )
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn select(&self, places: PyReadonlyArray1<'_, usize>) -> PyResult<Self> {
        self.0.select(places.as_slice()?).map(Self).map_err(raised)
    }

    fn joined(&self, other: &Self) -> PyResult<Self> {
        self.0.joined(&other.0).map(Self).map_err(raised)
    }

    fn draw(&self, count: usize, seed: u64) -> PyResult<Self> {
        self.0.draw(count, seed).map(Self).map_err(raised)
    }

    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        observations(py, py.detach(|| self.0.observations()).map_err(raised)?)
    }

    fn policies<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        numpy(py)?;
        by_action(py, self.0.rules, py.detach(|| self.0.policies()).map_err(raised)?)
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        numpy(py)?;
        let Columns { game, action, ply, plies_left, value, root_value } = self.0.columns();
        let columns = PyDict::new(py);
        for (name, column) in [("game", game), ("move", action), ("ply", ply), ("plies_left", plies_left)] {
            columns.set_item(name, column.into_pyarray(py))?;
        }
        columns.set_item("value", value.into_pyarray(py))?;
        columns.set_item("root_value", root_value.into_pyarray(py))?;
        Ok(columns)
    }
}
