//! Experiments, and playing them: the schedule, the game loop, the tallies and the threads.

mod batch;
mod clock;
mod config;
mod dispatch;
mod entrant;
mod experiment;
mod game;
mod ledger;
mod openings;
mod panics;
mod resolve;
mod results;
mod runner;
mod schedule;
mod sequential;
mod tally;
mod value;
mod worker;

pub(crate) use config::{BoardConfig, Config};
pub(crate) use experiment::Experiment;
pub(crate) use ledger::Ledger;
pub(crate) use openings::is_book_copy;
pub(crate) use resolve::{MAX_AGENTS, cores, find_name};
pub(crate) use results::{Contest, Results};
pub(crate) use runner::{Sink, preflight, run};
pub(crate) use sequential::TestResult;
pub(crate) use tally::{Record, Tally, Timing};
pub(crate) use value::Value;
