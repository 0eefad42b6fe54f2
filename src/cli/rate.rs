//! `kinarow rate`

use console::style;
use serde_json::json;

use super::console::Console;
use super::flags::{BoardFlags, ClockFlags, OutputFlags, PrintFlags};
use crate::agents::Registry;
use crate::arena::experiment::Lineup;
use crate::arena::folder::files;
use crate::commands::rate::{self, Placed, RateRequest, RatingResults, tables};
use crate::error::Result;
use crate::render::screen::aligned;
use crate::units::{Count, counted};

const EXAMPLES: &str = "\
Examples:
  kinarow rate --size 9 --agents pattern,mcts
  kinarow rate --size 9 --engine 'net=python agent.py 400.npz' --step 400 --out results/training";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("out", |arg| arg.help("The folder that gathers one board's ratings [default: a new results/rate-DATE-TIME]")),
    mut_arg("force", |arg| arg.help("Rate again a name and step that the folder already has")),
)]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Agent specs and .py files [default: random,pattern,minimax; or none beside --engine]
    #[arg(short, long, value_name = "LIST")]
    agents: Vec<String>,
    /// A Python agent or a Gomocup engine, such as 'mine=python agent.py'; may be repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    engine: Vec<String>,
    /// How far training has come, for the curve of Elo against step
    #[arg(long, value_name = "N")]
    step: Option<Count>,
    /// Stop once the sampling error, at 95%, reaches only this far on each side [default: 50]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true)]
    within: Option<f64>,
    /// The most games for each agent [default: 2000, or more for a --within under 50]
    #[arg(short, long, value_name = "N")]
    games: Option<Count>,
    /// Tell an agent why its move is illegal and ask it again, up to N times a move [default: 0]
    #[arg(long, value_name = "N")]
    retries: Option<Count>,
    /// The same seed gives the same games; the scale has seeds of its own [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<Count>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(args: Args, registry: &Registry) -> Result<()> {
    let Args { board, agents, engine, step, within, games, retries, seed, threads, clocks, output } = args;
    let lineup = Lineup { agents, engine, engines_first: false };
    let board = board.into();
    let clocks = clocks.into();
    let output = output.into();
    let request = RateRequest { board, lineup, step, within, games, retries, seed, threads, clocks, output };
    let print = PrintFlags { quiet: request.output.quiet, json: request.output.json };
    match rate::run(&request, registry, &Console::new())? {
        Placed::Ratings(results) => show(&results, print),
        Placed::DryRun(plan, seed) => {
            let json =
                || json!({ "out": request.output.out.map(|out| out.display().to_string()), "seed": seed });
            PrintFlags { quiet: false, ..print }.show(json, || format!("Would rate {plan}\n"))
        }
    }
}

pub(super) fn show(results: &RatingResults, print: PrintFlags) -> Result<()> {
    print.show(|| results.to_json(), || to_text(results))
}

fn to_text(RatingResults { folder, ratings, rows, .. }: &RatingResults) -> String {
    let rows = &Vec::from_iter(rows);
    let mut text =
        format!("{}\n\n{}\n", style(tables::scale_title(ratings)).bold(), aligned(&tables::placements(rows)));
    text.extend(rows.iter().map(|row| format!("  {}: {}\n", row.title(), row.note)));
    if let Some(matches) = tables::matches_of_rated(rows) {
        text += &format!("\n{}\n\n{}", style(tables::HEAD_TO_HEAD).bold(), aligned(&matches));
    }
    let place =
        Some(folder.join(files::PAGE)).filter(|page| page.exists()).unwrap_or(folder.join(files::RATINGS));
    text + &format!("\n{} in {}\n", counted(ratings.rows.len() as u64, "rating"), place.display())
}
