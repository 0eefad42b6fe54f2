//! The `kinarow` command, run as a user would run it.

mod bad_input;
mod books;
#[cfg(unix)]
mod engines;
mod harness;
mod library;
mod play;
mod records;
mod report;
mod resume;
mod shards;
mod small_boards;
mod statistics;
mod tournament;
mod truth;
