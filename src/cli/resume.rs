//! `kinarow resume`

use std::path::PathBuf;

use super::console::Console;
use super::flags::PrintFlags;
use super::tournament::show_run;
use crate::agents::Registry;
use crate::commands::tournament::{ResumeRequest, resume};
use crate::error::Result;
use crate::units::Count;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Extend the run to this many games for each pairing
    #[arg(short, long, value_name = "N")]
    games: Option<Count>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    /// Go on with an agent that has changed, or that cannot be checked; its old and new games are pooled
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    print: PrintFlags,
}

pub(super) fn run(Args { folder, games, threads, force, print }: Args, registry: &Registry) -> Result<u8> {
    let request = ResumeRequest { folder, games, threads, force, quiet: print.quiet };
    show_run(&resume(&request, registry, &Console::new())?, print)
}
