//! A config as TOML.

use std::path::Path;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::agent_config::AgentConfig;
use super::config::Config;
use super::limits::MAX_AGENTS;
use super::openings::names_a_book;
use super::value::Value;
use crate::error::{Error, Result, suggest};
use crate::record::text;
use crate::release::{FORMAT, VERSION};

const MAX_CONFIG_MB: u64 = 4;
/// The parser keeps hundreds of bytes for each value and table, so their number is limited too.
const MAX_MARKS: usize = 100_000;

impl Config {
    /// Reads a config or a `run.toml`.
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read(path, MAX_CONFIG_MB)?;
        let mut config = Self::parse(&text).map_err(|error| error.at(path.display()))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        config
            .tabulate_agents()
            .and_then(|()| config.rebase(folder))
            .map_err(|error| error.at(path.display()))?;
        Ok(config)
    }

    /// Gives every agent a table of its own, in the order of `agents`, `engine` and `[[agent]]`.
    fn tabulate_agents(&mut self) -> Result<()> {
        let mut tables = AgentConfig::of_lists(&self.agents);
        // A list with nothing in it stays, so that it does not pass for the default agents.
        if !tables.is_empty() {
            self.agents.clear();
        }
        for engine in self.engine.drain(..).take(MAX_AGENTS + 1) {
            tables.push(AgentConfig::of_engine(&engine)?);
        }
        self.agent.splice(..0, tables);
        Ok(())
    }

    /// Makes the paths that were relative to the file's folder relative to the working one.
    fn rebase(&mut self, folder: &Path) -> Result<()> {
        self.out = self.out.take().map(|out| folder.join(out));
        let openings = self.board.iter_mut().map(|board| &mut board.openings).chain([&mut self.openings]);
        for Value(book) in openings.flatten().filter(|Value(text)| names_a_book(text)) {
            *book = folder.join(&book).to_string_lossy().into_owned();
            // The folder's name may read as a generator's.
            if !names_a_book(book) {
                book.insert_str(0, "./");
            }
        }
        self.agent.iter_mut().try_for_each(|agent| agent.rebase(folder))
    }

    pub fn parse(text: &str) -> Result<Self> {
        if text.bytes().filter(|byte| b"[{,.=\n".contains(byte)).count() > MAX_MARKS {
            return Err(Error::input("it has too many lines and values: write ranges, as in depth=1..4"));
        }
        // A newer format may have keys that are unknown here, so its number is read first.
        let table: toml::Table = text.parse().map_err(|error| explain(text, &error))?;
        if let Some(format) =
            table.get("format").and_then(toml::Value::as_integer).filter(|&n| n > FORMAT.into())
        {
            let problem = format!("this is format {format}, and kinarow {VERSION} reads up to {FORMAT}");
            return Err(Error::input(format!("{problem}: install a newer kinarow")));
        }
        toml::from_str(text).map_err(|error| explain(text, &error))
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

/// A TOML error on one line, with a remedy.
fn explain(text: &str, error: &toml::de::Error) -> Error {
    let message = error.message().replace('\n', "; ");
    let problem = if let Some(rest) = message.strip_prefix("unknown field ") {
        let mut keys = rest.split('`').skip(1).step_by(2);
        let key = keys.next().unwrap_or_default();
        format!("unknown key {key:?}: {}", suggest(key, keys))
    } else if text.contains(['“', '”', '‘', '’']) {
        format!("{message}: if a value has curly quotes, change them to straight ones")
    } else {
        format!("{message}: write each line as key = value, with text in double quotes")
    };
    let line =
        error.span().map_or(0, |span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
    Error::input(problem).on_line(line as u64 + 1)
}
