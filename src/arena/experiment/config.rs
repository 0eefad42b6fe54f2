//! A config file: the keys of a [`Spec`] and of [`Output`] in one TOML table.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::DeTable;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::agent_spec::Lineup;
use super::names::Names;
use super::setting::List;
use super::spec::Spec;
use crate::VERSION;
use crate::arena::openings::OpeningSpec;
use crate::error::{Error, Result, suggest};
use crate::records::text;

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
        let mut dropped = engines(&file.spec);
        let spec = file.spec.overridden_by(spec);
        let kept = engines(&spec);
        dropped.retain(|name| !kept.contains(name));
        let note = (!dropped.is_empty()).then(|| {
            format!("⟨engine⟩ replaces the config's engines, so these do not play: {}; give each an ⟨engine⟩ to keep it", dropped.join(", "))
        });
        Ok(Settings { spec, output: output.or(file.output), notes: Vec::from_iter(note) })
    }

    /// Reads a config or a `run.toml`. Its paths, which are relative to it, become usable from here.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = text::read(path, MAX_CONFIG_MB)?;
        let in_file = |error: Error| error.at(path.display());
        let mut config = Self::parse(&text).map_err(in_file)?;
        let folder = path.parent().unwrap_or(Path::new(""));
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
        let table = DeTable::parse(text).map_err(|error| {
            let remedy = if text.contains(['“', '”', '‘', '’']) {
                "if a value has curly quotes, change them to straight ones"
            } else {
                "write each line as key = value, with text in double quotes"
            };
            at_span(text, error.span(), format!("{}: {remedy}", error.message()))
        })?;
        // A newer format may have keys that are unknown here, so its number is read first.
        let Release { format, version } = read_keys(&table, text)?;
        if let Some(format) = format.filter(|&format| format > FORMAT) {
            let problem = format!("this is format {format}, and kinarow {VERSION} reads up to {FORMAT}");
            return Err(Error::input(format!("{problem}: install a newer kinarow")));
        }
        let known = [&["format", "version", "agents", "engine"], Spec::KEYS, Output::KEYS].concat();
        if let Some(key) = table.get_ref().keys().find(|key| !known.contains(&key.get_ref().as_ref())) {
            let problem = format!("unknown key {:?}: {}", key.get_ref(), suggest(key.get_ref(), known));
            return Err(at_span(text, Some(key.span()), problem));
        }
        let mut spec: Spec = read_keys(&table, text)?;
        spec.size.take_if(|List(sizes)| sizes.is_empty());
        // The agents are in the order of `agents`, `engine` and `[[agent]]`, however the file has them.
        spec.agent.splice(..0, read_keys::<Lineup>(&table, text)?.tables()?);
        Ok(Self { format, version, spec, output: read_keys(&table, text)? })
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

/// The keys that say which release wrote a file.
#[derive(Deserialize)]
struct Release {
    format: Option<u32>,
    version: Option<String>,
}

/// Reads the keys that `T` has, of the `table` that `text` gave.
fn read_keys<T: DeserializeOwned>(table: &Spanned<DeTable<'_>>, text: &str) -> Result<T> {
    T::deserialize(toml::Deserializer::from(table.clone()))
        .map_err(|error| at_span(text, error.span(), error.message()))
}

fn at_span(text: &str, span: Option<Range<usize>>, problem: impl Display) -> Error {
    let before = text.bytes().take(span.map_or(0, |span| span.start));
    Error::input(problem).on_line(1 + before.filter(|&byte| byte == b'\n').count() as u64)
}
