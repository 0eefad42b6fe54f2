//! `checkpoint.json`: the tallies so far. It stays when the run ends, since `report`, `merge` and
//! a longer run need more than the tables hold.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::files::CHECKPOINT;
use super::written::Written;
use crate::error::{Error, Result};
use crate::tournament::Ledger;

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint<'a> {
    /// The experiment's digest, since the ledger knows its pairings only by their places.
    pub experiment: u64,
    /// The part of `games.csv` that holds the games that the ledger has counted.
    pub games: Written,
    pub ledger: Cow<'a, Ledger>,
}

impl Checkpoint<'_> {
    pub fn save(&self, folder: &Path) -> Result<()> {
        let mut draft = Draft::create(&folder.join(CHECKPOINT))?;
        draft.write_with(|file| Ok(serde_json::to_writer(file, self)?))?;
        // With a `games.csv` a lost checkpoint can be rebuilt, and syncing would wait for all of it.
        draft.finish(self.games.bytes == 0)
    }

    /// `None` if the run has not saved one yet.
    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(CHECKPOINT);
        match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::reading(&path, &error)),
            Ok(file) => serde_json::from_reader(BufReader::new(file))
                .map(Some)
                .map_err(|error| damaged(&path, &error)),
        }
    }
}

fn damaged(path: &Path, cause: &serde_json::Error) -> Error {
    Error::input(format!(
        "{} is damaged ({cause}): delete it, and `kinarow resume` will play the games again",
        path.display()
    ))
}
