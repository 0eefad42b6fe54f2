//! Proves the value of a position.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::{Monitor, Progress, polling};
use crate::agents::solver::{Solver, StopCheck, Value, for_each_move};
use crate::arena::experiment::{one_board, threads_or_cores};
use crate::arena::runner::thread_pool;
use crate::error::{Error, Result};
use crate::game::{Cell, Position};
use crate::records::PartialRules;
use crate::units::{Bytes, Count, Time};

pub(crate) const DEFAULT_TIME: Time = Time(Duration::from_secs(600));
const DEFAULT_MEMORY: u64 = 1 << 30;
const LEAST_MEMORY: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SolveRequest {
    #[serde(flatten, deserialize_with = "one_board")]
    pub board: PartialRules,
    pub moves: String,
    /// Whether to value every move too.
    pub all: bool,
    pub score: bool,
    pub time: Option<Time>,
    pub memory: Option<Bytes>,
    pub threads: Option<Count>,
}

/// What was proved of a position in the time, for the side that was to move before any was tried.
#[derive(Clone, Copy)]
pub(crate) struct Proved {
    pub value: Option<Value>,
    pub score: Option<i32>,
}

pub(crate) struct Solution {
    pub position: Position,
    pub proved: Proved,
    pub best: Option<Cell>,
    pub moves: Vec<(Cell, Proved)>,
    has_scores: bool,
    pub nodes: u64,
    pub took: Duration,
}

pub(crate) fn run(request: &SolveRequest, front: &dyn Progress) -> Result<Solution> {
    let memory = request.memory.map_or(DEFAULT_MEMORY, |Bytes(bytes)| bytes);
    if memory < LEAST_MEMORY {
        return Err(Error::input("⟨memory⟩ is too small: give at least 1MB"));
    }
    let position = request.board.position_after(&request.moves)?;
    if request.score && !position.rules().drops() {
        return Err(Error::input("only gravity has scores: give ⟨rule=gravity⟩, or leave out ⟨score=true⟩"));
    }
    let mut solver = Solver::new(position.rules(), memory);
    solver.threads = threads_or_cores(request.threads)?;
    // A deep proof needs more stack than a thread usually has.
    let pool = thread_pool(rayon::ThreadPoolBuilder::new(), 1)?;
    let monitor = Monitor { front, quiet: false };
    let halt = front.halt();
    let nodes = AtomicU64::new(0);
    monitor.begin(0, None, "nodes");
    let poll = || monitor.advance(nodes.load(Ordering::Relaxed), "");
    let solution = polling(poll, || pool.install(|| search(request, position, solver, &nodes, &halt)));
    front.end();
    Ok(solution)
}

fn search(
    request: &SolveRequest,
    position: Position,
    mut solver: Solver,
    searched: &AtomicU64,
    halt: &AtomicBool,
) -> Solution {
    let began = Instant::now();
    let mut watcher = |nodes| {
        searched.store(nodes, Ordering::Relaxed);
        halt.load(Ordering::Relaxed) || began.elapsed() >= request.time.unwrap_or(DEFAULT_TIME).0
    };
    let side = position.to_move();
    let prove = |solver: &mut Solver, position: &Position, watcher: &mut StopCheck<'_>| {
        if !request.score {
            return Proved { value: solver.value(position, side, watcher), score: None };
        }
        let [lower, upper] = solver.score(position, side, watcher);
        let value = (lower.signum() == upper.signum()).then(|| Value::of_sign(lower));
        Proved { value, score: (lower == upper).then_some(lower) }
    };
    let proved = prove(&mut solver, &position, &mut watcher);
    let goes_on = position.outcome().is_none();
    let best = match proved {
        Proved { score: Some(score), .. } if goes_on => {
            solver.move_with_score(&position, score, &mut watcher)
        }
        Proved { value: Some(value), .. } if goes_on => solver.best_move(&position, value, &mut watcher),
        _ => None,
    };
    let each_move = || for_each_move(&position, |next| Some(prove(&mut solver, next, &mut watcher)));
    let moves = (request.all && goes_on).then(each_move).flatten().unwrap_or_default();
    Solution {
        position,
        proved,
        best,
        moves,
        has_scores: request.score,
        nodes: solver.nodes,
        took: began.elapsed(),
    }
}

impl Solution {
    /// `black`, `white`, `draw` or `unknown`.
    pub fn result(&self, proved: Proved) -> &'static str {
        let winner = proved.value.map(|value| value.winner(self.position.to_move()));
        winner.map_or("unknown", |winner| winner.map_or("draw", |winner| winner.name()))
    }

    pub fn to_json(&self) -> serde_json::Value {
        let values = self.moves.iter().map(|&(cell, proved)| (cell.to_string(), self.result(proved)));
        let rules = self.position.rules();
        let mut object = json!({
            "value": self.result(self.proved),
            "best": self.best.map(|cell| cell.to_string()),
            "nodes": self.nodes,
            "values": values.collect::<serde_json::Value>(),
            "to_move": self.position.to_move().name(),
            "rows": rules.rows(),
            "cols": rules.cols(),
            "k": rules.k(),
            "rule": rules.rule().name(),
        });
        if self.has_scores {
            object["score"] = self.proved.score.into();
            object["scores"] =
                self.moves.iter().map(|(cell, proved)| (cell.to_string(), proved.score)).collect();
        }
        object
    }
}
