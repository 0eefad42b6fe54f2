use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::stored::StoredRun;
use crate::board::mix_text;
use crate::error::{Error, Result};

/// Finds runs that have played some of the same games.
#[derive(Default)]
pub(crate) struct Overlap {
    /// The pairs that each input has played, by what determines their games.
    played: HashMap<u64, Vec<(Range<u64>, PathBuf)>>,
}

impl Overlap {
    /// Adds the run behind the input at `path`, and refuses it if it repeats an earlier one's games.
    pub fn add(&mut self, StoredRun { experiment, ledger, .. }: &StoredRun, path: &Path) -> Result<()> {
        for (index, pairing) in experiment.pairings.iter().enumerate() {
            // Shards of one experiment have the same seeds, but play different pairs.
            let pairs = experiment.pairs_before(experiment.span().start, index)
                ..experiment.pairs_before(ledger.next, index);
            let openings = &experiment.boards[pairing.board].openings;
            let book = openings.book().map(|book| book.digest()).unwrap_or_default();
            let played = self.played.entry(mix_text(pairing.seed(book), &openings.to_string())).or_default();
            if let Some((_, other)) =
                played.iter().find(|(other, _)| pairs.start.max(other.start) < pairs.end.min(other.end))
            {
                let [first, second] = experiment.seated(pairing).map(|entrant| &entrant.name);
                return Err(twice(
                    other,
                    path,
                    &format!("both played {first} against {second} with seed {}", experiment.seed),
                ));
            }
            played.push((pairs, path.to_owned()));
        }
        Ok(())
    }
}

pub(super) fn twice(first: &Path, second: &Path, why: &str) -> Error {
    let (first, second) = (first.display(), second.display());
    Error::input(format!("{first} and {second} would count the same games twice, as {why}: leave one out"))
}
