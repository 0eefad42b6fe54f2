//! A run folder read back, and its games made ready to be added to or merged, with none lost.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::checksum::Checksum;
use super::files::{self, AtomicFile, CHECKPOINT, GAMES, INCOMPLETE, RUN, WIN_RATES};
use super::games_file::{GamesFile, Tail};
use super::kind::FolderKind;
use super::roster::Roster;
use crate::arena::experiment::{Experiment, Manifest};
use crate::arena::runner::Ledger;
use crate::error::{Error, Result};
use crate::records::GAMES_HEADER;
use crate::records::text::shell_path;

pub(crate) struct StoredRun {
    pub path: PathBuf,
    /// With its agents as they were recorded, so it can be read but not played.
    pub manifest: Manifest,
    pub ledger: Ledger,
    /// The part of `games.csv` that holds the ledger's games.
    pub written: Checksum,
    pub roster: Roster,
    /// Whether the ledger was counted from `games.csv`, so that the folder's tables may not agree with it.
    pub is_recounted: bool,
}

impl StoredRun {
    pub fn is_at(path: &Path) -> bool {
        path.join(RUN).is_file()
    }

    pub fn check_is_at(path: &Path) -> Result<()> {
        if Self::is_at(path) {
            return Ok(());
        }
        let remedy = match FolderKind::of(path)?.filter(|&kind| kind != FolderKind::Run) {
            Some(kind) => {
                format!("it holds {}, so name a folder that `kinarow tournament` wrote", kind.description())
            }
            None if path.join(INCOMPLETE).exists() && !path.join(WIN_RATES).exists() => {
                "it was stopped before its first game, so start it again with `kinarow tournament`".to_owned()
            }
            None => "name a folder that `kinarow tournament` wrote".to_owned(),
        };
        Err(Error::input(format!("{} has no {RUN}: {remedy}", path.display())))
    }

    /// Reads a run as far as its checkpoint goes. If there is no sound one, `games.csv` stands in.
    pub fn read(path: &Path) -> Result<Self> {
        Self::check_is_at(path)?;
        let manifest = Manifest::read(&path.join(RUN))?;
        let Manifest { experiment, output, .. } = &manifest;
        let games = GamesFile::new(path, experiment);
        let has_games = !output.no_games && games.path.exists();
        let checkpoint = path.join(CHECKPOINT);
        let misfit =
            format!("{} does not match {RUN}: undo any edit to its games or shard", checkpoint.display());
        let lost =
            format!("{} is missing or damaged, so the games must be counted again", checkpoint.display());
        let recount =
            |why: String| games.recount_any().map(|counted| (counted, true)).map_err(|error| error.at(why));
        let saved = Checkpoint::load(path);
        let roster = saved.iter().flatten().next().map(|saved| saved.roster.clone()).unwrap_or_default();
        let ((mut ledger, written), is_recounted) = match saved {
            Ok(Some(saved)) if saved.experiment != experiment.digest() => return Err(edited(path)),
            Ok(Some(saved)) if saved.ledger.fits(experiment) => {
                let written = if output.no_games { Checksum::default() } else { saved.games };
                ((saved.ledger, written), false)
            }
            Ok(Some(_)) if has_games => recount(format!("{misfit}. If there was none"))?,
            Ok(Some(_)) => {
                let remedy = format!("delete {CHECKPOINT}, and `kinarow resume` will play the games again");
                return Err(Error::input(format!("{misfit}. If there was none, {remedy}")));
            }
            _ if has_games => recount(lost)?,
            Ok(None) => ((Ledger::new(experiment), Checksum::default()), false),
            Err(error) => return Err(error),
        };
        // Earlier releases did not count the answers that were sent back.
        if experiment.retries == 0 {
            ledger.tallies.iter_mut().for_each(|tally| tally.sent_back = Some([0; 2]));
        }
        Ok(Self { path: path.to_owned(), manifest, ledger, written, roster, is_recounted })
    }

    pub fn experiment(&self) -> &Experiment {
        &self.manifest.experiment
    }

    /// The run that wrote a table, if the table is still in its folder.
    pub fn folder_of(table: &Path) -> Option<PathBuf> {
        let table = table.canonicalize().ok()?;
        let is_own = table.is_file() && [GAMES, WIN_RATES].iter().any(|name| table.ends_with(name));
        table.parent().filter(|folder| is_own && Self::is_at(folder)).map(Path::to_owned)
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.path.join(INCOMPLETE).exists()
    }

    /// Whether it was finished once, and its tables count games that it no longer has.
    pub fn has_lost_games(&self) -> bool {
        !self.ledger.is_complete(self.experiment()) && !self.is_under_way()
    }

    /// Whether it has played all its games and written all its files.
    pub fn is_finished(&self) -> bool {
        self.ledger.is_complete(self.experiment()) && !self.is_under_way()
    }
}

fn edited(folder: &Path) -> Error {
    Error::input(format!(
        "{} or its book has been edited since its games were played: undo the change, and give new settings \
         to `kinarow tournament --config`. To relabel agents, edit a copy of {WIN_RATES} and report that",
        folder.join(RUN).display()
    ))
}

/// How a `games.csv` that has all its games holds them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Saved {
    AsWritten,
    /// By another program, with other line ends, say, or more columns.
    Resaved,
}

