//! The flags that several commands share, and what to say when a command line makes no sense.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::error::{ContextKind, ErrorKind};

use crate::board::{Position, Rule};
use crate::error::{Error, Result};
use crate::experiment::{AgentSpec, List, Names, Output, Spec, read_flag};
use crate::formats::{GameRecord, PartialRules, parse_moves};
use crate::units::Size;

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
    pub fn partial_rules(self) -> PartialRules {
        PartialRules { size: self.size, k: self.k, rule: self.rule }
    }

    /// The position after `--moves`.
    pub fn position_after(self, moves: Option<&str>) -> Result<Position> {
        let mut record = GameRecord::default();
        parse_moves(moves.unwrap_or_default(), self.partial_rules().rules()?, &mut record.moves)?;
        Ok(record.referee(self.partial_rules())?.position)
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

#[derive(clap::Args)]
pub(super) struct ClockFlags {
    /// The limit for each move, such as 100ms or 2s [default: none]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    move_time: Option<String>,
    /// The limit for all of an agent's moves in a game [default: none]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    game_time: Option<String>,
    /// Added to the game time after each move
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    increment: Option<String>,
    /// How late a game's moves may be, all told, before it is forfeited [default: 200ms]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    time_margin: Option<String>,
    /// How long an engine may take to start [default: 30s]
    #[arg(long, value_name = "TIME", help_heading = "Clocks")]
    startup_time: Option<String>,
}

impl ClockFlags {
    /// Settings that have only the clocks.
    pub fn spec(&self) -> Result<Spec> {
        Ok(Spec {
            move_time: read_flag("--move-time", &self.move_time)?,
            game_time: read_flag("--game-time", &self.game_time)?,
            increment: read_flag("--increment", &self.increment)?,
            time_margin: read_flag("--time-margin", &self.time_margin)?,
            startup_time: read_flag("--startup-time", &self.startup_time)?,
            ..Spec::default()
        })
    }
}

#[deny(dead_code)]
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
    /// Keep what engines say and print in every game, and not only in those with a fault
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

impl OutputFlags {
    /// Every setting is named, so one that has no flag does not compile.
    pub fn output(&self) -> Output {
        let Self { force, no_games, no_report, png, log, quiet, json, dry_run, .. } = *self;
        let (anchor, out) = (Names::default(), self.out.clone());
        Output { anchor, out, force, no_games, no_report, png, log, annotate: false, quiet, json, dry_run }
    }
}

/// Reads a flag that takes a list, and may be repeated.
pub(crate) fn list<T: FromStr<Err: Display> + PartialEq>(
    flag: &str,
    texts: &[String],
) -> Result<Option<List<T>>> {
    (!texts.is_empty()).then(|| List::read(flag, &texts.join(","))).transpose()
}

pub(super) fn sizes(texts: &[String]) -> Result<Option<List<Size>>> {
    list("--size", texts).map_err(|error| Error::input(format!("{error}; a list is 5,7,9 or 5..9")))
}

/// The `[[agent]]` tables that `--agents` and `--engine` stand for.
pub(super) fn agent_tables(agents: &[String], engines: &[String]) -> Result<[Vec<AgentSpec>; 2]> {
    let engines = engines.iter().map(|engine| AgentSpec::of_engine(engine)).collect::<Result<_>>()?;
    Ok([agents.iter().flat_map(|list| AgentSpec::of_list(list)).collect(), engines])
}

/// Words that people try, and what they mean by them. Spelling alone would suggest something else.
const GUESSES: [(&[&str], &str); 9] = [
    (&["compare", "run", "match", "sweep", "bench"], "tournament"),
    (&["continue"], "resume"),
    (&["--board"], "--size"),
    (&["--time", "--timeout", "--tc"], "--move-time"),
    (&["--jobs", "--concurrency"], "--threads"),
    (&["--games"], "--positions"),
    (&["--format"], "--png"),
    (&["--color", "--colour"], "--side"),
    (&["--output"], "--out"),
];

/// Refuses a flag whose value is missing, where clap would take the next flag for it because such a
/// value may start with a minus.
pub(super) fn check_values(words: &[OsString], command: &clap::Command) -> Result<()> {
    for argument in command.get_arguments().filter(|argument| argument.is_allow_hyphen_values_set()) {
        let flag = format!("--{}", argument.get_long().unwrap_or_default());
        if words.windows(2).any(|pair| pair[0] == *flag && is_flag(&pair[1].to_string_lossy(), command)) {
            let value = argument.get_value_names().unwrap_or_default().join(" ");
            return Err(Error::input(format!("{flag} has no value: write {flag} {value} (see --help)")));
        }
    }
    Ok(())
}

fn is_flag(word: &str, command: &clap::Command) -> bool {
    let word = word.split_once('=').map_or(word, |(flag, _)| flag);
    command.get_arguments().any(|argument| {
        argument.get_long().is_some_and(|long| word == format!("--{long}"))
            || argument.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}

/// Prints the help if that is what clap has, and otherwise puts its complaint on one line.
/// `command` is the one that was being read.
pub(super) fn help_or_error(error: &clap::Error, command: &clap::Command) -> Result<u8> {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        match super::host::current() {
            Some(host) => host.print(&error.render().to_string()),
            None => _ = error.print(),
        }
        return Ok(error.exit_code() as u8);
    }
    let text = error.render().to_string();
    let complaint = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let complaint = complaint.split_whitespace().collect::<Vec<_>>().join(" ");
    let first =
        |kinds: &[ContextKind]| kinds.iter().find_map(|&kind| error.get(kind)).map(ToString::to_string);
    let word = first(&[ContextKind::InvalidSubcommand, ContextKind::InvalidArg]).unwrap_or_default();
    let similar = [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand, ContextKind::SuggestedValue];
    let is_stray = error.kind() == ErrorKind::UnknownArgument && !word.starts_with('-');
    Err(Error::input(match guess(&word, command).or(first(&similar)) {
        Some(suggestion) => format!("{complaint}: did you mean {suggestion}?"),
        None if is_stray => {
            format!("{complaint}: put commas in a list, and quotes around a value with spaces")
        }
        None if error.kind() == ErrorKind::ValueValidation => complaint,
        None => format!("{complaint} (see --help)"),
    }))
}

fn guess(word: &str, command: &clap::Command) -> Option<String> {
    let &(_, meant) = GUESSES.iter().find(|(words, _)| words.contains(&word))?;
    let applies = if meant.starts_with("--") { is_flag(meant, command) } else { command.has_subcommands() };
    applies.then(|| meant.to_owned())
}
