//! An `[[agent]]` table, and what it means for an external engine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::MAX_AGENTS;
use super::setting::{List, Text, no_decimals, one_or_many};
use super::spec::Spec;
use crate::agents::gomocup::{DEFAULT_STARTUP, EngineSettings, new_tag};
use crate::agents::{DEFAULT_MARGIN, in_memory_name, split_list};
use crate::arena::referee::{Entrant, Source};
use crate::error::{Error, Result};
use crate::records::Secrets;
use crate::units::{Bytes, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSpec {
    #[serde(deserialize_with = "no_decimals")]
    pub name: Option<Text>,
    /// `kind[:key=value]…`, which only a registry can read, or the path of a `.py` file or a folder of them.
    pub spec: Option<String>,
    /// The revision to play. Unlike `revision=` in the spec, it is no part of the agent's name.
    pub revision: Option<u32>,
    pub move_time: Option<Time>,
    pub game_time: Option<Time>,
    pub increment: Option<Time>,
    pub time_margin: Option<Time>,

    // The rest are for engines.
    pub command: Option<CommandLine>,
    pub dir: Option<PathBuf>,
    pub k: Option<List<usize>>,
    pub memory: Option<Bytes>,
    pub pause: Option<Time>,
    pub startup_time: Option<Time>,
    pub keep_going: Option<bool>,
    #[serde(deserialize_with = "no_decimals", skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub info: BTreeMap<String, Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a command is text, or a list of texts")]
pub(crate) enum CommandLine {
    /// Split as a shell would split it, but for Windows paths. No shell runs it.
    Text(String),
    Words(Vec<String>),
}

/// Agents and engines as a front lists them, in short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lineup {
    /// Each is a list of specs.
    #[serde(deserialize_with = "one_or_many")]
    pub agents: Vec<String>,
    /// Each is `NAME=COMMAND`.
    #[serde(deserialize_with = "one_or_many")]
    pub engine: Vec<String>,
    /// An SPRT tests the first entrant.
    pub engines_first: bool,
}

impl Lineup {
    /// The tables that it stands for. It stops one past the limit, which resolving refuses.
    pub fn tables(&self) -> Result<Vec<AgentSpec>> {
        let agents =
            self.agents.iter().flat_map(|list| AgentSpec::of_list(list)).take(MAX_AGENTS + 1).collect();
        let engines = self.engine.iter().take(MAX_AGENTS + 1).map(|engine| AgentSpec::of_engine(engine));
        let engines: Vec<_> = engines.collect::<Result<_>>()?;
        Ok(if self.engines_first { [engines, agents] } else { [agents, engines] }.concat())
    }
}

impl CommandLine {
    fn words(&self) -> Result<Vec<String>> {
        let words = match self {
            Self::Text(text) => shell_words::split(&escape_windows_paths(text))
                .map_err(|_| Error::input("the command has an unclosed quote: close it"))?,
            Self::Words(words) => words.clone(),
        };
        Some(words)
            .filter(|words| !words.is_empty())
            .ok_or_else(|| Error::input("the command is empty: name a program"))
    }
}

/// Doubles the backslashes of each Windows path, whether it is a bare word or in double quotes.
fn escape_windows_paths(command: &str) -> String {
    let is_unquoted = |before: &str| shell_words::split(before).is_ok();
    let has_root = |text: &str| text.starts_with(r"\\") || text.get(1..3) == Some(r":\");
    let command = escape_paths_among(command.split_inclusive('"'), |before, text| {
        has_root(text) && before.strip_suffix('"').is_some_and(is_unquoted)
    });
    escape_paths_among(command.split_inclusive(char::is_whitespace), |before, word| {
        !word.contains(['"', '\'']) && is_unquoted(before)
    })
}

/// Joins `pieces`, with the backslashes doubled in each that has a lone one before a character of a name,
/// which nobody would escape for a shell. `may_be_path` is given the text before a piece, and the piece.
fn escape_paths_among<'a>(
    pieces: impl Iterator<Item = &'a str>,
    may_be_path: impl Fn(&str, &str) -> bool,
) -> String {
    let begins_name = |text: &str| text.starts_with(|c: char| c.is_alphanumeric() || "._".contains(c));
    pieces.fold(String::new(), |before, piece| {
        let is_path =
            piece.replace(r"\\", "").split('\\').skip(1).any(begins_name) && may_be_path(&before, piece);
        before + &piece.replace('\\', if is_path { r"\\" } else { r"\" })
    })
}

impl AgentSpec {
    /// The tables that `--agents LIST` stands for. It stops one past the limit, which resolving refuses.
    pub fn of_list(list: &str) -> Vec<Self> {
        let table = |spec: &str| Self { spec: Some(spec.to_owned()), ..Self::default() };
        let tables: Vec<Self> = split_list(list).take(MAX_AGENTS + 1).map(table).collect();
        if tables.is_empty() { vec![Self::nobody()] } else { tables }
    }

    /// What an empty list stands for: no agent, but not the default ones or a config's either.
    pub(super) fn nobody() -> Self {
        Self { spec: Some(String::new()), ..Self::default() }
    }

    /// The table that `--engine NAME=COMMAND` stands for.
    pub fn of_engine(text: &str) -> Result<Self> {
        // In `python agent.py --rate=3`, the `=` belongs to the command.
        let split = text
            .split_once('=')
            .filter(|(name, _)| !name.split(' ').any(|word| word.len() > 1 && word.starts_with('-')));
        let (name, command) = split.ok_or_else(|| {
            Error::input(format!(
                "⟨engine={text}⟩ has no name: write NAME=COMMAND, as in 'mine=python agent.py'"
            ))
        })?;
        Ok(Self {
            name: Some(Text(name.trim().to_owned())),
            command: Some(CommandLine::Text(command.to_owned())),
            ..Self::default()
        })
    }

    pub fn of_words(name: &str, command: &[&str]) -> Self {
        let command = CommandLine::Words(command.iter().map(|&word| word.to_owned()).collect());
        Self { name: Some(Text(name.to_owned())), command: Some(command), ..Self::default() }
    }

    /// Makes an agent's paths, which were relative to its config's folder, independent of it.
    pub fn rebase(&mut self, folder: &Path) -> Result<()> {
        self.rebase_path(folder);
        let Some(mut words) = self.command.as_ref().map(CommandLine::words).transpose()? else {
            return Ok(());
        };
        let dir = self.dir.as_ref().map_or_else(|| folder.to_owned(), |dir| folder.join(dir));
        let program = Path::new(&words[0]);
        let beside_config = absolute(&folder.join(&words[0]));
        if program.components().count() > 1 && !dir.join(program).exists() && beside_config.exists() {
            words[0] = beside_config.to_string_lossy().into_owned();
        }
        self.command = Some(CommandLine::Words(words));
        self.dir = Some(dir);
        Ok(())
    }

    pub fn is_engine(&self) -> bool {
        self.command.is_some()
    }

    pub(super) fn in_memory_name(&self) -> Option<&str> {
        self.spec.as_deref().and_then(in_memory_name)
    }

    pub(super) fn has_engine_keys(&self) -> bool {
        let Self { dir, k, memory, pause, startup_time, env, info, .. } = self;
        dir.is_some()
            || k.is_some()
            || memory.is_some()
            || pause.or(*startup_time).is_some()
            || env.len() + info.len() > 0
    }

    /// This table, less the parts of its own clock that `flags` set for everyone.
    pub(super) fn without_clocks_set_by(self, flags: &Spec) -> Self {
        let unless = |own: Option<Time>, flag: Option<Time>| own.filter(|_| flag.is_none());
        Self {
            move_time: unless(self.move_time, flags.move_time),
            game_time: unless(self.game_time, flags.game_time),
            increment: unless(self.increment, flags.increment),
            time_margin: unless(self.time_margin, flags.time_margin),
            startup_time: unless(self.startup_time, flags.startup_time),
            ..self
        }
    }

    /// The `shared` settings fill its gaps. Its secrets join the other engines'.
    pub(super) fn engine_settings(
        &self,
        (name, command): (&str, &CommandLine),
        shared: &Spec,
        secrets: &mut Secrets,
    ) -> Result<EngineSettings> {
        let is_one_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
        if let Some((key, _)) =
            self.info.iter().find(|(key, value)| !is_one_word(key) || value.0.contains(char::is_control))
        {
            return Err(Error::input(format!(
                "info {key:?} would not be one line of the protocol: use a one-word key and a one-line value"
            )));
        }
        let mut texts = |table: &BTreeMap<String, Text>, spelling: fn(&str) -> String| {
            table
                .iter()
                .map(|(key, value)| (spelling(key), secrets.conceal_value(name, key, &value.0)))
                .collect()
        };
        Ok(EngineSettings {
            env: texts(&self.env, str::to_owned),
            info: texts(&self.info, str::to_lowercase),
            command: secrets.conceal_command(name, &command.words()?),
            secrets: secrets.clone(),
            dir: absolute(self.dir.as_deref().unwrap_or(Path::new(""))),
            memory: self.memory.map(|Bytes(bytes)| bytes),
            pause: self.pause.map(|Time(pause)| pause),
            startup: self.startup_time.or(shared.startup_time).map_or(DEFAULT_STARTUP, |Time(time)| time),
            ks: self.k.clone().map_or(vec![5], |List(ks)| ks),
            keep_going: self.keep_going.unwrap_or(shared.keep_going),
            tag: new_tag(),
            ..EngineSettings::default()
        })
    }
}

/// The table that resolves to this entrant.
impl From<&Entrant> for AgentSpec {
    fn from(entrant: &Entrant) -> Self {
        let clock = entrant.clock;
        let spec = entrant.spec();
        let table = Self {
            name: Some(Text(entrant.name.clone())),
            spec: spec.map(|(spec, _)| spec.to_owned()),
            revision: spec.and_then(|(_, revision)| revision),
            move_time: clock.move_time.map(Time),
            game_time: clock.game_time.map(Time),
            increment: (!clock.increment.is_zero()).then_some(Time(clock.increment)),
            time_margin: (clock.is_set() || clock.margin != DEFAULT_MARGIN).then_some(Time(clock.margin)),
            ..Self::default()
        };
        let Source::Engine(engine) = &entrant.source else { return table };
        let texts = |values: &BTreeMap<String, String>| {
            values.iter().map(|(key, value)| (key.clone(), Text(value.clone()))).collect()
        };
        Self {
            command: Some(CommandLine::Words(engine.command.clone())),
            dir: Some(engine.dir.to_string_lossy().into_owned().into()),
            k: Some(List(engine.ks.clone())),
            memory: engine.memory.map(Bytes),
            pause: engine.pause.map(Time),
            startup_time: Some(Time(engine.startup)),
            keep_going: engine.keep_going.then_some(true),
            env: texts(&engine.env),
            info: texts(&engine.info),
            ..table
        }
    }
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()).components().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes_and_an_escape_its_meaning() {
        for (command, words) in [
            (r"C:\engines\pbrain.exe --net=..\1.bin", r"C:\engines\pbrain.exe|--net=..\1.bin"),
            (r"\\host\share\$x\e.exe D:\nets\ -v", r"\\host\share\$x\e.exe|D:\nets\|-v"),
            (r#""C:\Program Files\a b\e.exe" 'x \y z'"#, r"C:\Program Files\a b\e.exe|x \y z"),
            (r#""\\host\a b\e.exe" --dir="D:\nets\" -v"#, r"\\host\a b\e.exe|--dir=D:\nets\|-v"),
            (r"C:\\engines\\e.exe my\ agent.py \$x\;", r"C:\engines\e.exe|my agent.py|$x;"),
            (r#"python -c "print(\"a\n\")""#, r#"python|-c|print("a\n")"#),
        ] {
            assert_eq!(CommandLine::Text(command.to_owned()).words().unwrap().join("|"), words);
        }
    }
}
