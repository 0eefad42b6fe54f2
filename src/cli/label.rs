//! `kinarow label`, in a build with the feature `tuner`.

use std::path::PathBuf;

use crate::agents::tuner::label;
use crate::arena::folder::files::{self, AtomicFile};
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::units::Count;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow label --rule renju --games 10k --nodes 2k --out renju.examples")]
pub(super) struct Args {
    /// The length of a winning line, on 15x15: 4 or 5
    #[arg(short, long, default_value = "5", value_parser = clap::value_parser!(u8).range(4..=5))]
    k: u8,
    /// freestyle, standard, renju or caro
    #[arg(long, default_value = "freestyle", value_parser = ["freestyle", "standard", "renju", "caro"])]
    rule: String,
    /// How many games to play
    #[arg(long)]
    games: Count,
    /// expert's nodes for each move
    #[arg(long)]
    nodes: Count,
    /// The weights that it plays with [default: those of revision 2]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Decides the openings and the stray moves
    #[arg(long, default_value = "1")]
    seed: u64,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(args: Args) -> Result<()> {
    let rules =
        args.rule.parse().and_then(|rule| Rules::new(15, 15, args.k.into(), rule)).map_err(Error::input)?;
    files::check_free(&args.out, false)?;
    let mut file = AtomicFile::create(&args.out)?;
    label(rules, args.weights.as_deref(), (args.games.0, args.nodes.0, args.seed), |bytes| {
        file.write(bytes)
    })?;
    file.finish(false)
}
