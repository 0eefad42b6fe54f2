//! The games behind `kinarow.envs`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use kinarow::bindings::{self, BoardWords, EnvSettings, Observations};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Arrays, observations};
use crate::raised;

/// The lock is only taken without the GIL, so the two cannot wait for each other.
#[pyclass(module = "kinarow._native", frozen)]
pub struct Environments(Mutex<bindings::Environments>);

type Rewards<'py> = (Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>);

impl Environments {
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

    fn reset(&self, py: Python<'_>, seeds: Vec<Option<u64>>) -> PyResult<()> {
        py.detach(|| self.games().reset(&seeds)).map_err(raised)
    }

    /// Each game's reward, and whether it has ended.
    fn play<'py>(&self, py: Python<'py>, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Rewards<'py>> {
        let actions = actions.as_array().to_vec();
        let results = py.detach(|| self.games().play(&actions)).map_err(raised)?;
        let (rewards, ended): (Vec<f32>, Vec<bool>) =
            results.iter().map(|reward| (reward.unwrap_or(0.0), reward.is_some())).unzip();
        Ok((rewards.into_pyarray(py), ended.into_pyarray(py)))
    }

    fn restart_finished<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        observations(py, py.detach(|| self.games().restart_finished()).map_err(raised)?)
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        let observe =
            |games: &bindings::Environments| Observations::of(games.rules(), games.positions().into_iter());
        observations(py, py.detach(|| observe(&self.games())))
    }

    fn diagrams(&self, py: Python<'_>) -> Vec<String> {
        py.detach(|| self.games().positions().into_iter().map(bindings::diagram).collect())
    }
}
