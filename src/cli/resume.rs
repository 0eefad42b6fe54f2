//! `kinarow resume`

use std::path::PathBuf;

use super::console;
use super::flags::PrintFlags;
use super::running::{check, play_and_show, show};
use crate::agent::Registry;
use crate::error::Result;
use crate::experiment::read_flag;
use crate::run::{Plan, Resumption};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Extend the run to this many games for each pairing
    #[arg(short, long, value_name = "N")]
    games: Option<String>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<String>,
    /// Go on with an agent that has changed, or that cannot be checked; its old and new games are pooled
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    print: PrintFlags,
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<u8> {
    let (games, threads) = (read_flag("--games", &args.games)?, read_flag("--threads", &args.threads)?);
    match Plan::resume(&args.folder, games, threads, args.force, registry)? {
        Resumption::Unfinished(plan) => {
            // The folder may be someone else's.
            for (name, settings) in plan.engines().filter(|_| !args.print.quiet) {
                let command = settings.command.join(" ");
                console::note(format_args!("starting {name} in {}: {command}", settings.dir.display()));
            }
            let _guard = check(&plan, args.print)?;
            play_and_show(plan, args.print)
        }
        Resumption::Finished(publication) => {
            let has_verdict =
                publication.standings.test.as_ref().is_some_and(|test| test.state.verdict.is_some());
            let more = if has_verdict { "its test has a verdict" } else { "--games N extends it" };
            publication.input_warnings.iter().for_each(console::warning);
            if !args.print.quiet {
                let unchanged =
                    if publication.input_warnings.is_empty() { ", so nothing has changed" } else { "" };
                console::note(format_args!("the run is finished{unchanged}; {more}"));
            }
            show(&publication, args.print).map(|()| 0)
        }
    }
}
