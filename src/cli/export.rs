//! `kinarow export`

use std::path::PathBuf;

use clap::ValueEnum;

use super::console::Console;
use super::flags::BoardFlags;
use crate::commands::export::{self, ExportRequest, Format};
use crate::error::{Error, Result};

const EXAMPLES: &str = "\
--size, --k and --rule supply what a file does not state. PSQ states its size, and
Gomocup's the rule too, by the name of its league.

Examples:
  kinarow export results/run-1 --format sgf --out games.sgf
  kinarow export archive/ --rule renju --format csv --out games.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Run folders, or any files or folders that `judge` reads
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What to write [default: what the extension of --out says]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// The file to write, or for PSQ the folder
    #[arg(short, long, value_name = "PATH")]
    out: PathBuf,
    /// Write each sample under every rotation and reflection of the board
    #[arg(long)]
    symmetries: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    board: BoardFlags,
}

pub(super) fn run(Args { paths, format, out, symmetries, force, board }: Args) -> Result<u8> {
    let implied = out.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
    let format = format.or(implied).ok_or_else(|| {
        Error::input("--out does not say what to write: add --format sgf, psq, pgn, samples or csv")
    })?;
    let request = ExportRequest { paths, format, out, symmetries, force, board: board.into() };
    Ok(if export::run(&request, &Console::new())? == 0 { 0 } else { 2 })
}
