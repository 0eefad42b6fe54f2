//! Converts games to another format.

mod exporter;

use std::path::PathBuf;

use super::report::Overlap;
use super::{Level, Progress};
use crate::arena::folder::{Annotator, StoredRun, files};
use crate::error::{Error, Result};
use crate::records::{PartialRules, is_trainable, read_records, record_files};
use crate::units::counted;
use exporter::Exporter;

pub(crate) use exporter::Format;

pub(crate) struct ExportRequest {
    pub paths: Vec<PathBuf>,
    pub format: Format,
    pub out: PathBuf,
    pub symmetries: bool,
    pub force: bool,
    pub board: PartialRules,
}

/// Gives the number of games and files that could not be read.
pub(crate) fn run(request: &ExportRequest, front: &dyn Progress) -> Result<u64> {
    let &ExportRequest { ref paths, format, ref out, symmetries, force, board } = request;
    let warn = |text: &str| front.say(Level::Warning, text);
    if symmetries && format != Format::Samples {
        return Err(Error::input(
            "⟨symmetries=true⟩ is for training samples: drop it, or use ⟨format=samples⟩",
        ));
    }
    check_inputs(request, &warn)?;
    let mut exporter = Exporter::new(format, symmetries, out, force)?;
    let [mut unreadable, mut unknown, mut forfeited] = [0; 3];
    let mut annotator = Annotator::default();
    let mut notes = Vec::new();
    read_records(paths, board, &mut notes, &mut |path, game| {
        let Ok(mut game) = game.inspect_err(|error| front.say(Level::Error, &error.to_string())) else {
            unreadable += 1;
            return Ok(());
        };
        if let Some(what) = game.contradiction() {
            warn(&format!("{}: line {}: {what}", path.display(), game.record.line));
        }
        if format == Format::Sgf {
            annotator.annotate(path, &mut game);
        }
        match game.outcome() {
            None => unknown += 1,
            Some(outcome) if format == Format::Samples && !is_trainable(outcome) => forfeited += 1,
            Some(outcome) => exporter.add(&game, outcome)?,
        }
        Ok(())
    })?;
    notes.iter().chain(&annotator.warnings).chain(&exporter.warnings()).for_each(|warning| warn(warning));
    for (games, why) in [
        (unknown, "whose result neither the moves nor the file give"),
        (forfeited, "lost by a crash, a timeout or an illegal move"),
    ] {
        if games > 0 {
            warn(&format!("left out {} {why}", counted(games, "game")));
        }
    }
    if exporter.written == 0 {
        return Err(Error::input("there is no game to write: give records of finished games"));
    }
    let written = counted(exporter.written, "game");
    exporter.finish()?;
    front.say(Level::Status, &format!("Wrote {written} to {}", out.display()));
    Ok(unreadable)
}

/// Refuses to replace an input, and warns of runs whose games would be missing or repeated.
fn check_inputs(ExportRequest { paths, out, .. }: &ExportRequest, warn: &dyn Fn(&str)) -> Result<()> {
    let inputs =
        Vec::from_iter(paths.iter().flat_map(|path| record_files(path, &mut Vec::new()).unwrap_or_default()));
    if inputs.iter().any(|input| files::is_same(input, out)) {
        return Err(Error::input(format!("{} is one of the inputs: choose another ⟨out⟩", out.display())));
    }
    let mut overlap = Overlap::default();
    for input in &inputs {
        let Some(Ok(run)) = StoredRun::folder_of(input).map(|folder| StoredRun::read(&folder)) else {
            continue;
        };
        if !run.ledger.is_complete(run.experiment()) {
            warn(&format!("{} is of an unfinished run, so games are missing", input.display()));
        }
        run.warning_about(input).inspect(|warning| warn(warning));
        overlap.add(&run, input).unwrap_or_else(|error| warn(&error.to_string()));
    }
    Ok(())
}
