//! What a user asks for, by flags or in a TOML file. Values stay text here, so that both ways in
//! are checked by the same code, in [`resolve`](super::resolve).

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::agent_config::AgentConfig;
use super::value::{Value, one_or_many};
use crate::board::Rules;
use crate::units::Size;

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

    /// Board sizes: 15, 6x7 (rows x columns), or a list such as 3,9,15 or 5..9 [default: 3,9,15; or 15
    /// beside --engine, --sprt, a book, balanced openings or a rule other than freestyle]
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

    /// Agent specs such as minimax:depth=1..4; see `kinarow agents` [default: random,pattern,minimax; or
    /// none beside --engine]
    #[arg(short, long, value_name = "LIST", help_heading = "Agents")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<Value>,
    /// A Python agent or a Gomocup engine, such as 'mine=python agent.py'; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", help_heading = "Agents")]
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub engine: Vec<Value>,
    /// Whether `--engine` came before `--agents`, which decides whom `--sprt` tests.
    #[arg(skip)]
    #[serde(skip)]
    pub engine_first: bool,
    /// Whether the `[[agent]]` tables come before both.
    #[arg(skip)]
    #[serde(skip)]
    pub tables_first: bool,
    /// Play only this agent's pairings
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    pub gauntlet: Option<Value>,

    /// Games for each pairing on each board, such as 200 or 5k [default: 1000; or up to 100k
    /// beside --sprt]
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
    /// Keep what engines say and print in every game, and not only in those with a fault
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

fn is_off(switch: &bool) -> bool {
    !switch
}
