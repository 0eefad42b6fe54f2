//! The flags that several commands share.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use super::console;
use crate::arena::experiment::{Clocks, List, Names, Output, parsed};
use crate::error::{Error, Result};
use crate::game::{Rule, Rules};
use crate::records::PartialRules;
use crate::units::{Size, Time};

// The flags of the commands that work on one board.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct BoardFlags {
    /// The board: 15, or 6x7 for rows x columns [default: 15, or 6x7 with gravity]
    #[arg(short = 'n', long)]
    size: Option<Size>,
    /// Stones in a winning line [default: 5, or 4 with gravity, or the longer side if less]
    #[arg(short, long)]
    k: Option<usize>,
    /// freestyle, standard, renju, caro, or gravity for Connect Four [default: freestyle]
    #[arg(long)]
    rule: Option<Rule>,
}

impl BoardFlags {
    pub fn rules(self) -> Result<Rules> {
        PartialRules::from(self).rules()
    }
}

impl From<BoardFlags> for PartialRules {
    fn from(BoardFlags { size, k, rule }: BoardFlags) -> Self {
        Self { size, k, rule }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct PrintFlags {
    /// Print only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl PrintFlags {
    /// Prints a result in whichever form is asked for.
    pub fn show(self, json: impl FnOnce() -> serde_json::Value, text: impl FnOnce() -> String) -> Result<()> {
        match self {
            Self { json: true, .. } => console::print(&format!("{}\n", json())),
            Self { quiet: true, .. } => Ok(()),
            _ => console::print(&text()),
        }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct ClockFlags {
    /// The limit for each move, such as 100ms or 2s [default: none]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    move_time: Option<Time>,
    /// The limit for all of an agent's moves in a game [default: none]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    game_time: Option<Time>,
    /// Added to the game time after each move
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    increment: Option<Time>,
    /// How late a game's moves may be, all told, before it is forfeited [default: 200ms]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    time_margin: Option<Time>,
    /// How long an engine may take to start [default: 30s]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    startup_time: Option<Time>,
}

impl From<ClockFlags> for Clocks {
    fn from(ClockFlags { move_time, game_time, increment, time_margin, startup_time }: ClockFlags) -> Self {
        Self { move_time, game_time, increment, time_margin, startup_time }
    }
}

#[derive(clap::Args)]
pub(super) struct OutputFlags {
    /// The run folder [default: a new results/run-DATE-TIME]
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Replace a run that the folder already holds
    #[arg(long, help_heading = "Output")]
    force: bool,
    /// Do not write games.csv
    #[arg(long, help_heading = "Output")]
    no_games: bool,
    /// Do not draw charts or write report.html
    #[arg(long, help_heading = "Output")]
    no_report: bool,
    /// Draw the charts as PNG too
    #[arg(long, help_heading = "Output")]
    png: bool,
    /// Keep every answer of an agent in Python, and what engines say in every game and not only after a fault
    #[arg(long, help_heading = "Output")]
    log: bool,
    /// Print only warnings and errors
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
    /// Print the results as one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Check everything and show the plan, without playing or writing
    #[arg(long, help_heading = "Output")]
    dry_run: bool,
}

impl From<OutputFlags> for Output {
    fn from(
        OutputFlags { out, force, no_games, no_report, png, log, quiet, json, dry_run }: OutputFlags,
    ) -> Self {
        Self {
            anchor: Names::default(),
            out,
            force,
            no_games,
            no_report,
            png,
            log,
            annotate: false,
            quiet,
            json,
            dry_run,
        }
    }
}

/// Reads a flag that takes a list, and may be repeated.
pub(super) fn list<T: FromStr<Err: Display> + PartialEq>(
    setting: &str,
    texts: &[String],
) -> Result<Option<List<T>>> {
    parsed(setting, (!texts.is_empty()).then(|| texts.join(",")).as_deref())
}

pub(super) fn sizes(texts: &[String]) -> Result<Option<List<Size>>> {
    list("size", texts).map_err(|error| Error::input(format!("{error}; a list is 5,7,9 or 5..9")))
}
