//! Python's functions as agents. `kinarow/_agents.py` says what their answers and exceptions mean.

use std::sync::Arc;

use kinarow::bindings::{self, Observations, Searcher};
use kinarow::{Agent, AgentError, Batch, BatchAgent, Cell, Context, Kind, Position, Rule, Rules};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyInt, PyTuple};

use crate::arrays::{Encoding, observations};
use crate::front::{Enlisted, Interpreter};
use crate::moves::on_board;
use crate::position::Positions;
use crate::raised;
use crate::search::{self, Search};

/// The method of a ConnectX agent that takes a position and its clock.
const CONNECTX_MOVE: &str = "_connectx_move";

/// How a `Batched` is asked.
#[derive(Clone, Copy, FromPyObject)]
pub enum Batching {
    /// For its moves, so many at once.
    Size(usize, Encoding),
    /// For its evaluations.
    Search(Search),
}

/// Agents, each with its name.
pub type InMemory = Vec<(String, Py<PyAny>, Option<Batching>)>;

pub fn kinds(agents: InMemory, front: &Arc<Interpreter>) -> Vec<(String, Kind)> {
    let named =
        |(name, agent, batching)| (name, kind(agent, batching, front, Some(bindings::UNTIMED_SECONDS)));
    agents.into_iter().map(named).collect()
}

/// A function of a position, or with `batching` a `Batched`. With no clock it is told that it has `untimed` seconds.
pub fn kind(
    agent: Py<PyAny>,
    batching: Option<Batching>,
    front: &Arc<Interpreter>,
    untimed: Option<f64>,
) -> Kind {
    let callee = Callee::new(agent, front);
    let is_connectx = callee.is_connectx;
    let kind = match batching {
        Some(batching) => Kind::batched("python", "", move |_| Ok(callee.batch_function(batching))),
        None => Kind::new("python", "", move |_| Ok(callee.function(untimed))),
    };
    if is_connectx { bindings::for_connectx(kind) } else { kind }
}

fn module(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    MODULE
        .get_or_try_init(py, || py.import("kinarow._agents").map(Bound::unbind))
        .map(|module| module.bind(py))
}

#[derive(Clone)]
pub struct Callee {
    agent: Arc<Py<PyAny>>,
    /// Whether `kinarow.connectx` made it.
    pub is_connectx: bool,
    front: Arc<Interpreter>,
}

impl Callee {
    pub fn new(agent: Py<PyAny>, front: &Arc<Interpreter>) -> Self {
        let is_connectx =
            Python::attach(|py| agent.bind(py).get_type().hasattr(CONNECTX_MOVE).unwrap_or(false));
        Self { agent: Arc::new(agent), is_connectx, front: Arc::clone(front) }
    }

    pub fn function(&self, untimed: Option<f64>) -> impl Agent + Send + use<> {
        Function { callee: self.clone(), untimed, seed: 0, positions: None, thread: None }
    }

    pub fn batch_function(&self, batching: Batching) -> impl BatchAgent + Send + use<> {
        BatchFunction { callee: self.clone(), batching, searcher: None }
    }

    /// What an exception does to the game and the run. Any that is `fatal` stops the run.
    fn fault(&self, py: Python<'_>, error: PyErr, fatal: bool) -> AgentError {
        if !error.is_instance_of::<PyException>(py) {
            self.front.interrupt(error);
            return AgentError::Interrupted;
        }
        let exception = error.clone_ref(py).into_value(py);
        let says = |function: &str| module(py)?.call_method1(function, (&exception,));
        if fatal || says("is_outage").and_then(|answer| answer.is_truthy()).unwrap_or(true) {
            let summary = says("summary").map_or_else(|_| error.to_string(), |text| text.to_string());
            self.front.blame(error);
            return AgentError::Fatal(summary);
        }
        AgentError::Crash(says("trace").map_or_else(|_| error.to_string(), |text| text.to_string()))
    }
}

struct Function {
    callee: Callee,
    untimed: Option<f64>,
    seed: u64,
    /// Made at a game's first move, when the GIL is held anyway.
    positions: Option<Positions>,
    thread: Option<Enlisted>,
}

