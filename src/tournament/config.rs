//! What a user asks for, by flags or in a TOML file. Values stay text here, so that both ways in
//! are checked by the same code, in [`resolve`](super::resolve).

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::agent_config::AgentConfig;
use super::openings::names_a_book;
use super::value::{Value, one_or_many};
use crate::board::Rules;
use crate::error::{Error, Result, suggest};
use crate::record::text;
use crate::units::Size;

/// The version of the run folder and config formats.
pub(crate) const FORMAT: u32 = 1;
const MAX_CONFIG_MB: u64 = 4;

/// The flags of `tournament`, which are also the top-level keys of a config.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[arg(skip)]
    pub format: Option<u32>,
    /// The release that wrote the file.
    #[arg(skip)]
    pub version: Option<String>,
    #[arg(skip)]
    pub openings_revision: Option<u32>,

    /// Board sizes: 15, 6x7 (rows x columns), or a list such as 3,9,15 or 5..9 [default: 3,9,15]
    #[arg(short = 'n', long, value_name = "LIST", help_heading = "Boards")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub size: Vec<Value>,
    /// Stones in a winning line; a list plays each that fits [default: 5, or the longer side if less]
    #[arg(short, long, value_name = "LIST", help_heading = "Boards")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub k: Vec<Value>,
    /// freestyle, standard, renju or caro, or a list [default: freestyle]
    #[arg(long, value_name = "LIST", help_heading = "Boards")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub rule: Vec<Value>,

    /// Agent specs such as minimax:depth=1..4; see `kinarow agents` [default: random,pattern,minimax]
    #[arg(short, long, value_name = "LIST", help_heading = "Agents")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<Value>,
    /// An external engine that speaks the Gomocup protocol; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", help_heading = "Agents")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub engine: Vec<Value>,
    /// Whether `--engine` came before `--agents`, which decides whom `--sprt` tests.
    #[arg(skip)]
    #[serde(skip)]
    pub engine_first: bool,
    /// Play only this agent's pairings
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    pub gauntlet: Option<Value>,

    /// Games for each pairing on each board, such as 200 or 5k [default: 1000]
    #[arg(short, long, value_name = "N", help_heading = "Games")]
    pub games: Option<Value>,
    /// auto, empty, random:PLIES, balanced:PLIES or a book file [default: auto]
    #[arg(long, value_name = "KIND", help_heading = "Games")]
    pub openings: Option<Value>,
    /// The same seed gives the same games [default: drawn at random, and printed]
    #[arg(long, value_name = "N", help_heading = "Games")]
    pub seed: Option<Value>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", help_heading = "Games")]
    pub threads: Option<Value>,
    /// Call a draw once this many stones are down
    #[arg(long, value_name = "N", help_heading = "Games")]
    pub max_plies: Option<Value>,
    /// Play only part I of N, for `kinarow merge` to join; needs --seed
    #[arg(long, value_name = "I/N", help_heading = "Games")]
    pub shard: Option<Value>,

    /// The limit for each move, such as 100ms or 2s [default: none]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    pub move_time: Option<Value>,
    /// The limit for all of an agent's moves in a game [default: none]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    pub game_time: Option<Value>,
    /// Added to the game time after each move
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    pub increment: Option<Value>,
    /// How late a move may be before it forfeits [default: 200ms]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    pub time_margin: Option<Value>,
    /// How long an engine may take to start [default: 30s]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    pub startup_time: Option<Value>,

    /// Test whether the first agent leads the second by ELO1 or only ELO0, and stop once that is clear
    #[arg(long, value_name = "ELO0,ELO1", help_heading = "Statistics", allow_hyphen_values = true)]
    pub sprt: Option<Value>,
    /// The kind of Elo that --sprt means: logistic or normalized [default: logistic]
    #[arg(long, value_name = "MODEL", help_heading = "Statistics")]
    pub sprt_model: Option<Value>,
    /// The chance of a false H1 [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Statistics")]
    pub alpha: Option<Value>,
    /// The chance of a false H0 [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Statistics")]
    pub beta: Option<Value>,
    /// Put this agent at 0 Elo [default: the mean is 0]
    #[arg(long, value_name = "NAME", help_heading = "Statistics")]
    pub anchor: Option<Value>,

    /// The run folder [default: a new results/run-DATE-TIME]
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Replace a run that the folder already holds
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub force: bool,
    /// Do not write games.csv
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub no_games: bool,
    /// Do not draw charts or write report.html
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub no_report: bool,
    /// Draw the charts as PNG too
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub png: bool,
    /// Keep the engines' transcript of every game, and not only of those with a fault
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub log: bool,
    /// Print only warnings and errors
    #[arg(short, long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub quiet: bool,
    /// Print the results as one JSON object
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub json: bool,
    /// Check everything and show the plan, without playing or writing
    #[arg(long, help_heading = "Output")]
    #[serde(skip_serializing_if = "is_off")]
    pub dry_run: bool,

    #[arg(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub board: Vec<BoardConfig>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agent: Vec<AgentConfig>,
}

/// A `[[board]]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoardConfig {
    pub size: Value,
    pub k: Option<Value>,
    pub rule: Option<Value>,
    pub openings: Option<Value>,
}

