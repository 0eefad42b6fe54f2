//! The command line. Nothing outside this module prints, handles a signal or ends the process.

mod agents;
mod analyse;
mod completions;
mod console;
mod engine;
mod exploit;
mod export;
mod flags;
mod grade;
mod interrupt;
mod judge;
#[cfg(feature = "tuner")]
mod label;
mod merge;
mod openings;
mod play;
mod rate;
mod report;
mod resume;
mod review;
mod scale;
mod solve;
mod tournament;
mod usage;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::agents::gomocup::{GUARD_COMMAND, PROGRAM, run_guard};
use crate::agents::{Registry, STRONGEST};
use crate::commands::Level;
use crate::commands::tournament::TournamentRequest;
use crate::error::{Error, Result};
use usage::{check_values, with_tip};

/// Runs the `kinarow` command line on this process's arguments, with the agents of `registry`.
///
/// The exit code is 0 when done, 1 after a failure while running, 2 for bad usage or input, and
/// 130 when interrupted.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     kinarow::cli::main(kinarow::Registry::default())
/// }
/// ```
pub fn main(registry: Registry) -> ExitCode {
    ExitCode::from(run(&Vec::from_iter(std::env::args_os()), &registry))
}

/// As [`main`], on these words, of which the first is the program's name.
pub(crate) fn run(words: &[OsString], registry: &Registry) -> u8 {
    PROGRAM.get_or_init(|| vec!["/proc/self/exe".into()]);
    dispatch(words, registry).unwrap_or_else(|error| {
        console::say(Level::Error, &error);
        if interrupt::is_requested() { interrupt::INTERRUPTED } else { 1 + u8::from(error.is_bad_input()) }
    })
}

/// Fast, repeatable tournaments between agents for k-in-a-row games, from tic-tac-toe to gomoku
#[derive(Parser)]
#[command(name = "kinarow", version, max_term_width = 110, after_help = "Start with: kinarow tournament")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play every pairing of agents on every board, and write a run folder
    Tournament(Box<tournament::Args>),
    /// Finish an interrupted run, or extend one
    Resume(resume::Args),
    /// Join the shards of one experiment
    Merge(merge::Args),
    /// Write tables, ratings, charts and a page from run folders or CSV files
    #[command(visible_alias = "plot")]
    Report(report::Args),
    /// Place agents on a board's fixed scale, and draw a learning curve
    Rate(Box<rate::Args>),
    /// Find the mistakes in played games, and the move that lost each
    Review(review::Args),
    /// Find the best moves of a position, or of each in a file, with scores and lines
    #[command(visible_alias = "analyze")]
    Analyse(Box<analyse::Args>),
    /// Learn to beat an agent, and measure how far it can be beaten
    Exploit(Box<exploit::Args>),
    /// Write an opening book
    Openings(openings::Args),
    /// Play against an agent, or against another person
    Play(play::Args),
    /// Referee recorded games
    Judge(judge::Args),
    /// Convert games to SGF, PSQ, PGN, CSV or training samples
    Export(export::Args),
    /// Serve an agent over the Gomocup protocol
    Engine(engine::Args),
    /// Prove the value of a board or a position
    Solve(solve::Args),
    /// Count each agent's mistakes against perfect play
    Grade(Box<grade::Args>),
    /// Work out a board's whole scale, and print it as it is shipped
    #[command(hide = true)]
    Scale(scale::Args),
    /// List the kinds of agent and their options
    Agents,
    /// Write examples for training expert's weights, from its own games
    #[cfg(feature = "tuner")]
    Label(label::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// The request that some flags of `kinarow tournament` make.
pub(crate) fn tournament_request(flags: &[OsString]) -> Result<TournamentRequest> {
    let command = <tournament::Args as clap::Args>::augment_args(clap::Command::new("kinarow tournament"));
    let matches = command.no_binary_name(true).try_get_matches_from(flags).map_err(Error::input)?;
    tournament::Args::from_arg_matches(&matches).map_err(Error::input)?.request(&matches)
}

/// The command that a command line names, or `all` if it names none.
fn named<'a>(all: &'a clap::Command, words: &[OsString]) -> &'a clap::Command {
    words.get(1).and_then(|name| all.find_subcommand(name)).unwrap_or(all)
}

/// Runs a command, and gives its exit code.
fn dispatch(words: &[OsString], registry: &Registry) -> Result<u8> {
    let program =
        words.first().and_then(|path| Path::new(path).file_name()).unwrap_or_default().to_string_lossy();
    match words {
        [_, command, tags] if command == GUARD_COMMAND => {
            run_guard(&tags.to_string_lossy());
            return Ok(0);
        }
        [_] if program.to_lowercase().starts_with("pbrain-") => {
            return engine::run(&engine::Args { spec: STRONGEST.to_owned(), seed: None }, registry)
                .map(|()| 0);
        }
        _ => {}
    }
    let mut all = Cli::command();
    check_values(words, named(&all, words))?;
    let matches = match all.try_get_matches_from_mut(words) {
        Ok(matches) => matches,
        Err(error) => {
            let error = with_tip(error, named(&all, words));
            // A closed pipe is no reason to change the code.
            let _ = error.print();
            return Ok(error.exit_code() as u8);
        }
    };
    match Cli::from_arg_matches(&matches).map_err(Error::input)?.command {
        Command::Tournament(args) => {
            return tournament::run(*args, matches.subcommand().map_or(&matches, |(_, own)| own), registry);
        }
        Command::Resume(args) => return resume::run(args, registry),
        Command::Merge(args) => merge::run(args),
        Command::Report(args) => report::run(args),
        Command::Rate(args) => rate::run(*args, registry),
        Command::Review(args) => return review::run(args),
        Command::Analyse(args) => analyse::run(*args, registry),
        Command::Exploit(args) => exploit::run(*args, registry),
        Command::Openings(args) => openings::run(&args),
        Command::Play(args) => return play::run(&args, registry),
        Command::Judge(args) => return judge::run(&args),
        Command::Export(args) => return export::run(args),
        Command::Engine(args) => engine::run(&args, registry),
        Command::Solve(args) => return solve::run(args),
        Command::Grade(args) => grade::run(*args, registry),
        Command::Scale(args) => scale::run(args),
        Command::Agents => agents::run(registry),
        #[cfg(feature = "tuner")]
        Command::Label(args) => label::run(args),
        Command::Completions(args) => completions::run(&args, Cli::command(), registry),
    }?;
    Ok(0)
}
