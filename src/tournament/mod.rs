//! Experiments, and playing them: the schedule, the game loop, the tallies and the threads.

mod batch;
mod book_writer;
mod clock;
mod config;
mod dispatch;
mod entrant;
mod experiment;
mod game;
mod ledger;
mod openings;
mod panics;
mod recount;
mod resolve;
mod results;
mod runner;
mod schedule;
mod sequential;
mod tally;
mod value;
mod worker;

pub(crate) use batch::Summary;
pub(crate) use book_writer::write_book;
pub(crate) use config::{AgentConfig, BoardConfig, Config};
pub(crate) use experiment::Experiment;
pub(crate) use ledger::Ledger;
pub(crate) use openings::{MAX_CLUSTERS, is_book_copy};
pub(crate) use recount::recount;
pub(crate) use resolve::{MAX_AGENTS, MAX_PAIRINGS, cores, draw_seed, find_name};
pub(crate) use results::{Contest, Results};
pub(crate) use runner::{Sink, preflight, run};
pub(crate) use schedule::Shard;
pub(crate) use sequential::TestResult;
pub(crate) use tally::{FEW_DISTINCT, Record, SAMPLES, Sample, Tally, Timing};
pub(crate) use value::Value;
