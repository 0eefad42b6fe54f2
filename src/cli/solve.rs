//! `kinarow solve`

use std::time::{Duration, Instant};

use serde_json::json;

use super::console;
use super::flags::BoardFlags;
use super::interrupt::{self, INTERRUPTED};
use crate::board::{Cell, Position};
use crate::error::{Error, Result};
use crate::formats::{Diagram, GameRecord, parse_cells};
use crate::solver::{SOLVABLE_CELLS, Solver, Value};
use crate::units::{Bytes, Time, counted, duration};

const LEAST_MEMORY: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kinarow solve --size 5 --k 4\n  kinarow solve --size 3 --moves b2 --all"
)]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Solve the position after these moves, such as "b2 a1"
    #[arg(long)]
    moves: Option<String>,
    /// Give the value of every move
    #[arg(long)]
    all: bool,
    /// Give up after this long, such as 10s or 2h
    #[arg(long, default_value = "10m")]
    time: Time,
    /// The most memory for proofs, such as 64MB or 8GB
    #[arg(long, value_name = "BYTES", default_value = "1GB")]
    memory: Bytes,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What was proved in the time.
struct Findings {
    value: Option<Value>,
    best: Option<Cell>,
    moves: Vec<(Cell, Option<Value>)>,
    nodes: u64,
    took: Duration,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    if args.memory.0 < LEAST_MEMORY {
        return Err(Error::input("--memory is too small: give at least 1MB"));
    }
    let mut record = GameRecord::default();
    parse_cells(args.moves.as_deref().unwrap_or_default(), &mut record.moves)?;
    let position = record.referee(args.board.partial_rules())?.position;
    if position.empty_cells().len() > SOLVABLE_CELLS && position.rules().k() > 4 && !args.json {
        console::note(format_args!(
            "with so many empty cells it may give up after {}: try --size 5 --k 4, or more --moves",
            args.time
        ));
    }
    let findings = search(args, &position);
    console::print(&if args.json { to_json(&position, &findings) } else { to_text(&position, &findings) })?;
    Ok(if interrupt::is_requested() { INTERRUPTED } else { 0 })
}

fn search(args: &Args, position: &Position) -> Findings {
    let (began, _) = (Instant::now(), interrupt::catch());
    let bar = console::styled(0, "{spinner} {human_pos} nodes, {elapsed} so far", false);
    let mut watcher = |nodes| {
        bar.set_position(nodes);
        interrupt::is_requested() || began.elapsed() >= args.time.0
    };
    let (mut solver, goes_on) = (Solver::new(position.rules(), args.memory.0), position.outcome().is_none());
    let value = solver.value(position, position.to_move(), &mut watcher);
    let best = value.filter(|_| goes_on).and_then(|value| solver.best_move(position, value, &mut watcher));
    let cells =
        position.rules().cells().filter(|&cell| args.all && goes_on && position.stone(cell).is_none());
    let moves = cells.map(|cell| (cell, solver.move_value(position, cell, &mut watcher))).collect();
    Findings { value, best, moves, nodes: solver.nodes, took: began.elapsed() }
}

/// `black`, `white`, `draw` or `unknown`.
fn result(position: &Position, value: Option<Value>) -> &'static str {
    value.map_or("unknown", |value| value.winner(position.to_move()).map_or("draw", |winner| winner.name()))
}

fn to_json(position: &Position, findings: &Findings) -> String {
    let values = findings.moves.iter().map(|&(cell, value)| (cell.to_string(), result(position, value)));
    let rules = position.rules();
    let object = json!({
        "value": result(position, findings.value),
        "best": findings.best.map(|cell| cell.to_string()),
        "nodes": findings.nodes,
        "values": values.collect::<serde_json::Value>(),
        "to_move": position.to_move().name(),
        "rows": rules.rows(),
        "cols": rules.cols(),
        "k": rules.k(),
        "rule": rules.rule().name(),
    });
    format!("{object}\n")
}

fn to_text(position: &Position, findings: &Findings) -> String {
    let side = position.to_move();
    let verdict = match result(position, findings.value) {
        "unknown" if interrupt::is_requested() => "unknown, as the search was interrupted".to_owned(),
        "unknown" => "unknown, as the search ran out of time: raise --time, and --memory with it".to_owned(),
        "draw" => "a draw".to_owned(),
        winner => format!("{winner} wins"),
    };
    let stage =
        if position.outcome().is_some() { "the game is over".to_owned() } else { format!("{side} to move") };
    let mut text = format!("{}, {stage}: {verdict}\n", position.rules());
    text.extend(findings.best.map(|cell| format!("A best move: {cell}\n")));
    if !findings.moves.is_empty() {
        let lines = Diagram::new(position).lines(|cell, face| {
            match findings.moves.iter().find(|(other, _)| *other == cell) {
                Some((_, value)) => {
                    format!(" {} ", value.map_or('?', |value| ['-', '=', '+'][value as usize]))
                }
                None => face,
            }
        });
        text += &format!("\n{}\n\nFor {side}, + wins, = draws and - loses.\n", lines.join("\n"));
    }
    text + &format!(
        "Searched {} in {}\n",
        counted(findings.nodes, "node"),
        duration(findings.took.as_secs_f64())
    )
}
