//! `kinarow solve`

use super::console::{Console, say};
use super::flags::{BoardFlags, PrintFlags};
use super::interrupt::{self, INTERRUPTED};
use crate::agents::solver::SOLVABLE_CELLS;
use crate::commands::Level;
use crate::commands::solve::{self, DEFAULT_TIME, Proved, Solution, SolveRequest};
use crate::error::Result;
use crate::game::notation::{Diagram, move_name};
use crate::sorting::Order;
use crate::units::{Bytes, Count, Time, counted, duration};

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
    /// Give up after this long, such as 10s or 2h [default: 10m]
    #[arg(long)]
    time: Option<Time>,
    /// The most memory for proofs, such as 64MB or 8GB [default: 1GB]
    #[arg(long, value_name = "BYTES")]
    memory: Option<Bytes>,
    /// Threads for a long proof [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { board, moves, all, score, time, memory, threads, json }: Args) -> Result<u8> {
    let request = SolveRequest {
        board: board.into(),
        moves: moves.unwrap_or_default(),
        all,
        score,
        time,
        memory,
        threads,
    };
    let position = request.board.position_after(&request.moves)?;
    if position.empty_cells().len() > SOLVABLE_CELLS && position.rules().k() > 4 && !json {
        let time = time.unwrap_or(DEFAULT_TIME);
        say(
            Level::Note,
            format_args!(
                "with so many empty cells it may give up after {time}: try --size 5 --k 4, or more --moves"
            ),
        );
    }
    let solution = solve::run(&request, &Console::new())?;
    PrintFlags { quiet: false, json }.show(|| solution.to_json(), || to_text(&solution))?;
    Ok(if interrupt::is_requested() { INTERRUPTED } else { 0 })
}

fn to_text(solution @ Solution { position, .. }: &Solution) -> String {
    let side = position.to_move();
    let verdict = match solution.result(solution.proved) {
        "unknown" if interrupt::is_requested() => "unknown, as the search was interrupted".to_owned(),
        "unknown" => "unknown, as the search ran out of time: raise --time, and --memory with it".to_owned(),
        "draw" => "a draw".to_owned(),
        winner => format!("{winner} wins"),
    };
    let stage =
        if position.outcome().is_some() { "the game is over".to_owned() } else { format!("{side} to move") };
    let mut text = format!("{}, {stage}: {verdict}\n", position.rules());
    text.extend(solution.proved.score.map(|score| format!("The score for {side}: {score}\n")));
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
        scores.order_by(Ord::cmp);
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
