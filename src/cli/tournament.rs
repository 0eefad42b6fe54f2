//! `kinarow tournament`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ArgMatches;

use super::run::Run;
use super::{console, interrupt, plan};
use crate::agent::Registry;
use crate::error::{Error, Result};
use crate::gomocup::Guard;
use crate::store::{Folder, Written};
use crate::tournament::{Config, Ledger, preflight};

const EXAMPLES: &str = "\
Examples:
  kinarow tournament
  kinarow tournament --size 15 --agents pattern,minimax:depth=1..4 --games 200
  kinarow tournament --size 3..9 --k 3,4 --agents random --games 1M --no-games
  kinarow tournament --agents minimax:depth=3,minimax:depth=2 --sprt 0,10 --openings balanced:4
  kinarow tournament --engine 'mine=python agent.py' --agents minimax --move-time 100ms";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(super) struct Args {
    /// Read the experiment from a TOML file, such as a run's run.toml; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    flags: Config,
    /// Stop when standard input ends, as it does when the program that holds it dies
    #[arg(long, hide = true)]
    stop_with_stdin: bool,
}

pub(super) fn run(mut args: Args, matches: &ArgMatches, registry: &Registry) -> Result<ExitCode> {
    let place = |flag| matches.index_of(flag).unwrap_or(usize::MAX);
    args.flags.engine_first = place("engine") < place("agents");
    let file = args.config.as_deref().map(Config::read).transpose()?;
    let config = file.unwrap_or_default().overridden_by(args.flags);
    let (experiment, remarks) = config.resolve(registry)?;
    let threads = config.threads()?;
    config.out.iter().try_for_each(|out| Folder::check(out, config.force))?;
    if args.stop_with_stdin {
        interrupt::catch_end_of_input();
    }
    let _guard = experiment.has_engines().then(Guard::post);
    interrupt::preparing(|halt| preflight(&experiment, halt))?;

    remarks.notes.iter().filter(|_| !config.quiet).for_each(console::note);
    let revised = remarks
        .revised
        .iter()
        .map(|change| format!("{change}, so the games will differ from the recorded ones"));
    let warnings: Vec<String> = revised.chain(plan::warnings(&experiment, &config, threads)).collect();
    warnings.iter().for_each(console::warning);
    if config.dry_run {
        console::print(&plan::describe(&experiment, &config, threads, &warnings))?;
        return Ok(ExitCode::SUCCESS);
    }

    let folder =
        config.out.as_ref().map_or_else(|| Folder::fresh("run"), |out| Folder::create(out, config.force))?;
    folder.begin(&experiment, &config.recorded(&experiment)).map_err(Error::into_input)?;
    let ledger = Ledger::new(&experiment);
    Run { experiment, config, folder, warnings }.play(ledger, Written::default())
}
