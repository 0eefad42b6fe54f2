//! The library's search and self-play, guided by a `kinarow.network`.

use std::sync::{Arc, Mutex};

use kinarow::bindings::{self, Driver, Next, Searcher};
use kinarow::{Batch, Cell};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::intern;
use pyo3::prelude::*;

use crate::agents::{InMemory, kinds};
use crate::board::Board;
use crate::front::Interpreter;
use crate::samples::Rows;
use crate::{BadInput, arrays, raised};

#[pyclass(module = "kinarow._native", frozen, from_py_object)]
#[derive(Clone, Copy)]
pub struct Search(pub bindings::NetworkSearch);

#[pymethods]
impl Search {
    #[new]
    fn new(keywords: &str) -> PyResult<Self> {
        bindings::network_search(keywords).map(Self).map_err(raised)
    }

    /// The move in one game, which must not be over.
    fn choose(&self, network: &Bound<'_, PyAny>, board: &Board, seed: u64) -> PyResult<(usize, usize)> {
        let cell = moves(&mut Searcher::new(self.0), network, &Batch::new(&[&board.0], &[seed]))?[0];
        Ok((cell.row(), cell.col()))
    }
}

pub fn moves(searcher: &mut Searcher, network: &Bound<'_, PyAny>, batch: &Batch<'_>) -> PyResult<Vec<Cell>> {
    let mut questions = searcher.questions(batch).map_err(raised)?;
    drive(&mut questions, network)?;
    Ok(questions.into_moves())
}

/// Has the network answer each batch, until there are no more.
fn drive(driver: &mut dyn Driver, network: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = network.py();
    loop {
        py.check_signals()?;
        match py.detach(|| driver.next_batch()).map_err(raised)? {
            Next::Batch(leaves) => {
                let ((planes, legal, last_move), seeds) = arrays::leaves(py, leaves)?;
                let (logits, values): (PyReadonlyArray2<'_, f32>, PyReadonlyArray1<'_, f32>) = network
                    .call_method1(intern!(py, "_evaluate"), (planes, legal, last_move, seeds))?
                    .extract()?;
                driver.answer(logits.as_slice()?, values.as_slice()?).map_err(raised)?;
            }
            Next::Busy => {}
            Next::Done => return Ok(()),
        }
    }
}

/// The games behind `kinarow.SelfPlay`, and the front of an opponent in Python.
#[pyclass(module = "kinarow._native", frozen)]
pub struct Games(Mutex<bindings::SelfPlay>, Arc<Interpreter>);

#[pymethods]
impl Games {
    #[new]
    fn new(py: Python<'_>, search: Search, keywords: &str, agents: InMemory) -> PyResult<Self> {
        let front = Interpreter::new(None);
        let kinds = kinds(agents, &front);
        let games = front.run(py, || bindings::self_play(keywords, search.0, kinds))?;
        Ok(Self(Mutex::new(games), front))
    }

    /// The next so many games to end, a warning if they are fewer, and the counts so far as JSON.
    fn play(&self, network: &Bound<'_, PyAny>, count: u64) -> PyResult<(Rows, Option<String>, String)> {
        let is_busy =
            |_| BadInput::new_err("these games are being played already: give each thread its own SelfPlay");
        let mut games = self.0.try_lock().map_err(is_busy)?;
        games.ask_for(count).map_err(raised)?;
        let driven = drive(&mut *games, network);
        self.1.with_cause(network.py(), driven)?;
        let (samples, warning) = games.take();
        Ok((Rows(samples), warning, bindings::stats_as_json(&games)))
    }
}
