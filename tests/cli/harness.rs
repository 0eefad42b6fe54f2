//! Runs the binary in a scratch folder, and reads what it wrote.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

/// The files that must be the same bytes however a run was played.
pub const REPEATABLE: [&str; 4] = ["games.csv", "winrates.csv", "boards.csv", "ratings.csv"];

pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!out.contains('⟨') && !err.contains('⟨'), "a setting is not spelled as a flag:\n{out}{err}");
        Self { code: output.status.code(), out, err }
    }
}

#[derive(Debug)]
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("{column} of {self:?}"))
    }
}

pub fn rows(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(|row| Row(row.unwrap())).collect()
}

pub fn repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn data(name: &str) -> PathBuf {
    repository("tests/data").join(name)
}

/// Other people's files, which are not part of the repository. The tests that read them are
/// ignored unless asked for.
pub fn public(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("KINAROW_PUBLIC_FILES").expect("KINAROW_PUBLIC_FILES names their folder"))
        .join(name)
}

pub fn quoted(path: &Path) -> String {
    shell_words::quote(path.to_str().unwrap()).into_owned()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(!part.is_empty(), "any text has the empty text");
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[cfg(unix)]
pub fn signal(name: &str, process: u32) -> bool {
    Command::new("sh")
        .args(["-c", &format!("kill -s {name} {process} 2>/dev/null")])
        .status()
        .unwrap()
        .success()
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The binary with the words of `line`, split as a shell would split them. `KINAROW_TESTED_COMMAND` may name
    /// another, such as a build for another processor with its emulator.
    pub fn command(&self, line: &str) -> Command {
        let program = match std::env::var("KINAROW_TESTED_COMMAND") {
            Ok(words) => shell_words::split(&words).unwrap(),
            Err(_) => vec![env!("CARGO_BIN_EXE_kinarow").to_owned()],
        };
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]);
        command.args(shell_words::split(line).unwrap()).current_dir(self.0.path()).env_remove("COLUMNS");
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.typing(line, "")
    }

    pub fn typing(&self, line: &str, input: impl Into<Vec<u8>>) -> Ran {
        assert_cmd::Command::from_std(self.command(line))
            .write_stdin(input)
            .timeout(Duration::from_secs(100))
            .output()
            .unwrap()
            .into()
    }

    /// Runs with a limit on a file's blocks, which fails a write part of the way through, as a full disk does.
    #[cfg(unix)]
    pub fn with_file_limit(&self, blocks: u32, line: &str) -> Ran {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_kinarow")]).current_dir(self.0.path());
        shell.output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(0), "{line}\n{}", ran.err);
        ran
    }

    /// The message of a command that must be refused as bad input.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!((ran.code, ran.out.as_str()), (Some(2), ""), "{line}\n{}", ran.err);
        ran.err
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        rows(&self.path(name))
    }

    /// The first row of a table with this agent.
    #[track_caller]
    pub fn row(&self, name: &str, agent: &str) -> Row {
        self.rows(name).into_iter().find(|row| row.text("agent") == agent).expect(agent)
    }

    /// The contents of the files directly in a folder.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
    }

    /// As [`assert_same`](Self::assert_same), for a run's tables and those of its games imported, which cannot count answers.
    #[track_caller]
    pub fn assert_same_as_imported(&self, run: &str, imported: &str) {
        self.assert_same(run, imported, &["winrates.csv", "boards.csv"]);
        let own = self.read(&format!("{run}/ratings.csv"));
        let (header, rows) = own.split_once('\n').unwrap();
        let emptied = rows.lines().map(|row| format!("{},,\n", row.rsplitn(3, ',').last().unwrap()));
        assert_eq!(
            format!("{header}\n{}", String::from_iter(emptied)),
            self.read(&format!("{imported}/ratings.csv"))
        );
    }

    #[track_caller]
    pub fn assert_same(&self, one: &str, other: &str, files: &[&str]) {
        for file in files {
            assert!(
                self.read(&format!("{one}/{file}")) == self.read(&format!("{other}/{file}")),
                "{one} and {other} differ in {file}"
            );
        }
    }
}
