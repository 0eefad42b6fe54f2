//! `kinarow openings`

use std::path::PathBuf;

use super::board_flags::BoardFlags;
use super::{console, progress};
use crate::error::{Error, Result};
use crate::record::joined;
use crate::store::{files, write_file};
use crate::tournament::{draw_seed, write_book};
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
    let (rules, count) = (args.board.stated().rules()?, args.count.up_to(MAX_OPENINGS, "--count")?);
    if !(1..rules.area()).contains(&args.plies) {
        return Err(Error::input(format!(
            "--plies {} does not fit {rules}: use at least 1, and fewer than its cells",
            args.plies
        )));
    }
    args.out.iter().try_for_each(|out| files::check_free(out, args.force))?;
    let seed = args.seed.map_or_else(draw_seed, |Count(seed)| seed);
    let (bar, mut text) = (progress::bar(count, "openings", false), String::new());
    write_book(rules, &format!("{}:{}", args.kind, args.plies), seed, count, |moves| {
        text += &joined(moves);
        text.push('\n');
        bar.inc(1);
    })?;
    drop(bar);
    match &args.out {
        Some(out) => write_file(out, text.as_bytes())?,
        None => console::print(&text)?,
    }
    let place = args.out.as_ref().map(|out| format!(" to {}", out.display())).unwrap_or_default();
    console::status(format_args!(
        "Wrote {} for {rules}{place}, seed {seed}",
        counted(count, &format!("{} opening", args.kind))
    ));
    Ok(())
}
