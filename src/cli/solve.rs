//! `kinarow solve`

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use serde_json::json;

use super::console;
use super::flags::BoardFlags;
use super::interrupt::{self, INTERRUPTED};
use crate::board::{Cell, Position};
use crate::error::{Error, Result};
use crate::experiment::threads_or_cores;
use crate::formats::{Diagram, move_name};
use crate::runner::thread_pool;
use crate::solver::{SOLVABLE_CELLS, Solver, StopCheck, Value, for_each_move};
use crate::units::{Bytes, Count, Time, counted, duration};

const LEAST_MEMORY: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kinarow solve --size 5 --k 4\n  kinarow solve --size 3 --moves b2 --all\n  \
                  kinarow solve --rule gravity --moves 4453 --score"
)]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Solve the position after these moves, such as "b2 a1", or with gravity the columns: 4453
    #[arg(long)]
    moves: Option<String>,
    /// Give the value of every move
    #[arg(long)]
    all: bool,
    /// With gravity, prove the score too: the stones that the winner has to spare, plus one
    #[arg(long)]
    score: bool,
    /// Give up after this long, such as 10s or 2h
    #[arg(long, default_value = "10m")]
    time: Time,
    /// The most memory for proofs, such as 64MB or 8GB
    #[arg(long, value_name = "BYTES", default_value = "1GB")]
    memory: Bytes,
    /// Threads for a long proof [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What was proved of a position in the time, for the side that was to move before any was tried.
#[derive(Clone, Copy)]
struct Proved {
    value: Option<Value>,
    score: Option<i32>,
}

struct Solution {
    position: Proved,
    best: Option<Cell>,
    moves: Vec<(Cell, Proved)>,
    nodes: u64,
    took: Duration,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    if args.memory.0 < LEAST_MEMORY {
        return Err(Error::input("--memory is too small: give at least 1MB"));
    }
    let position = args.board.position_after(args.moves.as_deref())?;
    if args.score && !position.rules().drops() {
        return Err(Error::input("only gravity has scores: give --rule gravity, or leave out --score"));
    }
    if position.empty_cells().len() > SOLVABLE_CELLS && position.rules().k() > 4 && !args.json {
        console::note(format_args!(
            "with so many empty cells it may give up after {}: try --size 5 --k 4, or more --moves",
            args.time
        ));
    }
    let threads = threads_or_cores(args.threads)?;
    let bar = console::styled(0, "{spinner} {human_pos} nodes, {elapsed} so far", false);
    // A deep proof needs more stack than the main thread may have.
    let pool = thread_pool(rayon::ThreadPoolBuilder::new(), 1)?;
    let solution = interrupt::watching(|halt| pool.install(|| search(args, &position, threads, bar, halt)));
    console::print(&if args.json {
        to_json(args, &position, &solution)
    } else {
        to_text(&position, &solution)
    })?;
    Ok(if interrupt::is_requested() { INTERRUPTED } else { 0 })
}

fn search(args: &Args, position: &Position, threads: usize, bar: ProgressBar, halt: &AtomicBool) -> Solution {
    let began = Instant::now();
    let mut watcher = |nodes| {
        bar.set_position(nodes);
        halt.load(Ordering::Relaxed) || began.elapsed() >= args.time.0
    };
    let (mut solver, side) = (Solver::new(position.rules(), args.memory.0), position.to_move());
    solver.threads = threads;
    let prove = |solver: &mut Solver, position: &Position, watcher: &mut StopCheck<'_>| {
        if !args.score {
            return Proved { value: solver.value(position, side, watcher), score: None };
        }
        let [least, most] = solver.score(position, side, watcher);
        let value = (least.signum() == most.signum()).then(|| Value::of_sign(least));
        Proved { value, score: (least == most).then_some(least) }
    };
    let (proved, goes_on) = (prove(&mut solver, position, &mut watcher), position.outcome().is_none());
    let best = match proved {
        Proved { score: Some(score), .. } if goes_on => solver.move_with_score(position, score, &mut watcher),
        Proved { value: Some(value), .. } if goes_on => solver.best_move(position, value, &mut watcher),
        _ => None,
    };
    let each_move = || for_each_move(position, |next| Some(prove(&mut solver, next, &mut watcher)));
    let moves = (args.all && goes_on).then(each_move).flatten().unwrap_or_default();
    Solution { position: proved, best, moves, nodes: solver.nodes, took: began.elapsed() }
}

/// `black`, `white`, `draw` or `unknown`.
fn result(position: &Position, value: Option<Value>) -> &'static str {
    value.map_or("unknown", |value| value.winner(position.to_move()).map_or("draw", |winner| winner.name()))
}

fn to_json(args: &Args, position: &Position, solution: &Solution) -> String {
    let values =
        solution.moves.iter().map(|(cell, proved)| (cell.to_string(), result(position, proved.value)));
    let rules = position.rules();
    let mut object = json!({
        "value": result(position, solution.position.value),
        "best": solution.best.map(|cell| cell.to_string()),
        "nodes": solution.nodes,
        "values": values.collect::<serde_json::Value>(),
        "to_move": position.to_move().name(),
        "rows": rules.rows(),
        "cols": rules.cols(),
        "k": rules.k(),
        "rule": rules.rule().name(),
    });
    if args.score {
        object["score"] = solution.position.score.into();
        object["scores"] =
            solution.moves.iter().map(|(cell, proved)| (cell.to_string(), proved.score)).collect();
    }
    format!("{object}\n")
}

fn to_text(position: &Position, solution: &Solution) -> String {
    let side = position.to_move();
    let verdict = match result(position, solution.position.value) {
        "unknown" if interrupt::is_requested() => "unknown, as the search was interrupted".to_owned(),
        "unknown" => "unknown, as the search ran out of time: raise --time, and --memory with it".to_owned(),
        "draw" => "a draw".to_owned(),
        winner => format!("{winner} wins"),
    };
    let stage =
        if position.outcome().is_some() { "the game is over".to_owned() } else { format!("{side} to move") };
    let mut text = format!("{}, {stage}: {verdict}\n", position.rules());
    text.extend(solution.position.score.map(|score| format!("The score for {side}: {score}\n")));
    text.extend(solution.best.map(|cell| format!("A best move: {}\n", move_name(position.rules(), cell))));
    if !solution.moves.is_empty() {
        let lines = Diagram::new(position).lines(|cell, face| {
            match solution.moves.iter().find(|(other, _)| *other == cell) {
                Some((_, Proved { value, .. })) => {
                    format!(" {} ", value.map_or('?', |value| ['-', '=', '+'][value as usize]))
                }
                None => face,
            }
        });
        text += &format!("\n{}\n\nFor {side}, + wins, = draws and - loses.\n", lines.join("\n"));
        let mut scores = Vec::from_iter(
            solution.moves.iter().filter_map(|(cell, proved)| Some((cell.col() + 1, proved.score?))),
        );
        scores.sort_unstable();
        let scores = Vec::from_iter(scores.iter().map(|(column, score)| format!("{column}: {score}")));
        text.extend(
            (!scores.is_empty()).then(|| format!("The scores by column are {}\n", scores.join(", "))),
        );
    }
    text + &format!(
        "Searched {} in {}\n",
        counted(solution.nodes, "node"),
        duration(solution.took.as_secs_f64())
    )
}
