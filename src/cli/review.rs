//! `kinarow review`

use std::path::PathBuf;

use super::console;
use super::flags::{BoardFlags, PrintFlags};
use super::interrupt::{self, INTERRUPTED};
use crate::error::Result;
use crate::experiment::Output;
use crate::report;
use crate::review::DEFAULT_NODES;
use crate::run::Reviewing;
use crate::store::files;
use crate::units::{Count, counted};

/// More games than this may take minutes.
const MANY_GAMES: u64 = 1000;

const EXAMPLES: &str = "\
Examples:
  kinarow review results/run-1 --agent pattern --games 100 --out results/why
  kinarow review archive/ --rule renju";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Run folders, or any files or folders that `judge` reads
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Review only this agent's games and moves
    #[arg(short, long, value_name = "NAME", allow_hyphen_values = true)]
    agent: Option<String>,
    /// Review only the first so many games [default: all]
    #[arg(short, long, value_name = "N")]
    games: Option<Count>,
    /// expert's nodes for each position that the solver cannot prove quickly
    #[arg(long, value_name = "N", default_value_t = Count(DEFAULT_NODES))]
    nodes: Count,
    /// Games to review at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    /// The folder to write [default: a new results/review-DATE-TIME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace a review that the folder already holds
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    print: PrintFlags,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let reviewing =
        Reviewing::new(&args.paths, args.board.partial_rules(), args.agent.as_deref(), args.games)?;
    let (PrintFlags { quiet, json }, games) = (args.print, reviewing.games.len() as u64);
    let warnings = reviewing.warnings.clone();
    warnings.iter().for_each(console::warning);
    if !quiet {
        let advice = if games > MANY_GAMES { "; for fewer, give --games or press Ctrl-C" } else { "" };
        console::status(format_args!("Reviewing {}{advice}", counted(games, "game")));
    }
    let output = Output { out: args.out.clone(), force: args.force, ..Output::default() };
    let bar = console::bar(games, "games", quiet);
    let (review, tables, folder) =
        interrupt::watching(|halt| reviewing.run((args.nodes, args.threads), &output, halt, &|| bar.inc(1)))?;
    drop(bar);

    let reviewed = review.games.len() as u64;
    if json {
        let mut object = serde_json::json!({ "out": folder.to_string_lossy(), "complete": reviewed == games, "warnings": warnings });
        tables.iter().for_each(|table| object[table.stem()] = table.to_json());
        console::print(&format!("{object}\n"))?;
    } else if !quiet {
        console::print(&format!(
            "\n{}\nTables in {}: {}, {}\nEach game, with its turning point: {}\n",
            report::render_review(&review, console::width()),
            folder.display(),
            files::REVIEW,
            files::TURNING_POINTS,
            folder.join(files::PAGE).display()
        ))?;
    }
    if reviewed < games {
        console::status(format_args!("Interrupted, so the review is of {}", counted(reviewed, "game")));
    }
    Ok(if reviewed < games { INTERRUPTED } else { 0 })
}
