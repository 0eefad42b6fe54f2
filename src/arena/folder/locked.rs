//! The folder of a run or a report: making it, locking it, and marking it finished.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::files::{self, GRADES_PAGE, INCOMPLETE, KIND, LOCK, LOGS, PAGE, PLOTS, RESULTS, RUN, write_file};
use super::kind::FolderKind;
use crate::arena::experiment::{Config, Manifest};
use crate::arena::openings::is_book_copy;
use crate::error::{Error, Result};

const INCOMPLETE_TEXT: &str = "This run has not finished, so its tables are partial or missing.\n\
                               `kinarow resume` with this folder finishes it.\n";

/// How long a job waits for its turn at a shared folder.
const PATIENCE: Duration = Duration::from_secs(300);

/// A folder that this process alone may write to.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    lock: Handle,
}

impl Folder {
    /// A new folder in `parent`, named after the time.
    pub fn fresh(parent: &Path, prefix: &str) -> Result<Self> {
        fs::create_dir_all(parent).map_err(|error| unwritable(parent, &error))?;
        let stem = format!("{prefix}-{}", chrono::Local::now().format("%Y%m%d-%H%M%S"));
        for copy in 1.. {
            let path = parent.join(if copy == 1 { stem.clone() } else { format!("{stem}-{copy}") });
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(unwritable(&path, &error)),
                Ok(()) => return Self::open(&path),
            }
        }
        unreachable!("some number is free")
    }

    /// Refuses a path that is no folder, or that holds results. With `force`, a run may be replaced.
    pub fn check(path: &Path, force: bool) -> Result<()> {
        Self::check_is_no_file(path)?;
        FolderKind::Run.check_may_go_in(path)?;
        let taken = own_files(path).into_iter().find(|file| !force && file.exists());
        match taken.as_ref().and_then(|file| file.strip_prefix(path).ok()) {
            Some(name) if name == RUN && path.join(INCOMPLETE).exists() => Err(Error::input(format!(
                "{} already holds a run, which is unfinished: continue it with `kinarow resume`, \
                 choose another ⟨out⟩, or add ⟨force=true⟩ to replace it",
                path.display()
            ))),
            Some(name) => Err(Error::input(format!(
                "{} already holds {} (it has {}): choose another ⟨out⟩, or add ⟨force=true⟩ to replace it",
                path.display(),
                FolderKind::of(path)?.unwrap_or(FolderKind::Run).description(),
                name.display()
            ))),
            None => Ok(()),
        }
    }

    fn check_is_no_file(path: &Path) -> Result<()> {
        if let Some(file) = path.ancestors().find(|ancestor| ancestor.is_file()) {
            return Err(Error::input(format!(
                "{} is a file, not a folder: choose another ⟨out⟩",
                file.display()
            )));
        }
        let is_named_like_a_file = path
            .extension()
            .is_some_and(|own| ["csv", "html", "png", "svg"].iter().any(|other| own == *other));
        if is_named_like_a_file && !path.is_dir() {
            return Err(Error::input(format!(
                "⟨out⟩ names a folder, which gets every table and chart: write {} without its extension",
                path.display()
            )));
        }
        Ok(())
    }

    /// Makes the folder, or with `force` clears the files of an earlier run out of it.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Self::check(path, force)?;
        let folder = Self::make(path)?;
        // Another process may have finished a run here since the first look.
        Self::check(path, force)?;
        if force {
            let own = [own_files(path), files::logs(path), files::listing(path, is_book_copy)];
            own.concat().iter().try_for_each(|file| files::remove(file)).map_err(Error::into_input)?;
        }
        Ok(folder)
    }

    /// Makes and marks the folder for results of this `kind`, which are the files `names`: a [fresh](Self::fresh) one in `parent` unless
    /// `out` is given.
    pub fn claim(
        out: Option<&Path>,
        parent: &Path,
        kind: FolderKind,
        names: &[&str],
        force: bool,
    ) -> Result<Self> {
        if let Some(path) = out {
            Self::check_is_no_file(path)?;
            kind.check_may_go_in(path)?;
            let own = names.iter().map(|name| path.join(name));
            own.filter(|file| file.exists() && !is_page_of_grades(file))
                .try_for_each(|file| files::check_free(&file, force))?;
        }
        let folder = out.map_or_else(|| Self::fresh(parent, kind.word()), Self::make)?;
        folder.mark(kind).map(|()| folder)
    }

    /// Makes the folder if need be, and takes its lock.
    pub fn make(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(|error| unwritable(path, &error))?;
        Self::open(path)
    }

    /// As [`make`](Self::make), for a folder that several jobs each lock for a moment.
    pub fn wait_for(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(|error| unwritable(path, &error))?;
        Self::lock(path, PATIENCE)
    }

    /// Takes the lock on a folder that exists.
    pub fn open(path: &Path) -> Result<Self> {
        Self::lock(path, Duration::ZERO)
    }

    fn lock(path: &Path, patience: Duration) -> Result<Self> {
        // Windows will not lock a file that is open only for appending.
        let lock = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path.join(LOCK))
            .map_err(|error| unwritable(path, &error))?;
        let began = Instant::now();
        let mut attempt = lock.try_lock();
        while matches!(attempt, Err(TryLockError::WouldBlock)) && began.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(10));
            attempt = lock.try_lock();
        }
        match attempt {
            Err(TryLockError::WouldBlock) => Err(Error::input(format!(
                "another kinarow is working in {}: wait for it to end, or use another folder",
                path.display()
            ))),
            // Some network file systems have no locks, and a run is still worth having there.
            Ok(()) | Err(TryLockError::Error(_)) => {
                let lock = Handle::from_file(lock).map_err(|error| unwritable(path, &error))?;
                Ok(Self { path: path.to_owned(), lock })
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses to go on if the path no longer leads to the folder that was locked, since it may by now
    /// lead to another run's.
    pub fn check_is_held(&self) -> Result<()> {
        let gone = match Handle::from_path(self.path.join(LOCK)) {
            Ok(found) if found == self.lock => return Ok(()),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Error::writing(&self.path, &error));
            }
            _ => format!(
                "{} or its {LOCK} was deleted or moved while this command was using it",
                self.path.display()
            ),
        };
        Err(Error::failure(format!(
            "{gone}, so nothing more is written there: run it again, or give `kinarow resume` the run's new place"
        )))
    }

    /// The path at which to write one of its files.
    pub fn file(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        self.check_is_held().map(|()| self.path.join(name))
    }

    /// Replaces one of its files in one step.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_file(&self.file(name)?, bytes)
    }

    /// Replaces a file in one of its folders, which is made if need be.
    pub fn write_in(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.file(folder)?;
        fs::create_dir_all(&folder).map_err(|error| Error::writing(&folder, &error))?;
        write_file(&folder.join(name), bytes)
    }

    /// Waits until the run's files are on the disk.
    pub fn sync(&self) -> Result<()> {
        let own = [own_files(&self.path), files::logs(&self.path)].concat();
        own.iter().filter(|file| file.exists()).try_for_each(|file| files::sync(file))?;
        [PLOTS, LOGS, ".", ".."].iter().for_each(|folder| files::sync_names(&self.path.join(folder)));
        Ok(())
    }

    /// Marks the run as unfinished, and records its experiment. `run.toml` comes last, so a
    /// folder that has it has all that `resume` needs.
    pub fn begin(&self, manifest: &Manifest) -> Result<()> {
        self.write(INCOMPLETE, INCOMPLETE_TEXT.as_bytes())?;
        self.mark(FolderKind::Run)?;
        self.remove_page()?;
        for book in manifest.experiment.books() {
            files::replace(&self.file(book.copy_name())?, book.text.as_bytes(), true)?;
            files::sync_names(&self.path);
        }
        let heading = format!("# kinarow tournament --config {RUN} repeats this run.");
        let mut comments = Config::comments_in(&self.path.join(RUN));
        comments.retain(|comment| *comment != heading);
        let text = [vec![heading], comments, vec![manifest.to_config().to_toml()]].concat().join("\n");
        files::replace(&self.file(RUN)?, text.as_bytes(), true)
    }

    /// Removes the page and the charts, which have no way to show that they are out of date.
    pub fn remove_page(&self) -> Result<()> {
        files::run_charts(&self.path)
            .iter()
            .chain([&self.path.join(PAGE)])
            .try_for_each(|file| files::remove(file))
    }

    /// Grades that were here first stay, and their page makes way.
    pub fn mark(&self, kind: FolderKind) -> Result<()> {
        if kind != FolderKind::Grades && is_page_of_grades(&self.path.join(PAGE)) {
            files::rename(&self.path.join(PAGE), &self.file(GRADES_PAGE)?)
                .map_err(|error| unwritable(&self.path, &error))?;
        }
        files::replace(&self.file(KIND)?, format!("{}\n", kind.word()).as_bytes(), true)
    }

    /// Marks a report, a review or an analysis as lacking some games.
    pub fn mark_partial(&self) -> Result<()> {
        self.write(INCOMPLETE, b"This was cut short, or is of a run that was, so some games are missing.\n")
    }

    pub fn finish(&self) -> Result<()> {
        files::remove(&self.file(INCOMPLETE)?)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing the file is not enough, since a fork of this process may hold it open.
        let _ = self.lock.as_file().unlock();
    }
}

/// The tables and charts that a run would replace in a folder.
fn own_files(folder: &Path) -> Vec<PathBuf> {
    let tables = RESULTS.into_iter().map(|name| folder.join(name));
    tables.filter(|file| !is_page_of_grades(file)).chain(files::run_charts(folder)).collect()
}

fn is_page_of_grades(file: &Path) -> bool {
    let holds_grades = |folder| matches!(FolderKind::of(folder), Ok(Some(FolderKind::Grades)));
    file.ends_with(PAGE) && file.exists() && file.parent().is_some_and(holds_grades)
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::writing(path, error).into_input()
}
