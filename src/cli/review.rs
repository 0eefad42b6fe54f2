//! `kinarow review`

use std::path::PathBuf;

use super::console::{self, Console, say};
use super::flags::{BoardFlags, PrintFlags};
use super::interrupt::INTERRUPTED;
use crate::arena::folder::files;
use crate::commands::Level;
use crate::commands::review::tables::{REVIEW, TURNING_POINTS, review_findings, summary_table};
use crate::commands::review::{self, ReviewRequest, ReviewResults};
use crate::error::Result;
use crate::render::screen::{aligned, paragraphs};
use crate::units::{Count, counted};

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
    /// expert's nodes for each position that the solver cannot prove quickly [default: 20000]
    #[arg(long, value_name = "N")]
    nodes: Option<Count>,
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

pub(super) fn run(
    Args { paths, agent, games, nodes, threads, out, force, board, print }: Args,
) -> Result<u8> {
    let request = ReviewRequest {
        paths,
        agent,
        games,
        nodes,
        threads,
        out,
        force,
        board: board.into(),
        quiet: print.quiet,
    };
    let results = review::run(&request, &Console::new())?;
    print.show(|| results.to_json(), || to_text(&results))?;
    if results.review.is_complete() {
        return Ok(0);
    }
    say(
        Level::Status,
        format_args!(
            "Interrupted, so the review is of {}",
            counted(results.review.games.len() as u64, "game")
        ),
    );
    Ok(INTERRUPTED)
}

fn to_text(ReviewResults { folder, review, .. }: &ReviewResults) -> String {
    format!(
        "\n{}\n{}\nTables in {}: {REVIEW}, {TURNING_POINTS}\nEach game, with its turning point: {}\n",
        paragraphs(&review_findings(review), console::width()),
        aligned(&summary_table(&review.summary())),
        folder.display(),
        folder.join(files::PAGE).display()
    )
}
