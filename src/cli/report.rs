//! `kinarow report`

use std::path::{Path, PathBuf};

use super::console::{self, shell_path};
use super::output_flags::OutputFlags;
use super::publish::Publication;
use crate::error::{Error, Result};
use crate::store::files::is_same;
use crate::store::{Folder, Pool, StoredRun, files};
use crate::tournament::{Config, Results, Value, find_name};

const EXAMPLES: &str = "\
Examples:
  kinarow report results/run-1 --png
  kinarow report results/run-1 results/run-2 --exclude random --out results/both
  kinarow report my-games.csv --anchor baseline";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Run folders, games tables (black,white,result) or win-rate tables
    /// (agent,opponent,wins,draws,losses); several are pooled
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write [default: a lone run's own folder, unless --exclude or --anchor changes its
    /// ratings; otherwise a new results/report-DATE-TIME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Rate again without this agent's games; may be repeated
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    exclude: Vec<String>,
    /// Put this agent at 0 Elo [default: the mean is 0]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    anchor: Option<String>,
    /// Draw the charts as PNG too
    #[arg(long)]
    png: bool,
    /// Replace tables and charts in --out that are not an earlier report's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let Pool { mut results, notes, only_run, unfinished, .. } = Pool::read(&args.paths)?;
    notes.iter().for_each(console::warning);
    if results.contests.is_empty() && !unfinished {
        return Err(Error::input(
            "the shard's share is no games: merge it with the others, and report the whole",
        ));
    } else if results.contests.is_empty() {
        return Err(Error::input(format!(
            "the run has finished no games, or has lost its {}: play them with `kinarow resume {}`",
            files::CHECKPOINT,
            shell_path(&args.paths[0])
        )));
    }
    exclude(&mut results, &args.exclude)?;
    args.anchor
        .iter()
        .try_for_each(|anchor| find_name("--anchor", anchor, results.names().into_iter()).map(drop))?;

    let own = args.paths[0].as_path();
    let in_place = only_run.as_ref().is_some_and(|run| !run.has_lost_games)
        && args.exclude.is_empty()
        && args.out.as_ref().map_or(args.anchor.is_none(), |out| is_same(out, own));
    let folder = match &args.out {
        _ if in_place => Folder::open(own)?,
        Some(out) => report_folder(out, args)?,
        None => Folder::fresh("report")?,
    };
    if unfinished && !in_place {
        folder.mark_partial()?;
    }
    let recorded_anchor = only_run.as_ref().and_then(|run| run.config.anchor.clone());
    let anchor = args.anchor.as_ref().map(Value::from).or(recorded_anchor);
    let png = args.png || files::has_pngs(folder.path());
    let config = args.output.over(Config { anchor, png, ..Config::default() });
    let mut publication = Publication::new(&results, &config, folder.path());
    let whole_run = only_run.as_ref().filter(|_| args.exclude.is_empty());
    if let Some(run) = whole_run {
        publication = publication.of_run(&run.experiment, own);
    }
    if whole_run.is_none() || args.anchor.is_some() {
        publication = publication.repeated_by(command_line(args));
    }
    publication.write(true, &notes)?;
    publication.print(!unfinished, &notes)
}

fn exclude(results: &mut Results, names: &[String]) -> Result<()> {
    names.iter().try_for_each(|name| find_name("--exclude", name, results.names().into_iter()).map(drop))?;
    results.contests.retain(|contest| !contest.agents.iter().any(|agent| names.contains(agent)));
    match results.contests.is_empty() {
        true => Err(Error::input("--exclude leaves no games to report: exclude fewer agents")),
        false => Ok(()),
    }
}

/// A folder for a report, which may replace an earlier report but never a run or an input.
fn report_folder(out: &Path, args: &Args) -> Result<Folder> {
    let is_input = |path: &PathBuf| {
        is_same(path, out) || files::REPORT.iter().any(|name| is_same(path, &out.join(name)))
    };
    if StoredRun::is_at(out) || args.paths.iter().any(is_input) {
        return Err(Error::input(format!(
            "writing to {} would replace a run's or an input's tables: choose another --out",
            out.display()
        )));
    }
    Folder::for_report(out, args.force)
}

fn command_line(args: &Args) -> String {
    let flag = |flag: &str, name: &String| format!("{flag}={}", shell_words::quote(name));
    let flags = args
        .exclude
        .iter()
        .map(|name| flag("--exclude", name))
        .chain(args.anchor.iter().map(|name| flag("--anchor", name)));
    format!(
        "kinarow report {}",
        args.paths.iter().map(|path| shell_path(path)).chain(flags).collect::<Vec<_>>().join(" ")
    )
}
