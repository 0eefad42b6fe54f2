//! The command line. Nothing outside this module prints.

mod agents;
mod board_flags;
mod command;
mod completions;
mod console;
mod engine;
mod export;
mod grade;
mod interrupt;
mod judge;
mod merge;
mod openings;
mod output_flags;
mod plan;
mod play;
mod progress;
mod publish;
mod report;
mod resume;
mod run;
mod solve;
mod tournament;
#[cfg(feature = "tuner")]
mod tune;
mod usage;

use std::process::ExitCode;

use crate::agent::Registry;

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
    command::dispatch(&registry).unwrap_or_else(|error| {
        console::error(&error);
        ExitCode::from(if interrupt::is_requested() {
            interrupt::INTERRUPTED
        } else {
            1 + u8::from(error.is_bad_input())
        })
    })
}
