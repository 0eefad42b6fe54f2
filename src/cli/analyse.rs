//! `kinarow analyse`

use std::path::PathBuf;

use console::style;

use super::console::{Console, print};
use super::flags::BoardFlags;
use crate::agents::{RankedMove, Registry};
use crate::arena::experiment::Lineup;
use crate::arena::folder::files;
use crate::commands::analyse::{self, AnalyseRequest, Analysis, Subject};
use crate::error::Result;
use crate::game::notation::{Diagram, move_name, spaced};
use crate::render::board::RANK_LETTERS;
use crate::render::screen::aligned;
use crate::render::text_tables::{TextTable, percent};
use crate::units::{Count, Time, counted, grouped};

const EXAMPLES: &str = "\
Examples:
  kinarow analyse --moves 'h8 i9 h9'
  kinarow analyse --rule gravity --moves 44536 --agent perfect --top 7
  kinarow analyse positions.txt --agent expert:nodes=100k --out results/labels";

/// The screen has room for so many moves of a line.
const MOST_OF_A_LINE: usize = 14;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file with a position on each line; or a run folder or game records, for every position in their games
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,
    /// Analyse the position after these moves, such as "h8 i9", or with gravity the columns: 4453
    #[arg(long)]
    moves: Option<String>,
    #[command(flatten)]
    board: BoardFlags,
    /// Who analyses: expert and perfect rank moves, and any other spec or .py file gives one [default: expert]
    #[arg(short, long, value_name = "SPEC")]
    agent: Option<String>,
    /// An external engine, in place of an agent
    #[arg(long, value_name = "NAME=COMMAND")]
    engine: Option<String>,
    /// How many moves to give for each position [default: 3, or 1 with a FILE]
    #[arg(long, value_name = "N")]
    top: Option<Count>,
    /// The time for each move that is given [default: none]
    #[arg(long, value_name = "TIME")]
    move_time: Option<Time>,
    /// Positions to work on at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    /// The folder to write analysis.csv in [default: with a FILE and no --json, a new results/analysis-DATE-TIME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace an analysis that the folder already holds
    #[arg(long)]
    force: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    /// Print a JSON object for each position, one a line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, registry: &Registry) -> Result<()> {
    let Args { path, moves, board, agent, engine, top, move_time, threads, out, force, quiet, json } = args;
    let lineup =
        Lineup { agents: Vec::from_iter(agent), engine: Vec::from_iter(engine), engines_first: false };
    let board = board.into();
    let request = AnalyseRequest {
        board,
        moves,
        positions: None,
        path,
        lineup,
        top,
        move_time,
        threads,
        out,
        force,
        json,
        quiet,
    };
    let analysis = analyse::run(&request, registry, &Console::new())?;
    if json {
        analysis.to_json().try_for_each(|object| print(&format!("{object}\n")))?;
    } else if !quiet {
        print(&to_text(&analysis))?;
    }
    analysis.ending
}

/// The first position, and where the rest are.
fn to_text(analysis: &Analysis) -> String {
    let first = analysis
        .positions()
        .filter(|(_, moves)| !moves.is_empty())
        .take(1)
        .map(|(subject, moves)| position_text(subject, moves, &analysis.agent));
    let place = analysis.folder.iter().map(|folder| {
        let file = folder.join(files::ANALYSIS);
        match analysis.labelled() as u64 {
            1 => format!("\nIn {}\n", file.display()),
            all => format!("\nThat is the first of {} in {}\n", counted(all, "position"), file.display()),
        }
    });
    first.chain(place).collect()
}

fn position_text(subject: &Subject, moves: &[RankedMove], agent: &str) -> String {
    let position = subject.position();
    let board = Diagram::new(&position).lines(|cell, face| {
        let marked = moves.iter().zip(RANK_LETTERS.chars()).find(|(ranked, _)| ranked.cell() == cell);
        marked.map_or(face, |(_, letter)| style(format!(" {letter} ")).green().bold().to_string())
    });
    let row = |(rank, ranked): (usize, &RankedMove)| {
        let score = ranked.score.map(|score| {
            if ranked.is_proved {
                ["loss", "draw", "win"][(2.0 * score) as usize].to_owned()
            } else {
                percent(score)
            }
        });
        let shown = &ranked.line[..ranked.line.len().min(MOST_OF_A_LINE)];
        let line = spaced(shown) + if shown.len() < ranked.line.len() { " …" } else { "" };
        let letter = RANK_LETTERS.chars().nth(rank).map(String::from);
        let cells = [
            letter,
            Some(move_name(subject.rules, ranked.cell())),
            score,
            Some(line),
            ranked.depth.map(grouped),
            ranked.nodes.map(grouped),
        ];
        cells.map(Option::unwrap_or_default).to_vec()
    };
    let columns = if moves.iter().any(|ranked| ranked.depth.or(ranked.nodes).is_some()) { 6 } else { 4 };
    let table = TextTable {
        header: ["", "move", "score", "line", "depth", "nodes"].map(str::to_owned)[..columns].to_vec(),
        rows: moves.iter().enumerate().map(row).map(|cells| cells[..columns].to_vec()).collect(),
        labels: 4,
    };
    let side = position.to_move();
    format!(
        "{}, {side} to move, by {agent}\n\n{}\n\n{}\n  A score is {side}'s expected share of the points. Win, draw and loss are proved.\n",
        subject.rules,
        board.join("\n"),
        aligned(&table)
    )
}