impl Function {
    fn answer(
        &mut self,
        py: Python<'_>,
        position: &Position,
        context: &mut Context<'_>,
    ) -> PyResult<Result<Cell, AgentError>> {
        // In whole milliseconds, as the protocol gives it to a served function.
        let time_left =
            context.time_left().map(|left| (left.as_secs_f64() * 1e3).ceil() / 1e3).or(self.untimed);
        let positions = match &mut self.positions {
            Some(positions) => positions,
            none => {
                if self.thread.is_none() {
                    self.thread = Some(self.callee.front.enlist(py)?);
                }
                let rng = module(py)?.call_method1(intern!(py, "seeded"), (self.seed,))?;
                none.insert(Positions::new(position.rules(), &rng)?)
            }
        };
        let shown = positions.of(py, position, time_left, context.rejected())?;
        let agent = self.callee.agent.bind(py);
        let mut answer = if self.callee.is_connectx {
            agent.call_method1(CONNECTX_MOVE, (shown, bindings::connectx_clock(context)))?
        } else {
            agent.call1((shown,))?
        };
        if answer.is_exact_instance_of::<PyInt>() || answer.is_exact_instance_of::<PyTuple>() {
            bindings::record(context, || answer.to_string(), "");
            return Ok(on_board(&answer, position).map_err(AgentError::Illegal));
        }
        if answer.hasattr(intern!(py, "__await__"))? {
            let pending = py.import("kinarow._waiting")?.call_method1("Pending", (answer,))?;
            while !pending.call_method0("wait")?.is_truthy()? {
                if let Some(error) = bindings::expiry(context) {
                    return pending.call_method0("cancel").map(|_| Err(error));
                }
            }
            answer = pending.call_method0("result")?;
        }
        let (cell, score, comment): (Bound<'_, PyAny>, _, String) =
            module(py)?.call_method1(intern!(py, "taken_apart"), (&answer,))?.extract()?;
        context.annotate(score, &comment);
        bindings::record(context, || cell.to_string(), &comment);
        Ok(on_board(&cell, position).map_err(AgentError::Illegal))
    }
}

impl Agent for Function {
    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        if self.callee.is_connectx && rules.rule() != Rule::Gravity {
            return Err(AgentError::Fatal(
                "a ConnectX agent drops its stones: give ⟨rule=gravity⟩".to_owned(),
            ));
        }
        self.seed = seed;
        self.positions = None;
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        Python::attach(|py| {
            self.answer(py, position, context)
                .unwrap_or_else(|error| Err(self.callee.fault(py, error, false)))
        })
    }
}

struct BatchFunction {
    callee: Callee,
    batching: Batching,
    /// Made for a network's first batch.
    searcher: Option<Searcher>,
}

impl BatchAgent for BatchFunction {
    fn choose(&mut self, batch: &Batch<'_>) -> Vec<Result<Cell, AgentError>> {
        Python::attach(|py| {
            let agent = self.callee.agent.bind(py);
            let answers = match self.batching {
                Batching::Size(_, encoding) => actions(agent, encoding, batch),
                Batching::Search(Search(search)) => {
                    let searcher = self.searcher.get_or_insert_with(|| Searcher::new(search));
                    search::moves(searcher, agent, batch).map(|moves| moves.into_iter().map(Ok).collect())
                }
            };
            answers.unwrap_or_else(|error| vec![Err(self.callee.fault(py, error, true))])
        })
    }

    fn check_board(&self, rules: Rules) -> Result<(), AgentError> {
        match self.batching {
            Batching::Size(..) => Ok(()),
            Batching::Search(Search(search)) => {
                search.check_board(rules).map_err(|error| AgentError::Fatal(error.to_string()))
            }
        }
    }

    fn batch_size(&self) -> usize {
        match self.batching {
            Batching::Size(size, _) => size,
            Batching::Search(Search(search)) => search.games_wanted(),
        }
    }
}

fn actions(
    agent: &Bound<'_, PyAny>,
    Encoding(encoding): Encoding,
    batch: &Batch<'_>,
) -> PyResult<Vec<Result<Cell, AgentError>>> {
    let py = agent.py();
    let positions = batch.positions();
    let (planes, legal, last_move) = observations(
        py,
        Observations::of(encoding, positions[0].rules(), positions.iter().copied()).map_err(raised)?,
    )?;
    let arrays = (planes, legal, last_move, batch.seeds().to_vec().into_pyarray(py));
    let actions: PyReadonlyArray1<'_, i64> =
        agent.call_method1(intern!(py, "_actions"), arrays)?.extract()?;
    let cell = |(position, &action): (&&Position, _)| {
        bindings::cell_of(position, action).map_err(AgentError::Illegal)
    };
    Ok(positions.iter().zip(actions.as_slice()?).map(cell).collect())
}
