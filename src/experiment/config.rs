//! A config file: the keys of a [`Spec`] and of [`Output`] in one TOML table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::MAX_AGENTS;
use super::agent_spec::AgentSpec;
use super::names::Names;
use super::setting::{BAD_VALUE, List, one_or_many};
use super::spec::Spec;
use crate::VERSION;
use crate::error::{Error, Result, suggest};
use crate::formats::text;
use crate::openings::OpeningSpec;

/// The newest format of configs and run folders.
pub(super) const FORMAT: u32 = 3;
const MAX_CONFIG_MB: u64 = 4;
/// The parser keeps hundreds of bytes for each value and table, so their number is limited too.
const MAX_TOKENS: usize = 100_000;

settings! {
    /// What to write and print. None of it changes the games. Each field is the flag of the same name.
    struct Output {
        anchor: Names,
        out: Option<PathBuf>,
        force: bool,
        no_games: bool,
        no_report: bool,
        png: bool,
        log: bool,
        annotate: bool,
        quiet: bool,
        json: bool,
        dry_run: bool,
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Config {
    pub format: Option<u32>,
    /// The release that wrote it.
    pub version: Option<String>,
    #[serde(flatten)]
    pub spec: Spec,
    #[serde(flatten)]
    pub output: Output,
}

/// A front's settings over those of its config.
pub(crate) struct Settings {
    pub spec: Spec,
    pub output: Output,
    /// What of the config is lost that the user might expect to be kept.
    pub notes: Vec<String>,
}

/// The keys that only a file has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct FileKeys {
    format: Option<u32>,
    version: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    agents: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    engine: Vec<String>,
}

impl Config {
    /// The config at `path`, if one is given, overridden by the caller's `spec` and `output`.
    pub fn combine(path: Option<&Path>, spec: Spec, output: Output) -> Result<Settings> {
        let mut file = path.map(Self::read).transpose()?.unwrap_or_default();
        // A `run.toml` records each agent's own clock, even if they were given one together.
        if file.format.is_some() {
            file.spec.share_clocks();
        }
        let engines = |spec: &Spec| -> Vec<String> {
            spec.agent
                .iter()
                .filter(|agent| agent.is_engine())
                .filter_map(|agent| Some(agent.name.clone()?.0))
                .collect()
        };
        let (mut dropped, spec) = (engines(&file.spec), file.spec.overridden_by(spec));
        let kept = engines(&spec);
        dropped.retain(|name| !kept.contains(name));
        let note = (!dropped.is_empty()).then(|| {
            format!("--engine replaces the config's engines, so these do not play: {}; give each an --engine to keep it", dropped.join(", "))
        });
        Ok(Settings { spec, output: output.or(file.output), notes: Vec::from_iter(note) })
    }

    /// Reads a config or a `run.toml`. Its paths, which are relative to it, become usable from here.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let (text, in_file) = (text::read(path, MAX_CONFIG_MB)?, |error: Error| error.at(path.display()));
        let (mut config, folder) =
            (Self::parse(&text).map_err(in_file)?, path.parent().unwrap_or(Path::new("")));
        let Self { spec: Spec { board, openings, agent, .. }, output, .. } = &mut config;
        output.out = output.out.take().map(|out| folder.join(out));
        for openings in board.iter_mut().map(|board| &mut board.openings).chain([openings]) {
            if let Some(OpeningSpec::Book(book)) = openings {
                *book = folder.join(&book);
            }
        }
        agent.iter_mut().try_for_each(|agent| agent.rebase(folder)).map_err(in_file)?;
        Ok(config)
    }

    pub fn parse(text: &str) -> Result<Self> {
        if text.bytes().filter(|byte| b"[{,.=\n".contains(byte)).count() > MAX_TOKENS {
            return Err(Error::input("it has too many lines and values: write ranges, as in depth=1..4"));
        }
        // A newer format may have keys that are unknown here, so its number is read first.
        let FileKeys { format, version, agents, engine } = from_toml(text)?;
        if let Some(format) = format.filter(|&format| format > FORMAT) {
            let problem = format!("this is format {format}, and kinarow {VERSION} reads up to {FORMAT}");
            return Err(Error::input(format!("{problem}: install a newer kinarow")));
        }
        let known = [&["format", "version", "agents", "engine"], Spec::KEYS, Output::KEYS].concat();
        let keys: BTreeMap<Spanned<String>, IgnoredAny> = from_toml(text)?;
        if let Some(key) = keys.keys().find(|key| !known.contains(&key.get_ref().as_str())) {
            return Err(at_offset(text, key.span().start, unknown_key(key.get_ref(), known)));
        }

        let mut spec: Spec = from_toml(text)?;
        spec.size.take_if(|List(sizes)| sizes.is_empty());
        // The agents are in the order of `agents`, `engine` and `[[agent]]`, however the file has them.
        let mut tables: Vec<_> =
            agents.iter().flat_map(|list| AgentSpec::of_list(list)).take(MAX_AGENTS + 1).collect();
        for engine in engine.iter().take(MAX_AGENTS + 1) {
            tables.push(AgentSpec::of_engine(engine)?);
        }
        spec.agent.splice(..0, tables);
        Ok(Self { format, version, spec, output: from_toml(text)? })
    }

    /// The comments of the config at `path`, if there is one.
    pub fn comments_in(path: &Path) -> Vec<String> {
        let text = text::read(path, MAX_CONFIG_MB).unwrap_or_default();
        let comments = Source::new(&text).lex().filter(|token| token.kind() == TokenKind::Comment);
        comments.map(|token| text[token.span().start()..token.span().end()].to_owned()).collect()
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a config holds only what TOML can")
    }
}

/// Reads the keys that `T` has. An error is on one line, with a remedy.
fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| explain(text, &error))
}

fn explain(text: &str, error: &toml::de::Error) -> Error {
    let message = error.message().replace('\n', "; ");
    let problem = if let Some(rest) = message.strip_prefix("unknown field ") {
        let mut keys = rest.split('`').skip(1).step_by(2);
        unknown_key(keys.next().unwrap_or_default(), keys.collect())
    } else if let Some(problem) = message.strip_prefix(BAD_VALUE) {
        problem.to_owned()
    } else if text.contains(['“', '”', '‘', '’']) {
        format!("{message}: if a value has curly quotes, change them to straight ones")
    } else {
        format!("{message}: write each line as key = value, with text in double quotes")
    };
    at_offset(text, error.span().map_or(0, |span| span.start), problem)
}

fn unknown_key(key: &str, known: Vec<&str>) -> String {
    format!("unknown key {key:?}: {}", suggest(key, known))
}

fn at_offset(text: &str, offset: usize, problem: String) -> Error {
    Error::input(problem).on_line(1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64)
}
