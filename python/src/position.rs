//! A position as `kinarow.Position`. It is made for each move, so this is written for speed.

use kinarow::bindings::MAX_SIDE;
use kinarow::{Cell, Position, Side};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString, PyTuple, PyType};

/// Cells as `(row, col)`. The tuples are made once.
pub fn cells<'py>(py: Python<'py>, cells: &[Cell]) -> PyResult<Bound<'py, PyList>> {
    static TUPLES: PyOnceLock<Vec<Py<PyTuple>>> = PyOnceLock::new();
    let tuple = |index| PyTuple::new(py, [index / MAX_SIDE, index % MAX_SIDE]).map(Bound::unbind);
    let tuples = TUPLES.get_or_try_init(py, || (0..MAX_SIDE * MAX_SIDE).map(tuple).collect())?;
    PyList::new(py, cells.iter().map(|cell| &tuples[cell.row() * MAX_SIDE + cell.col()]))
}

pub fn side_name(py: Python<'_>, side: Side) -> &Bound<'_, PyString> {
    if side == Side::Black { intern!(py, "black") } else { intern!(py, "white") }
}

fn grid<'py>(py: Python<'py>, position: &Position) -> PyResult<Bound<'py, PyList>> {
    let rules = position.rules();
    let stones = [0, 1, -1].map(|stone: i8| pyo3::types::PyInt::new(py, stone));
    let mut marks = [[0_u8; MAX_SIDE]; MAX_SIDE];
    for (ply, cell) in position.moves().iter().enumerate() {
        marks[cell.row()][cell.col()] = 1 + ply as u8 % 2;
    }
    let row = |marks: &[u8; MAX_SIDE]| {
        PyList::new(py, marks[..rules.cols()].iter().map(|&mark| &stones[usize::from(mark)]))
    };
    PyList::new(py, marks[..rules.rows()].iter().map(row).collect::<PyResult<Vec<_>>>()?)
}

/// Makes the positions of one game.
pub struct Positions {
    /// The fields that stay the same, among placeholders for the rest.
    fields: Py<PyDict>,
}

impl Positions {
    pub fn new(rules: kinarow::Rules, rng: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = rng.py();
        let fields = PyDict::new(rng.py());
        for (key, number) in [("rows", rules.rows()), ("cols", rules.cols()), ("k", rules.k())] {
            fields.set_item(PyString::intern(py, key), number)?;
        }
        fields.set_item(intern!(py, "rule"), rules.rule().to_string())?;
        for key in ["moves", "grid", "to_move", "legal", "time_left", "rng", "rejected"] {
            fields.set_item(PyString::intern(py, key), (key == "rng").then_some(rng))?;
        }
        Ok(Self { fields: fields.unbind() })
    }

    /// Fills in the dataclass directly, since its own `__init__` would take longer than all the rest.
    pub fn of<'py>(
        &self,
        py: Python<'py>,
        position: &Position,
        time_left: Option<f64>,
        rejected: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        static PARTS: PyOnceLock<[Py<PyAny>; 3]> = PyOnceLock::new();
        let [class, new, set] = PARTS.get_or_try_init(py, || {
            let class = py.import("kinarow._position")?.getattr("Position")?.cast_into::<PyType>()?;
            let object = py.get_type::<PyAny>();
            PyResult::Ok(
                [class.into_any(), object.getattr("__new__")?, object.getattr("__setattr__")?]
                    .map(Bound::unbind),
            )
        })?;
        let fields = self.fields.bind(py).copy()?;
        fields.set_item(intern!(py, "moves"), cells(py, position.moves())?)?;
        fields.set_item(intern!(py, "grid"), grid(py, position)?)?;
        fields.set_item(intern!(py, "to_move"), side_name(py, position.to_move()))?;
        fields.set_item(intern!(py, "legal"), cells(py, &position.legal_moves())?)?;
        fields.set_item(intern!(py, "time_left"), time_left)?;
        rejected.map(|why| fields.set_item(intern!(py, "rejected"), why)).transpose()?;
        let instance = new.bind(py).call1((class,))?;
        set.bind(py).call1((&instance, intern!(py, "__dict__"), fields))?;
        Ok(instance)
    }
}
