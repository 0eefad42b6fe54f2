//! The games behind `kinarow.envs`.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use kinarow::bindings::{self, BoardWords, EnvSettings, Step};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Arrays, observations};
use crate::front::Interpreter;
use crate::raised;

/// The lock is never waited for with the GIL held, so the two cannot wait for each other.
#[pyclass(module = "kinarow._native", frozen)]
pub struct Environments(Mutex<bindings::Environments>);

/// The fields of a [`Step`].
type Stepped<'py> = (Arrays<'py>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>, Arrays<'py>);

impl Environments {
    /// Does some work without the GIL, and listens for Ctrl-C if it may be slow.
    fn work<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut bindings::Environments, &AtomicBool) -> Result<T, kinarow::Error> + Send,
    ) -> PyResult<T> {
        let front = Interpreter::new(None);
        front.run(py, || match &mut *self.games() {
            games if games.is_slow() => front.polling(|halt| work(games, halt)),
            games => work(games, &AtomicBool::new(false)),
        })
    }

    fn games(&self) -> MutexGuard<'_, bindings::Environments> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Environments {
    #[new]
    fn new(
        py: Python<'_>,
        count: u64,
        board: BoardWords,
        opponent: Option<&str>,
        openings: &str,
        side: &str,
        threads: Option<u64>,
    ) -> PyResult<Self> {
        let settings = EnvSettings {
            rules: bindings::rules(&board).map_err(raised)?,
            count,
            opponent,
            openings,
            side,
            threads,
        };
        Ok(Self(Mutex::new(py.detach(|| bindings::Environments::new(&settings)).map_err(raised)?)))
    }

    fn reset<'py>(&self, py: Python<'py>, seeds: Vec<Option<u64>>, mask: Vec<bool>) -> PyResult<Arrays<'py>> {
        observations(py, self.work(py, |games, halt| games.reset(&seeds, &mask, halt))?)
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
        restarts: bool,
    ) -> PyResult<Stepped<'py>> {
        let actions = actions.as_array().to_vec();
        let Step { seen, rewards, ended, replaced, .. } =
            self.work(py, |games, halt| games.step(&actions, restarts, halt))?;
        Ok((
            observations(py, seen)?,
            rewards.into_pyarray(py),
            ended.into_pyarray(py),
            observations(py, replaced)?,
        ))
    }

    fn diagrams(&self, py: Python<'_>) -> Vec<String> {
        py.detach(|| self.games().positions().map(bindings::diagram).collect())
    }
}
