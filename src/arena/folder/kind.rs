//! What kind of results a folder holds, which the one word in its `kind.txt` says.

use std::path::Path;

use super::files::{GRADES, KIND, LOCK, PAGE, RATED, RUN};
use crate::error::{Error, Result, excerpt};
use crate::records::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FolderKind {
    Run,
    Ratings,
    Review,
    Report,
    Grades,
    Analysis,
    Exploits,
    SelfPlay,
}

/// Each kind, its word, what a sentence calls it, and the files that show it in a folder with no `kind.txt`.
const KINDS: [(FolderKind, &str, &str, &[&str]); 8] = [
    (FolderKind::Run, "run", "a run", &[RUN]),
    (FolderKind::Ratings, "ratings", "ratings on a fixed scale", &[RATED]),
    (FolderKind::Review, "review", "a review", &["review.csv"]),
    (FolderKind::Report, "report", "a report", &[LOCK, PAGE]),
    (FolderKind::Grades, "grades", "grades", &[GRADES]),
    (FolderKind::Analysis, "analysis", "an analysis", &[KIND]),
    (FolderKind::Exploits, "exploits", "a search for exploits", &[KIND]),
    (FolderKind::SelfPlay, "self-play", "games of self-play", &[KIND]),
];

impl FolderKind {
    /// `None` unless kinarow has written to the folder.
    pub fn of(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(KIND);
        if !path.exists() {
            let has_all = |names: &[&str]| names.iter().all(|name| folder.join(name).exists());
            return Ok(KINDS.iter().find(|(.., names)| has_all(names)).map(|(kind, ..)| *kind));
        }
        let word = text::read(&path, 1)?;
        let known = KINDS.iter().find(|(_, own, ..)| own.eq_ignore_ascii_case(word.trim()));
        known.map(|(kind, ..)| Some(*kind)).ok_or_else(|| {
            let problem = format!("{:?} is no kind of folder that this kinarow knows", excerpt(word.trim()));
            Error::input(format!("{}: {problem}: upgrade, or name another folder", path.display()))
        })
    }

    /// Refuses a folder that holds results which these would spoil, even under `force`. Grades may share a folder with
    /// anything, and `force` lets a run replace most other results.
    pub fn check_may_go_in(self, folder: &Path) -> Result<()> {
        let is_spoilt = |held: &Self| match (self, held) {
            (_, Self::Grades) => false,
            (Self::Run, _) => matches!(held, Self::Analysis | Self::Exploits),
            _ => *held != self,
        };
        let Some(held) = Self::of(folder)?.filter(is_spoilt) else { return Ok(()) };
        Err(Error::input(format!(
            "{} holds {}, which other results would spoil: choose another ⟨out⟩, such as a new folder inside it",
            folder.display(),
            held.description()
        )))
    }

    pub fn word(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// Such as `a review`.
    pub fn description(self) -> &'static str {
        KINDS[self as usize].2
    }
}