impl Config {
    /// Reads a config or a `run.toml`.
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read(path, MAX_CONFIG_MB)?;
        let mut config = Self::parse(&text).map_err(|error| error.at(path.display()))?;
        config.rebase(path.parent().unwrap_or(Path::new(""))).map_err(|error| error.at(path.display()))?;
        Ok(config)
    }

    /// Makes the paths that were relative to the file's folder relative to the working one.
    fn rebase(&mut self, folder: &Path) -> Result<()> {
        self.out = self.out.take().map(|out| folder.join(out));
        let openings = self.board.iter_mut().map(|board| &mut board.openings).chain([&mut self.openings]);
        for Value(book) in openings.flatten().filter(|Value(text)| names_a_book(text)) {
            *book = folder.join(&book).to_string_lossy().into_owned();
        }
        let engines: Vec<AgentConfig> =
            self.engine.drain(..).map(|engine| AgentConfig::of_engine(&engine)).collect::<Result<_>>()?;
        self.agent.splice(..0, engines);
        self.agent.iter_mut().try_for_each(|agent| agent.rebase(folder))
    }

    pub fn parse(text: &str) -> Result<Self> {
        // A newer format may have keys that are unknown here, so its number is read first.
        let table: toml::Table = text.parse().map_err(|error| explain(text, &error))?;
        if let Some(format) =
            table.get("format").and_then(toml::Value::as_integer).filter(|&n| n > FORMAT.into())
        {
            let problem =
                format!("this is format {format}, and kinarow {} reads up to {FORMAT}", crate::VERSION);
            return Err(Error::input(format!("{problem}: install a newer kinarow")));
        }
        toml::from_str(text).map_err(|error| explain(text, &error))
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a config holds only what TOML can")
    }

    /// This config, with whatever `flags` sets taking the place of its own.
    pub fn overridden_by(mut self, flags: Self) -> Self {
        self.yield_boards(&flags);
        self.agent.retain(|agent| {
            if agent.command.is_some() { flags.engine.is_empty() } else { flags.agents.is_empty() }
        });
        self.agent.iter_mut().for_each(|agent| agent.yield_clocks(&flags));
        let list = |flag: Vec<Value>, own| if flag.is_empty() { own } else { flag };
        Self {
            size: list(flags.size, self.size),
            k: list(flags.k, self.k),
            rule: list(flags.rule, self.rule),
            agents: list(flags.agents, self.agents),
            engine: list(flags.engine, self.engine),
            engine_first: flags.engine_first,
            startup_time: flags.startup_time.or(self.startup_time),
            log: flags.log || self.log,
            gauntlet: flags.gauntlet.or(self.gauntlet),
            games: flags.games.or(self.games),
            openings: flags.openings.or(self.openings),
            seed: flags.seed.or(self.seed),
            threads: flags.threads.or(self.threads),
            max_plies: flags.max_plies.or(self.max_plies),
            shard: flags.shard.or(self.shard),
            move_time: flags.move_time.or(self.move_time),
            game_time: flags.game_time.or(self.game_time),
            increment: flags.increment.or(self.increment),
            time_margin: flags.time_margin.or(self.time_margin),
            sprt: flags.sprt.or(self.sprt),
            sprt_model: flags.sprt_model.or(self.sprt_model),
            alpha: flags.alpha.or(self.alpha),
            beta: flags.beta.or(self.beta),
            anchor: flags.anchor.or(self.anchor),
            out: flags.out.or(self.out),
            force: flags.force || self.force,
            no_games: flags.no_games || self.no_games,
            no_report: flags.no_report || self.no_report,
            png: flags.png || self.png,
            quiet: flags.quiet || self.quiet,
            json: flags.json || self.json,
            dry_run: flags.dry_run || self.dry_run,
            ..self
        }
    }

    /// Takes out of the `[[board]]` tables whatever the flags set. New sizes replace the tables,
    /// and keep only what all of them had in common.
    fn yield_boards(&mut self, flags: &Self) {
        if !flags.size.is_empty() && !self.board.is_empty() {
            let boards = std::mem::take(&mut self.board);
            let shared = |of: fn(&BoardConfig) -> &Option<Value>| {
                of(&boards[0]).clone().filter(|_| boards.iter().all(|board| of(board) == of(&boards[0])))
            };
            self.k = shared(|board| &board.k).map_or(std::mem::take(&mut self.k), |k| vec![k]);
            self.rule = shared(|board| &board.rule).map_or(std::mem::take(&mut self.rule), |rule| vec![rule]);
            self.openings = shared(|board| &board.openings).or(self.openings.take());
        }
        for board in &mut self.board {
            board.k.take_if(|_| !flags.k.is_empty());
            board.rule.take_if(|_| !flags.rule.is_empty());
            board.openings.take_if(|_| flags.openings.is_some());
        }
    }
}

impl BoardConfig {
    pub fn of(rules: Rules) -> Self {
        Self {
            size: Value::from(&Size { rows: rules.rows(), cols: rules.cols() }),
            k: Some(Value::from(&rules.k())),
            rule: Some(Value::from(&rules.rule())),
            openings: None,
        }
    }
}

impl AgentConfig {
    /// Takes out of an agent's own clock whatever the flags set.
    fn yield_clocks(&mut self, flags: &Config) {
        self.move_time.take_if(|_| flags.move_time.is_some());
        self.game_time.take_if(|_| flags.game_time.is_some());
        self.increment.take_if(|_| flags.increment.is_some());
        self.time_margin.take_if(|_| flags.time_margin.is_some());
        self.startup_time.take_if(|_| flags.startup_time.is_some());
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
    Error::input(problem).at(format_args!("line {}", line + 1))
}

fn is_off(switch: &bool) -> bool {
    !switch
}
