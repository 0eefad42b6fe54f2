//! `kinarow merge`

use std::path::PathBuf;

use super::console::Console;
use super::flags::PrintFlags;
use super::report::show;
use crate::commands::tournament::{MergeRequest, merge};
use crate::error::Result;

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

pub(super) fn run(Args { shards, out, force, print }: Args) -> Result<()> {
    show(&merge(&MergeRequest { shards, out, force }, &Console::new())?, print)
}
