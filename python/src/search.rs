//! The library's search, guided by a `kinarow.network`.

use kinarow::bindings::{self, BoardWords, Evaluations, Network, Observations, SelfPlay};
use kinarow::{Batch, Cell};
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::intern;
use pyo3::prelude::*;

use crate::arrays::{observations, sample_fields};
use crate::board::Board;
use crate::raised;

#[pyclass(module = "kinarow._native", frozen, from_py_object)]
#[derive(Clone, Copy)]
pub struct Search(pub bindings::NetworkSearch);

#[pymethods]
impl Search {
    #[new]
    fn new(name: &str, sims: u64, batch_size: usize) -> PyResult<Self> {
        bindings::NetworkSearch::new(name, sims, batch_size).map(Self).map_err(raised)
    }

    /// The move in one game, which must not be over.
    fn choose(&self, network: &Bound<'_, PyAny>, board: &Board, seed: u64) -> PyResult<(usize, usize)> {
        let cell = self.moves(network, &Batch::new(&[&board.0], &[seed]))?[0];
        Ok((cell.row(), cell.col()))
    }

    /// The fields of `kinarow.Samples`.
    fn self_play<'py>(
        &self,
        network: &Bound<'py, PyAny>,
        board: BoardWords,
        settings: (u64, Option<u64>, String, u64, bool),
    ) -> PyResult<Bound<'py, PyAny>> {
        let rules = bindings::rules(&board).map_err(raised)?;
        let (games, seed, openings, threads, all_symmetries) = settings;
        let asked = SelfPlay { rules, games, seed, openings: &openings, threads, all_symmetries };
        let samples = asked.play(self.0, &mut Evaluator(network)).map_err(|Failure(error)| error)?;
        sample_fields(network.py(), samples)
    }
}

impl Search {
    pub fn moves(&self, network: &Bound<'_, PyAny>, batch: &Batch<'_>) -> PyResult<Vec<Cell>> {
        self.0.choose(batch, &mut Evaluator(network)).map_err(|Failure(error)| error)
    }
}

struct Evaluator<'a, 'py>(&'a Bound<'py, PyAny>);

/// The function's own exception, or one of the library's errors.
struct Failure(PyErr);

impl From<kinarow::Error> for Failure {
    fn from(error: kinarow::Error) -> Self {
        Self(raised(error))
    }
}

impl Network for Evaluator<'_, '_> {
    type Error = Failure;

    fn evaluate(&mut self, leaves: Observations, seeds: Vec<u64>) -> Result<Evaluations, Failure> {
        let py = self.0.py();
        let evaluate = || {
            let (planes, legal, last_move) = observations(py, leaves)?;
            let arrays = (planes, legal, last_move, seeds.into_pyarray(py));
            let (logits, values): (PyReadonlyArray2<'_, f32>, PyReadonlyArray1<'_, f32>) =
                self.0.call_method1(intern!(py, "_evaluate"), arrays)?.extract()?;
            Ok(Evaluations { logits: logits.to_vec()?, values: values.to_vec()? })
        };
        evaluate().map_err(Failure)
    }

    fn poll(&mut self) -> Result<(), Failure> {
        self.0.py().check_signals().map_err(Failure)
    }
}
