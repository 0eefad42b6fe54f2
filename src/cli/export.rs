//! `kinarow export`

use std::path::PathBuf;

use clap::ValueEnum;

use super::console;
use super::flags::BoardFlags;
use crate::error::{Error, Result};
use crate::formats::{read_records, record_files, teaches};
use crate::store::{Annotator, Exporter, Format, Overlap, StoredRun, files};
use crate::units::counted;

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

pub(super) fn run(args: &Args) -> Result<u8> {
    let implied = args.out.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
    let format = args.format.or(implied).ok_or_else(|| {
        Error::input("--out does not say what to write: add --format sgf, psq, pgn, samples or csv")
    })?;
    if args.symmetries && format != Format::Samples {
        return Err(Error::input("--symmetries is for training samples: drop it, or use --format samples"));
    }
    check_inputs(args)?;
    let mut exporter = Exporter::new(format, args.symmetries, &args.out, args.force)?;
    let (mut unreadable, mut unknown, mut forfeited) = (0, 0, 0);
    let mut annotator = Annotator::default();
    let mut notes = Vec::new();
    read_records(&args.paths, args.board.partial_rules(), &mut notes, &mut |path, game| {
        let Ok(mut game) = game.inspect_err(|error| console::error(error)) else {
            unreadable += 1;
            return Ok(());
        };
        game.contradiction().iter().for_each(|what| {
            console::warning(format_args!("{}: line {}: {what}", path.display(), game.record.line))
        });
        if format == Format::Sgf {
            annotator.annotate(path, &mut game);
        }
        match game.outcome() {
            None => unknown += 1,
            Some(outcome) if format == Format::Samples && !teaches(outcome) => forfeited += 1,
            Some(outcome) => exporter.add(&game, outcome)?,
        }
        Ok(())
    })?;
    notes.iter().chain(&annotator.warnings).chain(&exporter.warnings()).for_each(console::warning);
    for (games, why) in [
        (unknown, "whose result neither the moves nor the file give"),
        (forfeited, "lost by a crash, a timeout or an illegal move"),
    ] {
        if games > 0 {
            console::warning(format_args!("left out {} {why}", counted(games, "game")));
        }
    }
    if exporter.written == 0 {
        return Err(Error::input("there is no game to write: give records of finished games"));
    }
    let written = counted(exporter.written, "game");
    exporter.finish()?;
    console::status(format_args!("Wrote {written} to {}", args.out.display()));
    Ok(if unreadable == 0 { 0 } else { 2 })
}

/// Refuses to replace an input, and warns of runs whose games would be missing or repeated.
fn check_inputs(args: &Args) -> Result<()> {
    let inputs: Vec<PathBuf> =
        args.paths.iter().flat_map(|path| record_files(path, &mut Vec::new()).unwrap_or_default()).collect();
    if args.out.exists() && inputs.iter().any(|input| files::is_same(input, &args.out)) {
        return Err(Error::input(format!(
            "{} is one of the inputs: choose another --out",
            args.out.display()
        )));
    }
    let mut overlap = Overlap::default();
    for input in &inputs {
        let Some(Ok(run)) = StoredRun::folder_of(input).map(|folder| StoredRun::read(&folder)) else {
            continue;
        };
        if !run.ledger.is_complete(run.experiment()) {
            console::warning(format_args!(
                "{} is of an unfinished run, so games are missing",
                input.display()
            ));
        }
        run.warning_about(input).iter().for_each(console::warning);
        overlap.add(&run, input).unwrap_or_else(console::warning);
    }
    Ok(())
}
