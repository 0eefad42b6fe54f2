//! Python files as agents. Each is an engine: an interpreter of its own that serves the file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::agent_spec::{AgentSpec, CommandLine, absolute};
use super::setting::Text;
use super::{MAX_AGENTS, Spec};
use crate::agents::gomocup::PROGRAM;
use crate::agents::{Registry, check_name};
use crate::error::{Error, Result};
use crate::records::text::on_one_line;
use crate::sorting::Order;

/// Python puts the working folder first on its path, where an agent named `random.py` would stand in for the library's.
const IMPORT: &str = "import sys; del sys.path[0]; import kinarow";
/// A subfolder that has one of these is an agent.
const MAIN_FILES: [&str; 3] = ["main.py", "agent.py", "submission.py"];

impl Spec {
    /// These settings, with an engine's table in place of each file.
    pub(super) fn with_files_as_engines(&self, registry: &Registry) -> Result<Self> {
        let mut agent = Vec::new();
        let mut python = None;
        for table in &self.agent {
            let Some((path, name)) = table.path(registry).filter(|_| agent.len() <= MAX_AGENTS) else {
                agent.push(table.clone());
                continue;
            };
            let files = agent_files(&path)?;
            let name = table.name.clone().or(name.map(|name| Text(name.to_owned())));
            if path.is_dir() && name.is_some() {
                return Err(Error::input(format!(
                    "{} is a folder, whose agents are named after their files: leave out its name",
                    path.display()
                )));
            }
            let python = match &python {
                Some(found) => found,
                None => &*python.insert(interpreter()?),
            };
            let keep_going = table.keep_going.or(path.is_dir().then_some(true));
            let table = AgentSpec { name, keep_going, spec: None, ..table.clone() };
            agent.extend(files.iter().map(|file| served(file, python, table.clone())));
        }
        Ok(Self { agent, ..self.clone() })
    }
}

impl AgentSpec {
    /// The file or folder that its spec names, and any `name=` after that. A kind of agent outweighs a folder of that name.
    pub fn path(&self, registry: &Registry) -> Option<(PathBuf, Option<&str>)> {
        let spec = self.spec.as_deref().filter(|_| !self.is_engine() && self.in_memory_name().is_none())?;
        let is_kind = registry.revisions(spec.split(':').next()?.trim()).next().is_some();
        let (path, name) = path_and_name(spec);
        (!is_kind && (is_python(path) || path.is_dir())).then(|| (path.to_owned(), name))
    }

    /// Makes a path that was relative to its config's folder independent of it. A folder there is written with a slash.
    pub(super) fn rebase_path(&mut self, folder: &Path) {
        let Some((path, name)) = self.spec.as_deref().map(path_and_name) else { return };
        if (is_python(path) || path.to_string_lossy().contains(std::path::is_separator))
            && folder.join(path).exists()
        {
            let name = name.map(|name| format!(":name=\"{name}\"")).unwrap_or_default();
            self.spec = Some(format!("{}{name}", absolute(&folder.join(path)).display()));
        }
    }
}

fn path_and_name(spec: &str) -> (&Path, Option<&str>) {
    let (path, name) = spec.rsplit_once(":name=").map_or((spec, None), |(path, name)| (path, Some(name)));
    (Path::new(path.trim_matches('"')), name.map(|name| name.trim_matches('"')))
}

fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
}

/// The files that a path stands for, in the order of their names, each with that name. A folder's file or subfolder that
/// starts with `_` or `.` is no agent.
fn agent_files(path: &Path) -> Result<Vec<(String, PathBuf)>> {
    let text = |name: Option<&OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
    if !path.is_dir() {
        path.metadata().map_err(|error| Error::reading(path, &error))?;
        return Ok(vec![(text(path.file_stem()), path.to_owned())]);
    }
    let agent =
        |entry: PathBuf| match MAIN_FILES.iter().map(|name| entry.join(name)).find(|file| file.is_file()) {
            Some(file) => Some((text(entry.file_name()), file)),
            None => is_python(&entry).then(|| (text(entry.file_stem()), entry)),
        };
    let entries = path.read_dir().map_err(|error| Error::reading(path, &error))?;
    let agents = entries.flatten().filter_map(|entry| agent(entry.path()));
    let mut files = Vec::from_iter(agents.filter(|(name, _)| !name.starts_with(['_', '.'])));
    files.order_by(Ord::cmp);
    if files.is_empty() {
        return Err(Error::input(format!(
            "{} holds no .py file: name the folder that has the agents",
            path.display()
        )));
    }
    Ok(files)
}

/// The `table` as that of the engine which serves a `file`, in the file's own folder.
fn served((name, file): &(String, PathBuf), python: &str, table: AgentSpec) -> AgentSpec {
    let name = on_one_line(name).trim().to_owned();
    // One oddly named file must not stop the rest.
    let name = if check_name(&name).is_ok() { name } else { format!("file {name:.190}") };
    let script = format!("{IMPORT}; kinarow.serve(sys.argv[1])");
    let own = format!("./{}", file.file_name().unwrap_or_default().display());
    AgentSpec {
        name: table.name.clone().or(Some(Text(name))),
        command: Some(CommandLine::Words(vec![python.to_owned(), "-c".to_owned(), script, own])),
        dir: file.parent().map(Path::to_owned),
        ..table
    }
}

/// The Python that this program runs in, or else the first on the `PATH` that has the package.
fn interpreter() -> Result<String> {
    if let Some([python, _]) = PROGRAM.get().map(Vec::as_slice) {
        return Ok(python.to_string_lossy().into_owned());
    }
    let has_package = |python: &&str| {
        let mut command = Command::new(python);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.args(["-c", IMPORT]).stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    };
    ["python3", "python"].into_iter().find(has_package).map(str::to_owned).ok_or_else(|| {
        Error::input("a .py file needs kinarow's Python package, which neither python3 nor python has: install it with `pip install .` in kinarow's folder")
    })
}