impl StoredRun {
    fn games(&self) -> GamesFile<'_> {
        GamesFile::new(&self.path, self.experiment())
    }

    /// Whether `games.csv` can be added to as it is. Only a run under way has rows past its checkpoint.
    fn games_are_as_written(&self) -> bool {
        let games = self.games();
        let bytes = self.written.bytes;
        let has_no_more = games.path.metadata().is_ok_and(|file| file.len() == bytes);
        bytes > 0
            && (has_no_more || self.is_under_way())
            && games.measure(bytes).is_ok_and(|found| found == self.written)
    }

    /// Refuses a run whose `games.csv` does not hold the games that it played.
    pub fn check_games(&self) -> Result<Saved> {
        if self.manifest.output.no_games || self.games_are_as_written() {
            return Ok(Saved::AsWritten);
        }
        let problem = match self.restore_games(&mut |_| Ok(()))? {
            Ordering::Less => "has lost some of its games: `kinarow resume` plays them again",
            Ordering::Greater if !self.is_under_way() => {
                "has rows after the run's last game: `kinarow resume` sets them aside"
            }
            _ => return Ok(Saved::Resaved),
        };
        Err(Error::input(format!("{} {problem}", self.games().path.display())))
    }

    /// A warning for whoever reads `table`, if it is the run's `games.csv` and is not the whole run.
    pub fn warning_about(&self, table: &Path) -> Option<String> {
        let is_whole = || {
            if self.manifest.output.no_games {
                // The file may date from before `no_games` was set, and so lack the later games.
                self.games().restore(self.ledger.next, &mut |_| Ok(())).is_ok_and(Ordering::is_eq)
            } else {
                self.check_games().is_ok()
            }
        };
        (table.ends_with(GAMES) && !is_whole())
            .then(|| format!("{} no longer holds just the games that its run played", table.display()))
    }

    /// Passes on the rows of `games.csv` as the run wrote them.
    pub(crate) fn pass_games(&self, saved: Saved, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut header = GAMES_HEADER.len();
        let mut write_rows = |bytes: &[u8]| {
            let skipped = header.min(bytes.len());
            header -= skipped;
            write(&bytes[skipped..])
        };
        match saved {
            Saved::AsWritten => self.games().copy(self.written.bytes, &mut write_rows),
            Saved::Resaved => self.restore_games(&mut write_rows).map(drop),
        }
    }

    /// Passes on `games.csv` as the run wrote it, and says whether it has fewer rows or more.
    fn restore_games(&self, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<Ordering> {
        let games = self.games();
        let mut restored = Checksum::default();
        let rows = games.restore(self.ledger.next, &mut |bytes| {
            restored.add(bytes);
            write(bytes)
        })?;
        if rows.is_ge() && restored != self.written { Err(altered(&games.path)) } else { Ok(rows) }
    }

    /// Makes `games.csv` fit to be added to, and says what that took. The folder must be locked.
    pub fn repair_games(&mut self) -> Result<Vec<String>> {
        let games = self.games();
        let counted = self.ledger.next;
        let mut notes = Vec::new();
        if self.manifest.output.no_games || self.games_are_as_written() {
            return Ok(notes);
        }
        let (mut ledger, mut written, tail) = if games.path.exists() {
            games.recount()?
        } else if counted == self.experiment().span().start {
            (self.ledger.clone(), Checksum::default(), Tail::Nothing)
        } else {
            return Err(missing(&games.path));
        };
        // A short tail is no torn write if every counted game is there: a person or an editor made it.
        let has_every_game = || self.restore_games(&mut |_| Ok(())).is_ok_and(Ordering::is_ge);
        if tail == Tail::Longer || (tail == Tail::Torn && has_every_game()) {
            notes.push(self.rewrite_games()?);
            let tail;
            (ledger, written, tail) = games.recount()?;
            if tail == Tail::Longer {
                return Err(altered(&games.path));
            }
        }
        if ledger.next < counted {
            notes.push(format!(
                "{GAMES} is shorter than the checkpoint says, so the games that it lacks will be played again"
            ));
        } else if counted > self.experiment().span().start
            && games.measure(self.written.bytes)? != self.written
        {
            return Err(altered(&games.path));
        }
        // The checkpoint's ledger has the timings too.
        if ledger.next != counted {
            self.ledger = ledger;
        }
        self.written = written;
        Ok(notes)
    }

    fn rewrite_games(&self) -> Result<String> {
        let path = self.games().path;
        let mut new_file = AtomicFile::create(&path)?;
        self.restore_games(&mut |bytes| new_file.write(bytes))?;
        new_file.flush(true)?;
        let kept = files::set_aside(&path)?;
        new_file.finish(false)?;
        Ok(format!(
            "{GAMES} had been changed, so it is written afresh, and yours is kept as {}",
            kept.display()
        ))
    }
}

fn altered(games: &Path) -> Error {
    Error::input(format!(
        "{} has other results or moves than the run wrote: put it back as it was, or delete {CHECKPOINT} \
         to have `kinarow resume` count the tables from it",
        games.display()
    ))
}

fn missing(games: &Path) -> Error {
    Error::input(format!(
        "{} is missing: put it back, or add no_games = true at the top of {RUN} to go on without it",
        games.display()
    ))
}

/// What to type to go on with a run. One with agents `in_python` needs them handed in again.
pub(crate) fn resume_command(folder: &Path, in_python: bool) -> String {
    if in_python {
        format!("kinarow.resume({:?}, agents=…)", folder.to_string_lossy())
    } else {
        format!("kinarow resume {}", shell_path(folder))
    }
}
