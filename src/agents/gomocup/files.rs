//! The files that an engine's command names, which are as much a part of the agent as the command is.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::settings::EngineSettings;
use crate::sorting::groups;

/// Programs that run an engine and are no part of it. They may differ from machine to machine.
const INTERPRETERS: [&str; 10] =
    ["python", "pypy", "uv", "node", "java", "sh", "bash", "env", "wine", "perl"];

/// A file as it was at one moment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FileStamp {
    path: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    fn of(path: PathBuf) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| file.is_file() && file.len() > 0)?;
        Some(Self { path, bytes: file.len(), modified: file.modified().ok() })
    }

    fn still_holds(&self) -> bool {
        Self::of(self.path.clone()).as_ref() == Some(self)
    }
}

impl EngineSettings {
    /// The files that its command, `env` and `info` name, by the text that names them: a word, or a part of one, as in
    /// `--net=latest.npz`.
    fn named_files(&self) -> Vec<(String, FileStamp)> {
        let is_separator = |c: char| c.is_whitespace() || "=,:;'\"".contains(c);
        let words = self.command.iter().chain(self.env.values()).chain(self.info.values());
        let names = words.flat_map(|word| {
            let value = word.split_once('=').map_or("", |(_, value)| value);
            word.split(is_separator).chain([word, value])
        });
        let named = names.map(|name| (name, self.dir.join(name))).chain(self.program_on_path());
        let files = named
            .filter(|(name, _)| !is_interpreter(name) && !name.ends_with(".log"))
            .filter_map(|(name, path)| Some((name.to_owned(), FileStamp::of(path)?)));
        // Of two with one name, the later is the program on the path.
        groups(files).into_iter().filter_map(|(name, mut alike)| Some((name, alike.pop()?))).collect()
    }

    fn program_on_path(&self) -> Option<(&str, PathBuf)> {
        let program =
            Some(&self.command[0]).filter(|program| Path::new(program).components().count() == 1)?;
        let folders = self.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"))?;
        let mut places = std::env::split_paths(&folders).map(|folder| self.dir.join(folder).join(program));
        Some((program, places.find(|path| path.is_file())?))
    }

    /// Calls `try_out`, which starts the engine for the first time. Its files are those that it did not write itself.
    pub fn find_files<T>(&self, try_out: impl FnOnce() -> T) -> T {
        let mut files = self.named_files();
        let result = try_out();
        files.retain(|(_, stamp)| stamp.still_holds());
        self.files.get_or_init(|| files);
        result
    }

    /// Those that have been found, by their names.
    pub fn files(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        self.files.get().into_iter().flatten().map(|(name, stamp)| (name.as_str(), stamp.path.clone()))
    }

    /// Refuses to start a process that may be another agent than the earlier ones.
    pub(super) fn check_files(&self) -> Result<(), String> {
        match self.files.get().into_iter().flatten().find(|(_, stamp)| !stamp.still_holds()) {
            None => Ok(()),
            Some((name, _)) => Err(format!(
                "{name} has changed since its first game, so a new process would be another agent: give it a copy \
                 that stays as it is, or if that is the engine's own output, end its name in .log"
            )),
        }
    }
}

fn is_interpreter(name: &str) -> bool {
    let program = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    INTERPRETERS.contains(
        &program.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
    )
}
