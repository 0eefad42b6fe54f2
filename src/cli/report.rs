//! `kinarow report`

use std::path::PathBuf;

use super::flags::{BoardFlags, PrintFlags};
use super::running::{Progress, show};
use crate::error::{Error, Result};
use crate::experiment::{Names, Output};
use crate::run::{self, Drawing};
use crate::store::holds_ratings;

const EXAMPLES: &str = "\
Examples:
  kinarow report results/run-1 --png
  kinarow report results/run-1 results/run-2 --exclude random --out results/both
  kinarow report my-games.csv --anchor old=1800 --anchor new=1950
  kinarow plot results/training --log-step --no-title";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Run folders, games tables (black,white,result), win-rate tables (agent,opponent,wins,draws,losses),
    /// PGN, or any files or folders that `judge` reads; several are pooled. Or one folder of ratings
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write [default: a lone run's own folder, unless --exclude or --anchor changes its
    /// ratings; otherwise a new results/report-DATE-TIME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Rate again without this agent's games; may be repeated
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    exclude: Vec<String>,
    /// Hold this agent at 0 Elo, or with NAME=ELO at that rating; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    anchor: Vec<String>,
    /// Draw the charts as PNG too
    #[arg(long)]
    png: bool,
    /// Draw every chart for every board, and not only the main ones
    #[arg(long)]
    all_charts: bool,
    /// Leave the titles off the charts, for a paper's own captions
    #[arg(long)]
    no_title: bool,
    /// Give a learning curve a logarithmic axis of steps
    #[arg(long)]
    log_step: bool,
    /// Replace tables and charts in --out that are not an earlier report's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    print: PrintFlags,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let (anchor, out) = (Names(args.anchor.clone()), args.out.clone());
    let output = Output { anchor, out, force: args.force, ..Output::default() };
    let drawing =
        Drawing { png: args.png, all: args.all_charts, untitled: args.no_title, log_step: args.log_step };
    if let [path] = &args.paths[..]
        && holds_ratings(path)
        && args.exclude.is_empty()
        && args.anchor.is_empty()
    {
        let (ratings, folder) = run::redraw_ratings(path, &output, drawing)?;
        return super::rate::show(&ratings.rows, &ratings, &folder, None, args.print);
    } else if args.log_step {
        return Err(Error::input(
            "--log-step is for a learning curve: name one folder of `kinarow rate`, or leave it out",
        ));
    }
    show(
        &run::report(
            &args.paths,
            args.board.partial_rules(),
            &args.exclude,
            (&output, drawing),
            &mut Progress::new(args.print),
        )?,
        args.print,
    )
}
