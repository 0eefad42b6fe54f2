//! The `kinarow` command, run as a user would run it.

mod analyse;
mod annotations;
mod architecture;
mod assumptions;
mod bad_input;
mod baseline;
mod books;
mod doubts;
mod edited_runs;
#[cfg(unix)]
mod engines;
mod expert;
mod exploit;
mod golden;
mod gravity;
mod harness;
mod imports;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod mistakes;
mod others_records;
mod own_files;
mod pages;
mod play;
mod positions;
mod promises;
mod rate;
mod ratings;
mod records;
mod report;
mod reruns;
mod resume;
mod review;
#[cfg(unix)]
mod same_agents;
#[cfg(unix)]
mod secrets;
mod shards;
#[cfg(target_os = "linux")]
mod signals;
mod small_boards;
mod statistics;
mod tournament;
mod truth;
mod verdicts;
