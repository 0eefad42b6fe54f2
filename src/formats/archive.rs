//! Finds record files, and referees the games in them one by one.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::game::{GameRecord, PartialRules, Refereed};
use super::games_csv::GameTable;
use super::psq::{MAX_PSQ_MB, REC_SIZE, is_psq, read_psq, read_rec};
use super::sgf::{MAX_SGF_MB, Trees, read_sgf};
use super::text;
use crate::error::{Error, Result};

/// Takes each game, or what is wrong with it, with its file. Its own error ends the reading.
pub(crate) type Visitor<'a> = dyn FnMut(&Path, Result<Refereed>) -> Result<()> + 'a;

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a file is named as PSQ, REC or SGF.
pub(crate) fn is_game_record(path: &Path) -> bool {
    ["psq", "rec", "sgf"].contains(&extension(path).as_str())
}

/// The record files in a folder and those below it, with numbers in their natural order.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_shown) {
        let entry =
            entry.map_err(|error| Error::input(format!("cannot read {}: {error}", folder.display())))?;
        let is_record = entry.file_name() == "games.csv" || is_game_record(entry.path());
        files.extend((is_record && !entry.file_type().is_dir()).then(|| entry.into_path()));
    }
    files.sort_by_cached_key(|path| {
        let runs =
            path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run.to_vec()))
            .collect::<Vec<_>>()
    });
    match files.is_empty() {
        true => Err(Error::input(format!(
            "{} holds no .psq, .rec or .sgf file and no games.csv: name one that does",
            folder.display()
        ))),
        false => Ok(files),
    }
}

/// The files that a path stands for.
pub(crate) fn record_files(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_dir() { files_in(path) } else { Ok(vec![path.to_owned()]) }
}

/// Reads files and folders. A bad game or file goes to `visit` as an error, and the rest are still read.
pub(crate) fn read_records(paths: &[PathBuf], fallback: PartialRules, visit: &mut Visitor<'_>) -> Result<()> {
    // Listed first, so that what `visit` writes is never read.
    for (path, files) in paths.iter().map(|path| (path, record_files(path))).collect::<Vec<_>>() {
        match files {
            Err(error) => visit(path, Err(error))?,
            Ok(files) => files.iter().try_for_each(|file| read_file(file, fallback, visit))?,
        }
    }
    Ok(())
}

fn read_file(path: &Path, fallback: PartialRules, visit: &mut Visitor<'_>) -> Result<()> {
    let in_file = |error: Error| error.at(path.display());
    let kind = extension(path);
    let fallback =
        fallback.or(PartialRules { size: (kind == "rec").then_some(REC_SIZE), ..PartialRules::default() });
    let mut pass = |record: Result<GameRecord>| {
        visit(path, record.and_then(|record| record.referee(fallback).map_err(in_file)))
    };
    let limit = match kind.as_str() {
        "csv" | "tsv" => return read_table(path, &mut pass),
        "psq" | "rec" => MAX_PSQ_MB,
        _ => MAX_SGF_MB,
    };
    let text = match text::read(path, limit) {
        Ok(text) => text,
        Err(error) => return pass(Err(error)),
    };
    if is_psq(&text) && text.len() as u64 > MAX_PSQ_MB << 20 {
        pass(Err(text::too_large(path, MAX_PSQ_MB)))
    } else if is_psq(&text) || kind == "psq" {
        pass(read_psq(&text, &path.file_stem().unwrap_or_default().to_string_lossy()).map_err(in_file))
    } else if kind == "rec" {
        pass(read_rec(&text).map_err(in_file))
    } else {
        read_trees(&text, &mut |record| pass(record.map_err(in_file)))
    }
}

fn read_trees(text: &str, pass: &mut dyn FnMut(Result<GameRecord>) -> Result<()>) -> Result<()> {
    let (mut trees, mut any) = (Trees::new(text), false);
    loop {
        match trees.next_tree() {
            Ok(Some((line, properties))) => pass(read_sgf(line, &properties))?,
            Ok(None) if any => return Ok(()),
            Ok(None) => {
                return pass(Err(Error::input(
                    "line 1: there is no game here: give a PSQ, REC or SGF file, or a .csv of games",
                )));
            }
            Err(error) => return pass(Err(error)),
        }
        any = true;
    }
}

fn read_table(path: &Path, pass: &mut dyn FnMut(Result<GameRecord>) -> Result<()>) -> Result<()> {
    let mut table = match GameTable::with_moves(path) {
        Ok(table) => table,
        Err(error) => return pass(Err(error)),
    };
    loop {
        match table.sheet.advance() {
            Ok(true) => pass(table.record())?,
            Ok(false) => return Ok(()),
            Err(error) => return pass(Err(error)),
        }
    }
}
