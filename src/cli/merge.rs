//! `kinarow merge`

use std::path::PathBuf;

use super::flags::PrintFlags;
use super::running::{Progress, show};
use crate::error::Result;
use crate::run;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow merge results/shard-* --out results/whole")]
pub(super) struct Args {
    /// The shards' folders, in any order
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the whole run
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace a run that the folder already holds
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    print: PrintFlags,
}

pub(super) fn run(args: &Args) -> Result<()> {
    show(&run::merge(&args.shards, &args.out, args.force, &mut Progress::new(args.print))?, args.print)
}
