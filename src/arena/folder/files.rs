//! A run's own files: their names, finding them among others, and replacing one so that it is never seen half written.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::sorting::Order;

pub(crate) const RUN: &str = "run.toml";
pub(crate) const GAMES: &str = "games.csv";
pub(crate) const ANNOTATIONS: &str = "annotations.csv";
pub(crate) const TRANSCRIPTS: &str = "transcripts.jsonl";
pub(crate) const WIN_RATES: &str = "winrates.csv";
pub(crate) const BOARDS: &str = "boards.csv";
pub(crate) const RATINGS: &str = "ratings.csv";
pub(crate) const TIMING: &str = "timing.csv";
pub(crate) const SPRT: &str = "sprt.csv";
pub(crate) const SCALE: &str = "scale.csv";
pub(crate) const ANALYSIS: &str = "analysis.csv";
pub(crate) const GRADES: &str = "grades.csv";
pub(crate) const RATED: &str = "ratings.json";
pub(crate) const CHECKPOINT: &str = "checkpoint.json";
pub(crate) const PAGE: &str = "report.html";
/// The page of grades that share a folder with other results.
pub(crate) const GRADES_PAGE: &str = "grades.html";
pub(crate) const PLOTS: &str = "plots";
/// How the name ends of the file that says what the numbers in a PNG stand for.
pub(crate) const CHART_KEY: &str = ".key.txt";
pub(crate) const LOGS: &str = "logs";
pub(crate) const KIND: &str = "kind.txt";
pub(crate) const INCOMPLETE: &str = "INCOMPLETE";
pub(crate) const LOCK: &str = ".lock";

/// The files that show a folder to hold results.
pub(crate) const RESULTS: [&str; 13] = [
    RUN,
    CHECKPOINT,
    GAMES,
    ANNOTATIONS,
    TRANSCRIPTS,
    WIN_RATES,
    BOARDS,
    RATINGS,
    TIMING,
    SPRT,
    PAGE,
    RATED,
    SCALE,
];
/// The files that a report writes, besides its charts.
pub(crate) const REPORT: [&str; 6] = [WIN_RATES, BOARDS, RATINGS, TIMING, SPRT, PAGE];
/// How the names of the charts in [`PLOTS`] begin: those of each board, and of a whole run.
pub(crate) const BOARD_CHARTS: [&str; 7] =
    ["option", "pairings", "heatmap", "colours", "ratings", "lengths", "speed"];
pub(crate) const RUN_CHARTS: [&str; 5] = ["sweep", "grid", "boards", "sprt", "curve"];
/// The same for grades, and for a review.
pub(crate) const GRADES_CHART: &str = "grades";
pub(crate) const MARKS_CHART: &str = "marks";

/// Refuses a file that is in the way, unless `force` is set, or that has no folder to go in.
pub(crate) fn check_free(path: &Path, force: bool) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let problem = if path.is_dir() {
        "is a folder: name a file"
    } else if path.exists() && !path.is_file() {
        "is no ordinary file: name one, or leave out ⟨out⟩"
    } else if path.exists() && !force {
        "already exists: choose another ⟨out⟩, or add ⟨force=true⟩ to replace it"
    } else if !folder.is_dir() {
        "is in a folder that does not exist: make the folder first"
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{} {problem}", path.display())))
}

/// Warnings about the inputs at `paths`, fit for a page that is sent on: they name files, but not where those are.
pub(crate) fn without_folders(warnings: &[String], paths: &[PathBuf]) -> Vec<String> {
    let mut paths = Vec::from_iter(paths.iter().map(|path| (path.display().to_string(), path.file_name())));
    paths.order_by_key(|(path, _)| std::cmp::Reverse(path.len()));
    let shortened = |warning: &String| {
        paths.iter().fold(warning.clone(), |warning, (path, name)| match name {
            Some(name) => {
                warning.replace(path.trim_end_matches(std::path::is_separator), &name.to_string_lossy())
            }
            None => warning,
        })
    };
    warnings.iter().map(shortened).collect()
}

/// Whether two paths lead to the same existing file or folder.
pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

pub(crate) fn starts_with(path: &Path, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == text.as_bytes()
}

/// Removes a file if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::writing(path, &error)),
        _ => Ok(()),
    }
}

