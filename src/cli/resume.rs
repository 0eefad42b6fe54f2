//! `kinarow resume`

use std::path::PathBuf;
use std::process::ExitCode;

use super::output_flags::OutputFlags;
use super::publish::Publication;
use super::run::Run;
use super::{console, interrupt, plan};
use crate::agent::Registry;
use crate::error::{Error, Result};
use crate::gomocup::Guard;
use crate::store::{Folder, StoredRun, files};
use crate::tournament::{Config, Experiment, Results, Value, preflight};
use crate::units::counted;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Extend the run to this many games for each pairing
    #[arg(short, long, value_name = "N")]
    games: Option<Value>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Value>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(args: Args, registry: &Registry) -> Result<ExitCode> {
    StoredRun::check_is_at(&args.folder)?;
    // A finished run needs no lock, so it may be read-only.
    let folder = Folder::open(&args.folder);
    let mut stored = StoredRun::read(&args.folder)?;
    let games = args.games.or(stored.config.games.clone());
    let config = Config { games, threads: args.threads, ..args.output.over(stored.config.clone()) };
    // Whatever `report` has drawn since is drawn again.
    let config = Config {
        no_report: config.no_report && !args.folder.join(files::PAGE).exists(),
        png: config.png || files::has_pngs(&args.folder),
        ..config
    };
    let wanted = config.as_recorded()?;
    check_extension(&stored.experiment, &wanted)?;
    // A `games.csv` that is gone from a finished run has only been put away.
    let has_games = args.folder.join(files::GAMES).exists();
    let has_all = stored.ledger.is_complete(&wanted) && (!has_games || stored.check_games().is_ok());
    if has_all && stored.is_finished() && !stored.is_recounted {
        return show_finished(stored, &config);
    }

    let (folder, _guard) = (folder?, (!has_all && wanted.has_engines()).then(Guard::post));
    // With only files left to write, it does not matter whether the agents can still play.
    let (experiment, warnings) = if has_all { (wanted, Vec::new()) } else { ready(&config, registry)? };
    stored.mend_games()?.into_iter().for_each(console::note);
    folder.begin(&experiment, &config.recorded(&experiment))?;
    Run { experiment, config, folder, warnings }.play(stored.ledger, stored.written)
}

/// The experiment with agents that will play as they did, and the warnings printed about it.
fn ready(config: &Config, registry: &Registry) -> Result<(Experiment, Vec<String>)> {
    let (experiment, remarks) = config.resolve(registry)?;
    if !remarks.revised.is_empty() {
        return Err(Error::input(format!(
            "cannot play on, as the new games would not match the old: {}; resume with kinarow {}, or see the games so far with `kinarow report`",
            remarks.revised.join("; "),
            config.version.as_deref().unwrap_or("as it was"),
        )));
    }
    let warnings = plan::warnings(&experiment, config, config.threads()?);
    interrupt::preparing(|halt| preflight(&experiment, halt))?;
    warnings.iter().for_each(console::warning);
    Ok((experiment, warnings))
}

fn check_extension(recorded: &Experiment, wanted: &Experiment) -> Result<()> {
    if wanted.games < recorded.games {
        let games = counted(recorded.games, "game");
        return Err(Error::input(format!(
            "the run is of {games} for each pairing, and --games can only extend it: give more, or leave it out"
        )));
    }
    if wanted.games > recorded.games && recorded.shard.is_some() {
        return Err(Error::input(
            "a shard cannot be extended, as the others would no longer fit: merge the shards, and extend the whole",
        ));
    }
    Ok(())
}

fn show_finished(stored: StoredRun, config: &Config) -> Result<ExitCode> {
    if !config.quiet {
        let more = if stored.ledger.test.verdict.is_some() {
            "its test has a verdict"
        } else {
            "--games N extends it"
        };
        console::note(format_args!("the run is finished, so nothing has changed; {more}"));
    }
    let results = Results::new(&stored.experiment, stored.ledger);
    Publication::new(&results, config, &stored.path)
        .of_run(&stored.experiment, &stored.path)
        .print(true, &[])?;
    Ok(ExitCode::SUCCESS)
}
