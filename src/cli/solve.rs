//! `kinarow solve`

use std::time::{Duration, Instant};

use serde_json::json;

use super::console;
use super::flags::BoardFlags;
use super::interrupt::{self, INTERRUPTED};
use crate::board::{Cell, Position};
use crate::error::{Error, Result};
use crate::experiment::threads_or_cores;
use crate::formats::{Diagram, move_name};
use crate::solver::{SOLVABLE_CELLS, Solver, Value, for_each_move};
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

struct Findings {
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
    let findings = search(args, &position, threads_or_cores(args.threads)?);
    console::print(&if args.json {
        to_json(args, &position, &findings)
    } else {
        to_text(&position, &findings)
    })?;
    Ok(if interrupt::is_requested() { INTERRUPTED } else { 0 })
}

fn search(args: &Args, position: &Position, threads: usize) -> Findings {
    let (began, _) = (Instant::now(), interrupt::catch());
    let bar = console::styled(0, "{spinner} {human_pos} nodes, {elapsed} so far", false);
    let mut watcher = |nodes| {
        bar.set_position(nodes);
        interrupt::is_requested() || began.elapsed() >= args.time.0
    };
    let (mut solver, side) = (Solver::new(position.rules(), args.memory.0), position.to_move());
    solver.threads = threads;
    let mut prove = |position: &Position| {
        let score = args.score.then(|| solver.score(position, side, &mut watcher)).flatten();
        Proved {
            value: score.map(Value::of_score).or_else(|| solver.value(position, side, &mut watcher)),
            score,
        }
    };
    let (proved, goes_on) = (prove(position), position.outcome().is_none());
    let moves = (args.all && goes_on).then(|| for_each_move(position, |next| Some(prove(next)))).flatten();
    let best = match proved {
        Proved { score: Some(score), .. } if goes_on => solver.move_with_score(position, score, &mut watcher),
        Proved { value: Some(value), .. } if goes_on => solver.best_move(position, value, &mut watcher),
        _ => None,
    };
    let moves = moves.unwrap_or_default();
    Findings { position: proved, best, moves, nodes: solver.nodes, took: began.elapsed() }
}

/// `black`, `white`, `draw` or `unknown`.
fn result(position: &Position, value: Option<Value>) -> &'static str {
    value.map_or("unknown", |value| value.winner(position.to_move()).map_or("draw", |winner| winner.name()))
}

fn to_json(args: &Args, position: &Position, findings: &Findings) -> String {
    let values =
        findings.moves.iter().map(|(cell, proved)| (cell.to_string(), result(position, proved.value)));
    let rules = position.rules();
    let mut object = json!({
        "value": result(position, findings.position.value),
        "best": findings.best.map(|cell| cell.to_string()),
        "nodes": findings.nodes,
        "values": values.collect::<serde_json::Value>(),
        "to_move": position.to_move().name(),
        "rows": rules.rows(),
        "cols": rules.cols(),
        "k": rules.k(),
        "rule": rules.rule().name(),
    });
    if args.score {
        object["score"] = findings.position.score.into();
        object["scores"] =
            findings.moves.iter().map(|(cell, proved)| (cell.to_string(), proved.score)).collect();
    }
    format!("{object}\n")
}

fn to_text(position: &Position, findings: &Findings) -> String {
    let side = position.to_move();
    let verdict = match result(position, findings.position.value) {
        "unknown" if interrupt::is_requested() => "unknown, as the search was interrupted".to_owned(),
        "unknown" => "unknown, as the search ran out of time: raise --time, and --memory with it".to_owned(),
        "draw" => "a draw".to_owned(),
        winner => format!("{winner} wins"),
    };
    let stage =
        if position.outcome().is_some() { "the game is over".to_owned() } else { format!("{side} to move") };
    let mut text = format!("{}, {stage}: {verdict}\n", position.rules());
    text.extend(findings.position.score.map(|score| format!("The score for {side}: {score}\n")));
    text.extend(findings.best.map(|cell| format!("A best move: {}\n", move_name(position.rules(), cell))));
    if !findings.moves.is_empty() {
        let lines = Diagram::new(position).lines(|cell, face| {
            match findings.moves.iter().find(|(other, _)| *other == cell) {
                Some((_, Proved { score: Some(score), .. })) if *score != 0 => format!("{score:<+3}"),
                Some((_, Proved { value, .. })) => {
                    format!(" {} ", value.map_or('?', |value| ['-', '=', '+'][value as usize]))
                }
                None => face,
            }
        });
        let more =
            if findings.position.score.is_some() { ", and the larger the score the sooner" } else { "" };
        text += &format!("\n{}\n\nFor {side}, + wins, = draws and - loses{more}.\n", lines.join("\n"));
    }
    text + &format!(
        "Searched {} in {}\n",
        counted(findings.nodes, "node"),
        duration(findings.took.as_secs_f64())
    )
}
