//! An `[[agent]]` table, and what it means for an external engine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;

use serde::{Deserialize, Serialize};

use super::limits::MAX_AGENTS;
use super::value::{Value, list, no_decimals, optional};
use crate::agent::split_list;
use crate::error::{Error, Result};
use crate::gomocup::{DEFAULT_STARTUP, EngineSettings};
use crate::units::{Bytes, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentConfig {
    #[serde(deserialize_with = "no_decimals")]
    pub name: Option<Value>,
    pub spec: Option<String>,
    /// The revision that the agent had when the file was written.
    pub revision: Option<u32>,
    pub move_time: Option<Value>,
    pub game_time: Option<Value>,
    pub increment: Option<Value>,
    pub time_margin: Option<Value>,

    // The rest are for engines.
    pub command: Option<CommandLine>,
    pub dir: Option<PathBuf>,
    pub k: Option<Value>,
    pub memory: Option<Value>,
    pub pause: Option<Value>,
    pub startup_time: Option<Value>,
    #[serde(deserialize_with = "no_decimals", skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub info: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a command is text, or a list of texts")]
pub(crate) enum CommandLine {
    /// Split as a shell would split it, though no shell runs it.
    Text(String),
    Words(Vec<String>),
}

impl CommandLine {
    fn words(&self) -> Result<Vec<String>> {
        let words = match self {
            Self::Text(text) => shell_words::split(text)
                .map_err(|_| Error::input("the command has an unclosed quote: close it"))?,
            Self::Words(words) => words.clone(),
        };
        Some(words)
            .filter(|words| !words.is_empty())
            .ok_or_else(|| Error::input("the command is empty: name a program"))
    }
}

impl AgentConfig {
    /// The tables that `--agents LIST` stands for. One too many is enough to be refused.
    pub fn of_lists(lists: &[Value]) -> Vec<Self> {
        let specs = lists.iter().flat_map(|list| split_list(&list.0)).take(MAX_AGENTS + 1);
        specs.map(|spec| Self { spec: Some(spec.to_owned()), ..Self::default() }).collect()
    }

    /// The table that `--engine NAME=COMMAND` stands for.
    pub fn of_engine(Value(text): &Value) -> Result<Self> {
        // In `python agent.py --rate=3`, the sign belongs to the command.
        let split = text
            .split_once('=')
            .filter(|(name, _)| !name.split(' ').any(|word| word.len() > 1 && word.starts_with('-')));
        let (name, command) = split.ok_or_else(|| {
            Error::input(format!(
                "--engine {text:?} has no name: write NAME=COMMAND, as in 'mine=python agent.py'"
            ))
        })?;
        Ok(Self {
            name: Some(Value::from(&name.trim())),
            command: Some(CommandLine::Text(command.to_owned())),
            ..Self::default()
        })
    }

    /// Makes an engine's paths, which were relative to its config's folder, independent of it.
    pub fn rebase(&mut self, folder: &Path) -> Result<()> {
        let Some(mut words) = self.command.as_ref().map(CommandLine::words).transpose()? else {
            return Ok(());
        };
        let dir = self.dir.as_ref().map_or_else(|| folder.to_owned(), |dir| folder.join(dir));
        let (program, beside_config) = (Path::new(&words[0]), absolute(&folder.join(&words[0])));
        if program.components().count() > 1 && !dir.join(program).exists() && beside_config.exists() {
            words[0] = beside_config.to_string_lossy().into_owned();
        }
        (self.command, self.dir) = (Some(CommandLine::Words(words)), Some(dir));
        Ok(())
    }

    pub fn has_engine_keys(&self) -> bool {
        let values = [&self.k, &self.memory, &self.pause, &self.startup_time];
        values.into_iter().any(Option::is_some)
            || self.dir.is_some()
            || !self.env.is_empty()
            || !self.info.is_empty()
    }

    /// `startup` is the experiment's start-up limit, for an engine with none of its own.
    pub fn engine_settings(&self, command: &CommandLine, startup: &Option<Value>) -> Result<EngineSettings> {
        let is_one_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
        if let Some((key, _)) =
            self.info.iter().find(|(key, value)| !is_one_word(key) || value.0.contains(char::is_control))
        {
            return Err(Error::input(format!(
                "info {key:?} would not be one line of the protocol: use a one-word key and a one-line value"
            )));
        }
        let texts = |table: &BTreeMap<String, Value>, key: fn(&str) -> String| {
            table.iter().map(|(name, value)| (key(name), value.0.clone())).collect()
        };
        let startup = optional(
            "--startup-time",
            if self.startup_time.is_some() { &self.startup_time } else { startup },
        )?;
        Ok(EngineSettings {
            command: command.words()?,
            dir: absolute(self.dir.as_deref().unwrap_or(Path::new(""))),
            env: texts(&self.env, str::to_owned),
            info: texts(&self.info, str::to_lowercase),
            memory: optional("memory", &self.memory)?.map(|Bytes(bytes)| bytes),
            pause: optional("pause", &self.pause)?.map(|Time(pause)| pause),
            startup: startup.map_or(DEFAULT_STARTUP, |Time(time)| time),
            ks: list("k", &[self.k.clone().unwrap_or(Value::from(&5))])?,
            stillborn: AtomicU32::new(0),
        })
    }

    /// The table that gives these settings.
    pub fn of_settings(settings: &EngineSettings) -> Self {
        let values = |table: &BTreeMap<String, String>| {
            table.iter().map(|(key, value)| (key.clone(), Value::from(value))).collect()
        };
        let ks: Vec<String> = settings.ks.iter().map(usize::to_string).collect();
        Self {
            command: Some(CommandLine::Words(settings.command.clone())),
            dir: Some(settings.dir.to_string_lossy().into_owned().into()),
            k: Some(Value(ks.join(","))),
            memory: settings.memory.as_ref().map(Value::from),
            pause: settings.pause.map(|pause| Value::from(&Time(pause))),
            startup_time: Some(Value::from(&Time(settings.startup))),
            env: values(&settings.env),
            info: values(&settings.info),
            ..Self::default()
        }
    }

    /// What makes it the same agent on another machine or day.
    pub fn identity(&self) -> Self {
        Self { dir: None, startup_time: None, ..self.clone() }
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()).components().collect()
}
