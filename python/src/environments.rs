//! The games behind `kinarow.envs`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kinarow::bindings::{self, Autoreset, BoardWords, EnvSettings, Interruption, Opponent, Progress, Step};
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::agents::{Batching, Callee};
use crate::arrays::{Arrays, Encoding, numpy, observations};
use crate::front::Interpreter;
use crate::raised;

/// The lock is never waited for with the GIL held, so the two cannot wait for each other.
#[pyclass(module = "kinarow._native", frozen)]
pub struct Environments {
    games: Mutex<bindings::Environments>,
    /// It keeps the exceptions of an opponent in Python.
    opponents_front: Arc<Interpreter>,
}

/// The fields of a [`Step`].
type Stepped<'py> = (Arrays<'py>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>, Arrays<'py>);

impl Environments {
    /// Does some work without the GIL, and listens for Ctrl-C.
    fn work<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut bindings::Environments, Interruption<'_>) -> Result<T, kinarow::Error> + Send,
    ) -> PyResult<T> {
        let front = Interpreter::new(None);
        let result = front.run(py, || match &mut *self.games() {
            games if games.is_slow() => {
                front.polling(|halt| work(games, Interruption { halt, poll: &|| {} }))
            }
            games => work(games, Interruption { halt: &front.halt(), poll: &|| front.poll() }),
        });
        self.opponents_front.with_cause(py, result)
    }

    fn games(&self) -> MutexGuard<'_, bindings::Environments> {
        self.games.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Environments {
    #[new]
    fn new(
        py: Python<'_>,
        count: u64,
        board: BoardWords,
        encoding: Encoding,
        opponent: Option<(Bound<'_, PyAny>, Option<Batching>)>,
        settings: (String, String, Option<u64>),
    ) -> PyResult<Self> {
        let (openings, side, threads) = settings;
        let opponents_front = Interpreter::new(None);
        let rules = bindings::rules(&board).map_err(raised)?;
        let spec: Option<String> = opponent.as_ref().and_then(|(agent, _)| agent.extract().ok());
        let own = opponent.map(|(agent, batching)| (Callee::new(agent.unbind(), &opponents_front), batching));
        let games = py.detach(|| {
            let make = || {
                own.as_ref()
                    .map(|(callee, _)| Box::new(callee.function(Some(bindings::UNTIMED_SECONDS))) as _)
                    .expect("it is in Python")
            };
            let opponent = match (&spec, &own) {
                (Some(spec), _) => Some(Opponent::BuiltIn(spec)),
                (_, Some((callee, Some(batching)))) => {
                    Some(Opponent::Batched(Box::new(callee.batch_function(*batching))))
                }
                (_, Some(_)) => Some(Opponent::Own(&make)),
                (_, None) => None,
            };
            let (openings, side) = (&openings, &side);
            bindings::Environments::new(EnvSettings {
                rules,
                count,
                encoding: encoding.0,
                opponent,
                openings,
                side,
                threads,
            })
        });
        Ok(Self { games: Mutex::new(games.map_err(raised)?), opponents_front })
    }

    fn reset<'py>(&self, py: Python<'py>, seeds: Vec<Option<u64>>, mask: Vec<bool>) -> PyResult<Arrays<'py>> {
        observations(py, self.work(py, |games, interruption| games.reset(&seeds, &mask, interruption))?)
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
        autoreset: &str,
    ) -> PyResult<Stepped<'py>> {
        let actions = actions.as_array().to_vec();
        let autoreset = match autoreset {
            "SameStep" => Autoreset::SameStep,
            "NextStep" => Autoreset::NextStep,
            _ => Autoreset::Disabled,
        };
        let Step { seen, rewards, ended, replaced, .. } =
            self.work(py, |games, interruption| games.step(&actions, autoreset, interruption))?;
        Ok((
            observations(py, seen)?,
            rewards.into_pyarray(py),
            ended.into_pyarray(py),
            observations(py, replaced)?,
        ))
    }

    /// Each game's board, as height × width × 3.
    fn frames<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray3<u8>>>> {
        numpy(py)?;
        let frames = py.detach(|| Vec::from_iter(self.games().positions().map(bindings::board_pixels)));
        frames
            .into_iter()
            .map(|([width, height], pixels)| {
                pixels.into_flattened().into_pyarray(py).reshape([height, width, 3])
            })
            .collect()
    }

    fn diagrams(&self, py: Python<'_>) -> Vec<String> {
        py.detach(|| self.games().positions().map(bindings::diagram).collect())
    }
}