/// On Windows a virus scanner may hold a new file for a moment, so a refusal there is not taken as final.
pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const RETRIES: usize = 100;
    const PAUSE: Duration = Duration::from_millis(30);
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| {
        cfg!(windows)
            && (error.kind() == io::ErrorKind::PermissionDenied
                || error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    for _ in 0..RETRIES {
        match fs::rename(from, to) {
            Err(error) if is_held(&error) => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
    fs::rename(from, to)
}

/// Renames a file to the first free name of the form `games-1.csv`, and returns that.
pub(crate) fn set_aside(path: &Path) -> Result<PathBuf> {
    let stem = path.file_stem().unwrap_or_default();
    let extension = path.extension().unwrap_or_default();
    let numbered =
        |number| path.with_file_name(format!("{}-{number}.{}", stem.display(), extension.display()));
    let free = (1..).map(numbered).find(|name| !name.exists()).expect("some number is free");
    rename(path, &free).map_err(|error| Error::writing(&free, &error))?;
    Ok(free)
}

/// The charts that a run draws into a folder, leaving out any other picture there.
pub(crate) fn run_charts(folder: &Path) -> Vec<PathBuf> {
    charts(
        folder,
        |kind, board| if board { BOARD_CHARTS.contains(&kind) } else { RUN_CHARTS.contains(&kind) },
    )
}

/// Those, the charts of an imported table's nameless board, and any that were drawn of another folder's review or grades.
pub(crate) fn report_charts(folder: &Path) -> Vec<PathBuf> {
    let nameless = charts(folder, |kind, board| !board && BOARD_CHARTS.contains(&kind));
    let grades = if folder.join(GRADES).exists() { Vec::new() } else { board_charts(folder, GRADES_CHART) };
    [run_charts(folder), nameless, board_charts(folder, MARKS_CHART), grades].concat()
}

/// Those of one kind, for any board.
pub(crate) fn board_charts(folder: &Path, wanted: &str) -> Vec<PathBuf> {
    charts(folder, |kind, board| board && kind == wanted)
}

/// Whether a run's charts have been drawn as PNG too.
pub(crate) fn has_pngs(folder: &Path) -> bool {
    run_charts(folder).iter().any(|chart| chart.extension().is_some_and(|extension| extension == "png"))
}

/// The pictures that `wanted` accepts, by their kind and whether they are named after a board.
fn charts(folder: &Path, wanted: impl Fn(&str, bool) -> bool) -> Vec<PathBuf> {
    listing(&folder.join(PLOTS), |name| {
        let stem = [".svg", ".png", CHART_KEY]
            .into_iter()
            .find_map(|end| name.strip_suffix(end))
            .unwrap_or_default();
        match stem.split_once('-') {
            Some((kind, board)) => is_board_label(board) && wanted(kind, true),
            None => wanted(stem, false),
        }
    })
}

/// The engines' transcripts in a folder.
pub(crate) fn logs(folder: &Path) -> Vec<PathBuf> {
    listing(&folder.join(LOGS), |name| {
        name.starts_with("game-") && name.contains("-v-") && name.ends_with(".log")
    })
}

/// Whether text has the form `15x15-k5-freestyle`.
fn is_board_label(text: &str) -> bool {
    matches!(text.split('-').collect::<Vec<_>>()[..], [size, k, rule]
        if size.parse::<crate::units::Size>().is_ok() && k.starts_with('k') && rule.parse::<crate::game::Rule>().is_ok())
}

/// The entries of a folder whose names `wanted` accepts.
pub(crate) fn listing(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(&wanted))
        .map(|entry| entry.path())
        .collect()
}

/// Replaces a file in one step.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false)
}

/// With `durable`, the bytes reach the disk first, so that a power cut leaves the old or the new.
pub(crate) fn replace(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let mut new_file = AtomicFile::create(path)?;
    new_file.write(bytes)?;
    new_file.finish(durable)
}

/// Waits until a file's bytes are on the disk.
pub(crate) fn sync(path: &Path) -> Result<()> {
    let file = fs::File::options().write(true).open(path);
    file.and_then(|file| file.sync_data()).map_err(|error| Error::writing(path, &error))
}

/// Waits until the names in a folder are on the disk, on systems that can be asked to.
pub(crate) fn sync_names(folder: &Path) {
    let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
}

/// A file that is written beside its place, and put there only once it is whole.
pub(crate) struct AtomicFile {
    path: PathBuf,
    file: BufWriter<fs::File>,
    /// Deleted unless it is finished. Its name is fixed, so kills leave at most one behind.
    temporary: TempPath,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        let unwritable = |error| Error::writing(path, &error);
        let temporary =
            TempPath::try_from_path(path.with_added_extension("kinarow-part")).map_err(unwritable)?;
        let file = BufWriter::with_capacity(64 << 10, fs::File::create(&temporary).map_err(unwritable)?);
        Ok(Self { path: path.to_owned(), file, temporary })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_with(|file| file.write_all(bytes))
    }

    pub fn write_with(
        &mut self,
        write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>,
    ) -> Result<()> {
        write(&mut self.file).map_err(|error| Error::writing(&self.path, &error))
    }

    /// With `durable`, the bytes reach the disk.
    pub fn flush(&mut self, durable: bool) -> Result<()> {
        self.write_with(|file| {
            file.flush().and_then(|()| if durable { file.get_ref().sync_data() } else { Ok(()) })
        })
    }

    pub fn finish(mut self, durable: bool) -> Result<()> {
        self.flush(durable)?;
        // Unlike `persist`, this replaces a file that a `report` on Windows is reading.
        rename(&self.temporary, &self.path).map_err(|error| Error::writing(&self.path, &error))?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }
}
