//! `kinarow label`, in a build with the feature `tuner`.

use std::path::PathBuf;

use crate::agents::tuner::{SIDE, label};
use crate::arena::folder::files::{self, AtomicFile};
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::units::Count;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow label --rule renju --games 10k --nodes 2k --out renju.examples")]
pub(super) struct Args {
    /// The sides of the boards, from 6 to 15, which the games take in turn
    #[arg(short = 'n', long, value_name = "LIST", value_delimiter = ',', default_value = "15", value_parser = clap::value_parser!(u8).range(6..=SIDE as i64))]
    size: Vec<u8>,
    /// The length of a winning line: 4 or 5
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
    let board = |&side: &u8| {
        args.rule.parse().and_then(|rule| Rules::new(side.into(), side.into(), args.k.into(), rule))
    };
    let boards: Vec<Rules> = args.size.iter().map(board).collect::<Result<_, _>>().map_err(Error::input)?;
    files::check_free(&args.out, false)?;
    let mut file = AtomicFile::create(&args.out)?;
    label(&boards, args.weights.as_deref(), (args.games.0, args.nodes.0, args.seed), |bytes| {
        file.write(bytes)
    })?;
    file.finish(false)
}
