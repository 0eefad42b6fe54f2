//! The library's arrays as NumPy's. Each is handed over without a copy, and is the caller's to keep.

use std::path::PathBuf;

use kinarow::Rules;
use kinarow::bindings::{self, Leaves, Observations, action_count};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use crate::raised;

/// `planes`, `legal` and `last_move`.
pub type Arrays<'py> = (Bound<'py, PyAny>, Bound<'py, PyArray2<bool>>, Bound<'py, PyArray1<i64>>);

/// Which planes a position becomes, and of what type.
#[pyclass(module = "kinarow._native", frozen, from_py_object)]
#[derive(Clone, Copy)]
pub struct Encoding(pub bindings::Encoding);

#[pymethods]
impl Encoding {
    #[new]
    fn new(features: Vec<String>, dtype: &str) -> PyResult<Self> {
        bindings::Encoding::new(&features, dtype).map(Self).map_err(raised)
    }

    fn names(&self) -> Vec<String> {
        self.0.names()
    }
}

/// NumPy, which must be imported before the first array is made: that would panic if it failed or was interrupted.
pub fn numpy(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static NUMPY: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let import = || {
        // Until it has freed a large block, glibc gives each batch's memory back to the system and faults it in again,
        // which can take as long as a small network does.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
        py.import("numpy").map(Bound::unbind)
    };
    NUMPY.get_or_try_init(py, import).map(|numpy| numpy.bind(py))
}

fn shape(seen: &Observations) -> [usize; 4] {
    [seen.last_move.len(), seen.encoding.planes(), seen.rules.rows(), seen.rules.cols()]
}

pub fn observations(py: Python<'_>, seen: Observations) -> PyResult<Arrays<'_>> {
    numpy(py)?;
    let shape = shape(&seen);
    let planes = if seen.encoding.as_bytes {
        seen.planes.bytes.into_pyarray(py).reshape(shape)?.into_any()
    } else {
        seen.planes.floats.into_pyarray(py).reshape(shape)?.into_any()
    };
    Ok((planes, by_action(py, seen.rules, seen.legal)?, seen.last_move.into_pyarray(py)))
}

/// The owner of a batch's planes. Once no array refers to it, their memory goes back to the search.
#[pyclass(module = "kinarow._native", frozen)]
struct Lender {
    _leaves: Leaves,
    #[pyo3(get, name = "__array_interface__")]
    interface: Py<PyDict>,
}

/// The fields of a `kinarow.Batch`.
pub fn leaves(py: Python<'_>, mut leaves: Leaves) -> PyResult<(Arrays<'_>, Bound<'_, PyArray1<u64>>)> {
    let numpy = numpy(py)?;
    let seen = &mut leaves.observations;
    let (address, code) = if seen.encoding.as_bytes {
        (seen.planes.bytes.as_mut_ptr() as usize, "u1")
    } else {
        (seen.planes.floats.as_mut_ptr() as usize, "f4")
    };
    let interface = PyDict::new(py);
    interface.set_item("shape", <(_, _, _, _)>::from(shape(seen)))?;
    interface.set_item("typestr", code)?;
    interface.set_item("data", (address, false))?;
    interface.set_item("version", 3)?;
    let legal = by_action(py, seen.rules, std::mem::take(&mut seen.legal))?;
    let last_move = std::mem::take(&mut seen.last_move).into_pyarray(py);
    let seeds = std::mem::take(&mut leaves.seeds).into_pyarray(py);
    let planes = numpy
        .call_method1(intern!(py, "asarray"), (Lender { _leaves: leaves, interface: interface.unbind() },))?;
    Ok(((planes, legal, last_move), seeds))
}

pub fn by_action<T: Element>(
    py: Python<'_>,
    rules: Rules,
    values: Vec<T>,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [values.len() / action_count(rules), action_count(rules)];
    values.into_pyarray(py).reshape(shape)
}

#[pyfunction]
pub fn folder_kind(folder: PathBuf) -> PyResult<Option<&'static str>> {
    bindings::folder_kind(&folder).map_err(raised)
}

/// A table as kinarow writes it, however it has been saved since. The columns in `texts` hold no numbers.
#[pyfunction]
pub fn plain_table(py: Python<'_>, path: PathBuf, texts: Vec<String>) -> PyResult<Vec<u8>> {
    py.detach(|| bindings::plain_table(&path, &texts)).map_err(raised)
}
