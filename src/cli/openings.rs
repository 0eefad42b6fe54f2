//! `kinarow openings`

use std::path::PathBuf;

use super::console::{self, Console};
use super::flags::BoardFlags;
use crate::arena::experiment::seed_or_random;
use crate::arena::folder::files::{self, write_file};
use crate::arena::openings::write_book;
use crate::commands::{Level, Progress};
use crate::error::{Error, Result};
use crate::game::notation::joined;
use crate::units::{Count, counted};

const MAX_OPENINGS: u64 = 10_000_000;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow openings --size 15 --plies 4 --count 500 --out book.txt")]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Stones in each opening
    #[arg(long, value_name = "N", default_value_t = 4)]
    plies: usize,
    /// Openings to write, no two of them mirror images or rotations
    #[arg(long, value_name = "N", default_value = "100")]
    count: Count,
    /// Keep only openings that a search finds near even, or take any
    #[arg(long, default_value = "balanced", value_parser = ["balanced", "random"])]
    kind: String,
    /// Keep only those that this agent finds even too: a long search such as expert:nodes=200k, or perfect for draws
    #[arg(long, value_name = "SPEC")]
    judge: Option<String>,
    /// The same seed gives the same book [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<Count>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let rules = args.board.rules()?;
    let count = args.count.up_to(MAX_OPENINGS, "count")?;
    if !(1..rules.area()).contains(&args.plies) {
        return Err(Error::input(format!(
            "--plies {} does not fit {rules}: use at least 1, and fewer than its cells",
            args.plies
        )));
    }
    args.out.iter().try_for_each(|out| files::check_free(out, args.force))?;
    let seed = seed_or_random(args.seed);
    let spec = format!("{}:{}", args.kind, args.plies).parse().map_err(Error::input)?;
    let front = Console::new();
    front.begin(0, Some(count), "openings");
    let mut text = String::new();
    let mut written = 0;
    write_book(rules, &spec, args.judge.as_deref(), seed, count, |moves| {
        text += &joined(moves);
        text.push('\n');
        written += 1;
        front.advance(written, "");
    })?;
    front.end();
    match &args.out {
        Some(out) => write_file(out, text.as_bytes())?,
        None => console::print(&text)?,
    }
    let place = args.out.as_ref().map(|out| format!(" to {}", out.display())).unwrap_or_default();
    console::say(
        Level::Status,
        format_args!(
            "Wrote {} for {rules}{place}, seed {seed}",
            counted(count, &format!("{} opening", args.kind))
        ),
    );
    Ok(())
}
