//! The library's arrays as NumPy's. Each is handed over without a copy, and is the caller's to keep.

use std::path::PathBuf;

use kinarow::Rules;
use kinarow::bindings::{self, BoardWords, Observations, Samples, action_count};
use numpy::ndarray::Array;
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArray4};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::front::Interpreter;

/// `planes`, `legal` and `last_move`.
pub type Arrays<'py> = (Bound<'py, PyArray4<f32>>, Bound<'py, PyArray2<bool>>, Bound<'py, PyArray1<i64>>);

const SHAPED: &str = "the library gives whole rows";

pub fn observations(py: Python<'_>, seen: Observations) -> PyResult<Arrays<'_>> {
    static PREPARED: PyOnceLock<()> = PyOnceLock::new();
    PREPARED.get_or_try_init(py, || prepare(py))?;
    let Observations { rules, planes, legal, last_move } = seen;
    let planes =
        Array::from_shape_vec((last_move.len(), 3, rules.rows(), rules.cols()), planes).expect(SHAPED);
    Ok((planes.into_pyarray(py), by_action(py, rules, legal), last_move.into_pyarray(py)))
}

fn prepare(py: Python<'_>) -> PyResult<()> {
    // Until it has freed a large block, glibc gives each batch's memory back to the system and faults it in again,
    // which can take as long as a small network does.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    // The first array would import NumPy, and panic if that failed or was interrupted.
    py.import("numpy").map(drop)
}

fn by_action<T: Element>(py: Python<'_>, rules: Rules, values: Vec<T>) -> Bound<'_, PyArray2<T>> {
    let actions = action_count(rules);
    Array::from_shape_vec((values.len() / actions, actions), values).expect(SHAPED).into_pyarray(py)
}

/// A table as kinarow writes it, however it has been saved since. The columns in `texts` hold no numbers.
#[pyfunction]
pub fn plain_table(py: Python<'_>, path: PathBuf, texts: Vec<String>) -> PyResult<Vec<u8>> {
    py.detach(|| bindings::plain_table(&path, &texts)).map_err(crate::raised)
}

/// The fields of `kinarow.Samples`, for the games of a run.
#[pyfunction]
pub fn samples(
    py: Python<'_>,
    folder: PathBuf,
    board: BoardWords,
    symmetries: bool,
) -> PyResult<Bound<'_, PyAny>> {
    let front = Interpreter::new(None);
    sample_fields(
        py,
        front.run(py, || front.polling(|halt| bindings::samples(&folder, &board, symmetries, halt)))?,
    )
}

pub fn sample_fields(py: Python<'_>, samples: Samples) -> PyResult<Bound<'_, PyAny>> {
    let Samples { observations: seen, policy, value, game } = samples;
    let rules = seen.rules;
    let (planes, legal, last_move) = observations(py, seen)?;
    let fields = (
        planes,
        legal,
        last_move,
        by_action(py, rules, policy),
        value.into_pyarray(py),
        game.into_pyarray(py),
    );
    Ok(fields.into_pyobject(py)?.into_any())
}
