//! `kinarow merge`

use std::path::PathBuf;

use super::console;
use super::output_flags::OutputFlags;
use super::run::Run;
use crate::error::{Error, Result};
use crate::store::{Folder, Shards, files};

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
    output: OutputFlags,
}

pub(super) fn run(args: &Args) -> Result<()> {
    if args.shards.iter().any(|shard| files::is_same(shard, &args.out)) {
        return Err(Error::input(format!(
            "{} is one of the shards: choose another --out",
            args.out.display()
        )));
    }
    Folder::check(&args.out, args.force)?;
    let shards = Shards::check(&args.shards)?;
    let warnings = Vec::from_iter(
        shards.drops_games.then(|| "some shards have no games.csv, so the whole run has none".to_owned()),
    );
    warnings.iter().for_each(console::warning);
    let folder = Folder::create(&args.out, args.force)?;
    let ledger = shards.join(&folder)?;
    Run { experiment: shards.experiment, config: args.output.over(shards.config), folder, warnings }
        .conclude(ledger)
        .map(drop)
}
