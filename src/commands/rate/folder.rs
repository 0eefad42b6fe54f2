//! A folder of `kinarow rate`: `ratings.json`, from which its tables and charts are drawn, and its games.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rounds::Games;
use super::{Rated, Ratings, Scale};
use crate::arena::folder::files::{self, AtomicFile, GAMES, RATED};
use crate::arena::folder::{Folder, FolderKind, StoredTally, retain_transcripts};
use crate::arena::standings::Tally;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::records::{GAMES_HEADER, PartialRules, guard};

#[derive(Serialize, Deserialize)]
struct Stored {
    board: String,
    scale: Scale,
    rows: Vec<Rated<StoredTally>>,
}

/// The ratings that a folder holds, on any scale up to ours.
pub(crate) fn open_ratings(folder: &Path) -> Result<Ratings> {
    let path = folder.join(RATED);
    let file = File::open(&path).map_err(|error| Error::reading(&path, &error))?;
    parse(file)
        .map_err(|problem| Error::input(format!("{} {problem}, or use another folder", path.display())))
}

/// As [`ratings_to_add_to`], for a job that does not hold the folder's lock.
pub(super) fn preview_ratings(folder: &Path, rules: Rules) -> Result<Ratings> {
    ratings_to_add_to(folder, rules).or_else(|refusal| {
        // On some file systems a file is missing for a moment while another job replaces it.
        if FolderKind::of(folder)? != Some(FolderKind::Ratings) {
            return Err(refusal);
        }
        let _turn = Folder::wait_for(folder)?;
        ratings_to_add_to(folder, rules)
    })
}

/// The ratings that a folder has gathered, or none. It is refused if ours cannot join them, or if it has other results.
pub(crate) fn ratings_to_add_to(folder: &Path, rules: Rules) -> Result<Ratings> {
    Folder::check(folder, true)?;
    // Asked in this order, since another job may be writing the folder's first file.
    let is_free = Folder::check(folder, false).is_ok();
    let problem = match folder.join(RATED).exists().then(|| open_ratings(folder)).transpose()? {
        None if is_free => return Ok(Ratings { rules, scale: Scale::of(rules), rows: Vec::new() }),
        None => format!("holds results that `kinarow rate` cannot add to, as it has no {RATED}: choose"),
        Some(ratings) if ratings.rules != rules => {
            format!("is for {}, not {rules}: give that board, or choose", ratings.rules)
        }
        Some(ratings) if ratings.scale.revision != Scale::REVISION => format!(
            "is on scale {}, and its ratings cannot be compared with those of scale {}: `kinarow plot` still draws it, \
             but to go on, rate its agents again into",
            ratings.scale.revision,
            Scale::REVISION
        ),
        Some(mut ratings) => {
            ratings.scale.learn(&Scale::of(rules));
            return Ok(ratings);
        }
    };
    Err(Error::input(format!("{} {problem} another ⟨out⟩", folder.display())))
}

/// The ratings, or what is wrong and the start of a remedy.
fn parse(file: File) -> Result<Ratings, String> {
    let damaged = |why: &dyn std::fmt::Display| format!("is damaged ({why}): restore it");
    let Stored { board, scale, rows } =
        serde_json::from_reader(BufReader::new(file)).map_err(|error| damaged(&error))?;
    let rows = rows.into_iter().map(Rated::converted).collect::<Result<Vec<Rated>, _>>();
    let mut rows = rows.map_err(|error| damaged(&error))?;
    let rules = PartialRules::of_title(&board).and_then(|board| board.rules().ok());
    let rules = rules.ok_or_else(|| damaged(&"it names no board"))?;
    let adds_up = |tally: &Tally| {
        let pairs = tally.pairs.into_iter().fold(0, u64::saturating_add);
        (1..1 << 40).contains(&pairs) && tally.is_sound(pairs)
    };
    let is_sound = |row: &Rated| {
        !row.tallies.is_empty()
            && row.elo.estimate.abs() < 1e6
            && row.tallies.iter().all(|(_, tally)| adds_up(tally))
            && row.matches.iter().all(|own| own.seat < 2 && adds_up(&own.tally))
    };
    if scale.revision > Scale::REVISION {
        return Err(format!(
            "is on revision {} of the scale, which this kinarow lacks: upgrade",
            scale.revision
        ));
    } else if !scale.is_sound() || !rows.iter().all(is_sound) {
        return Err(damaged(&"its numbers do not add up"));
    }
    if scale.revision == 1 {
        // Its warnings end with what a failing agent said, which is not for the page.
        for warning in rows.iter_mut().flat_map(|row| &mut row.warnings) {
            warning.truncate(warning.find("; against ").unwrap_or(warning.len()));
        }
    }
    Ok(Ratings { rules, scale, rows })
}

pub(crate) fn write_ratings(Ratings { rules, scale, rows }: &Ratings, folder: &Folder) -> Result<()> {
    let Ok(rows) = rows.iter().cloned().map(Rated::converted).collect();
    let stored = Stored { board: rules.to_string(), scale: scale.clone(), rows };
    folder.mark(FolderKind::Ratings)?;
    let mut file = AtomicFile::create(&folder.file(RATED)?)?;
    file.write_with(|file| Ok(serde_json::to_writer(file, &stored)?))?;
    file.finish(true)
}

/// Adds games to the folder's files, in place of any of the player that they are `replacing`.
pub(super) fn add_rated_games(
    folder: &Folder,
    replacing: Option<&str>,
    Games { rows, transcripts }: &Games,
) -> Result<()> {
    if let Some(replaced) = replacing {
        retain_transcripts(folder.path(), &|game| game.players.iter().all(|player| player != replaced))?;
    }
    folder.add_transcripts(transcripts.as_bytes())?;
    let path = folder.file(GAMES)?;
    // Our rows could not be read after those that a spreadsheet has saved in its own way.
    if path.exists() && !files::starts_with(&path, GAMES_HEADER) {
        files::set_aside(&path)?;
    }
    let earlier = match std::fs::read(&path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            return Err(Error::reading(&path, &error));
        }
        Err(_) if rows.is_empty() => return Ok(()),
        earlier => earlier.unwrap_or_else(|_| GAMES_HEADER.into()),
    };
    let replaced = replacing.map(guard);
    let mut file = AtomicFile::create(&path)?;
    file.write_with(|file| {
        let mut kept = csv::WriterBuilder::new().flexible(true).from_writer(file);
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&earlier[..]);
        for (line, record) in reader.into_byte_records().enumerate() {
            let record = record?;
            let mut players = record.iter().skip(5).take(2);
            if line == 0
                || !players.any(|player| replaced.as_ref().is_some_and(|name| name.as_bytes() == player))
            {
                kept.write_byte_record(&record)?;
            }
        }
        kept.flush()
    })?;
    file.write(rows)?;
    file.finish(true)
}
