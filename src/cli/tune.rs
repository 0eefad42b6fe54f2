//! `kinarow tune`, in a build with the feature `tuner`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::console;
use crate::agents::tuner::tune;
use crate::arena::folder::files::{self, write_file};
use crate::commands::Level;
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow tune --k 4 --out src/agents/builtin/expert/tuned/k4.bin --force")]
pub(super) struct Args {
    /// The length of a winning line: 4 or 5
    #[arg(short, long, default_value = "5", value_parser = clap::value_parser!(u8).range(4..=5))]
    k: u8,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Play only one game in N, for a quick trial
    #[arg(long, value_name = "N", default_value = "1")]
    thin: NonZeroUsize,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    files::check_free(&args.out, args.force)?;
    write_file(&args.out, &tune(args.k.into(), args.thin.get(), |line| console::say(Level::Status, line)))?;
    console::say(Level::Status, format_args!("Wrote {}", args.out.display()));
    Ok(())
}
