//! A folder's `transcripts.jsonl`: adding to it, and keeping it in step with the games.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::Path;

use super::files::{AtomicFile, TRANSCRIPTS};
use super::locked::Folder;
use super::stored::StoredRun;
use crate::error::{Error, Result};
use crate::records::{GameId, TranscriptLine};

impl Folder {
    /// Adds whole lines to its transcripts. With none, no file is made.
    pub fn add_transcripts(&self, lines: &[u8]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let path = self.file(TRANSCRIPTS)?;
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(lines)).map_err(|error| Error::writing(&path, &error))
    }
}

/// Passes on the lines of a folder's transcripts, without those of games that are not `wanted`, or one that a kill cut short.
/// A line that cannot be read is the user's own, and is kept.
fn pass(
    folder: &Path,
    wanted: &dyn Fn(&GameId) -> bool,
    write: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let path = folder.join(TRANSCRIPTS);
    let unreadable = |error| Error::reading(&path, &error);
    let mut file = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        file => BufReader::new(file.map_err(unreadable)?),
    };
    let mut line = Vec::new();
    while file.read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
        let game = TranscriptLine::parse(&line).and_then(|line| line.game_id());
        if game.map_or(line.ends_with(b"\n"), |game| wanted(&game)) {
            line.extend((!line.ends_with(b"\n")).then_some(b'\n'));
            write(&line)?;
        }
        line.clear();
    }
    Ok(())
}

/// Drops the transcripts of the games that are not `wanted`. The folder must be locked.
pub(crate) fn retain_transcripts(folder: &Path, wanted: &dyn Fn(&GameId) -> bool) -> Result<()> {
    let path = folder.join(TRANSCRIPTS);
    if !path.exists() {
        return Ok(());
    }
    let mut new_file = AtomicFile::create(&path)?;
    pass(folder, wanted, &mut |line| new_file.write(line))?;
    new_file.finish(true)
}

impl StoredRun {
    /// Passes on the transcripts of the games that the ledger has counted.
    pub(crate) fn pass_transcripts(&self, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        pass(&self.path, &self.counted_games(), write)
    }

    /// Cuts the transcripts back to the games that the ledger has counted. The folder must be locked.
    pub fn repair_transcripts(&self) -> Result<()> {
        retain_transcripts(&self.path, &self.counted_games())
    }
}
