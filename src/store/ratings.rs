//! `ratings.json`: all that a folder of `kinarow rate` knows. Its tables and charts are drawn from this.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{self, RATED};
use super::folder::Folder;
use crate::board::Rules;
use crate::error::{Error, Result};
use crate::rate::{Rated, Ratings, Scale};

#[derive(Serialize, Deserialize)]
struct Stored<S, R> {
    board: String,
    scale: S,
    rows: R,
}

/// The ratings that a folder has gathered, or none. Any other results there are refused.
pub(crate) fn read_ratings(folder: &Path, rules: Rules) -> Result<Ratings> {
    let path = folder.join(RATED);
    if !path.exists() {
        Folder::check(folder, true)?;
        return match Folder::check(folder, false) {
            Ok(()) => Ok(Ratings { rules, scale: Scale::default(), rows: Vec::new() }),
            Err(_) => Err(Error::input(format!(
                "{} holds results that `kinarow rate` cannot add to, as it has no {RATED}: choose another --out",
                folder.display()
            ))),
        };
    }
    let bytes = std::fs::read(&path).map_err(|error| Error::reading(&path, &error))?;
    let problem = match parse(&bytes) {
        Ok((board, ..)) if board != rules.to_string() => {
            format!("is for {board}, not {rules}: give that board, or")
        }
        Ok((_, scale, rows)) => return Ok(Ratings { rules, scale, rows }),
        Err(problem) => problem,
    };
    Err(Error::input(format!("{} {problem} choose another --out", path.display())))
}

/// The board, its scale and the rows, or what is wrong and the start of a remedy.
fn parse(bytes: &[u8]) -> Result<(String, Scale, Vec<Rated>), String> {
    let damaged = |why: &dyn std::fmt::Display| format!("is damaged ({why}): restore it, or");
    let Stored::<Scale, Vec<Rated>> { board, scale, rows } =
        serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
    let is_sound = |row: &Rated| {
        let pairs = |pairs: [u64; 5]| pairs.into_iter().fold(0, u64::saturating_add);
        !row.tallies.is_empty()
            && row.elo.estimate.abs() < 1e6
            && row.tallies.iter().all(|(_, tally)| {
                (1..1 << 40).contains(&pairs(tally.pairs)) && tally.is_sound(pairs(tally.pairs))
            })
    };
    if scale.revision != Scale::REVISION {
        Err(format!("is on revision {} of the scale, which this kinarow lacks: upgrade, or", scale.revision))
    } else if scale.is_sound() && rows.iter().all(is_sound) {
        Ok((board, scale, rows))
    } else {
        Err(damaged(&"its numbers do not add up"))
    }
}

pub(crate) fn write_ratings(Ratings { rules, scale, rows }: &Ratings, folder: &Folder) -> Result<()> {
    let bytes =
        serde_json::to_vec(&Stored { board: rules.to_string(), scale, rows }).expect("it is plain data");
    files::replace(&folder.file(RATED)?, &bytes, true)
}

/// Refuses a folder of ratings, whose tables a report would misread or replace.
pub(super) fn check_holds_no_ratings(folder: &Path) -> Result<()> {
    match folder.join(RATED).exists() {
        true => Err(Error::input(format!(
            "{} holds ratings on a fixed scale, which only `kinarow rate` writes: open its {}, or name another folder",
            folder.display(),
            files::PAGE
        ))),
        false => Ok(()),
    }
}
