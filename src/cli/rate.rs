//! `kinarow rate`

use std::path::Path;

use serde_json::json;

use super::flags::{BoardFlags, ClockFlags, OutputFlags, PrintFlags, agent_tables};
use super::{console, interrupt};
use crate::agent::Registry;
use crate::error::Result;
use crate::experiment::{List, Spec};
use crate::rate::{Rated, Ratings};
use crate::report;
use crate::run::{Rater, Watcher};
use crate::runner::preflight;
use crate::store::files;
use crate::units::{Count, counted};

const EXAMPLES: &str = "\
Examples:
  kinarow rate --size 9 --agents pattern,mcts
  kinarow rate --size 9 --engine 'net=python agent.py 400.npz' --step 400 --out results/training";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("out", |arg| arg.help("The folder that gathers one board's ratings [default: a new results/rate-DATE-TIME]")),
    mut_arg("force", |arg| arg.help("Rate again a name and step that the folder already has")),
)]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Agent specs [default: random,pattern,minimax; or none beside --engine]
    #[arg(short, long, value_name = "LIST")]
    agents: Vec<String>,
    /// A Python agent or a Gomocup engine, such as 'mine=python agent.py'; may be repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    engine: Vec<String>,
    /// How far training has come, for the curve of Elo against step
    #[arg(long, value_name = "N")]
    step: Option<Count>,
    /// Stop once the sampling error, at 95%, reaches only this far on each side
    #[arg(long, value_name = "ELO", default_value_t = 50.0, allow_negative_numbers = true)]
    within: f64,
    /// The most games for each agent [default: 2000, or more for a --within under 50]
    #[arg(short, long, value_name = "N")]
    games: Option<Count>,
    /// Tell an agent why its move is illegal and ask it again, up to N times a move [default: 0]
    #[arg(long, value_name = "N")]
    retries: Option<Count>,
    /// The same seed gives the same games; the scale has seeds of its own [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<Count>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Args {
    fn rater(&self, registry: &Registry) -> Result<Rater> {
        let board = self.board.partial_rules();
        let spec = Spec {
            size: board.size.map(|size| List(vec![size])),
            k: board.k.map(|k| List(vec![Count(k as u64)])),
            rule: board.rule.map(|rule| List(vec![rule])),
            agent: agent_tables(&self.agents, &self.engine)?.concat(),
            games: self.games,
            retries: self.retries,
            seed: self.seed,
            threads: self.threads,
            ..self.clocks.spec()?
        };
        Rater::new(spec, self.within, self.step.map(|Count(step)| step), self.output.output(), registry)
    }
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<()> {
    let (rater, output) = (args.rater(registry)?, args.output.output());
    let experiment = &rater.experiment;
    let _guard = experiment.guard_engines();
    interrupt::preparing(|halt| preflight(experiment, halt))?;
    let (agents, board) = (counted(rater.agents as u64, "agent"), experiment.boards[0].rules);
    let plan = format!("{agents} on {board} to ±{} Elo, seed {}", args.within, experiment.seed);
    if output.dry_run {
        let object =
            json!({ "out": output.out.map(|out| out.display().to_string()), "seed": experiment.seed });
        return console::print(&if output.json {
            format!("{object}\n")
        } else {
            format!("Would rate {plan}\n")
        });
    } else if !output.quiet {
        console::status(format_args!("Rating {plan}"));
    }
    let bar = console::styled(0, "{spinner} {elapsed} so far, {wide_msg}", output.quiet);
    let mut progress = |text: &str| {
        interrupt::is_requested();
        bar.set_message(text.to_owned());
    };
    let (rows, ratings, folder) =
        rater.run(&mut Watcher { progress: &mut progress, halt: &interrupt::catch() })?;
    bar.finish_and_clear();
    show(
        &rows,
        &ratings,
        &folder,
        Some(experiment.seed),
        PrintFlags { json: output.json, quiet: output.quiet },
    )
}

/// Prints some `rows` of the `ratings` that a folder holds.
pub(super) fn show(
    rows: &[Rated],
    ratings: &Ratings,
    folder: &Path,
    seed: Option<u64>,
    print: PrintFlags,
) -> Result<()> {
    let warnings = Vec::from_iter(rows.iter().flat_map(|row| {
        let fault = row.total().first_faults[0]
            .take()
            .map(|fault| format!("{} first forfeited {fault}", row.title()));
        row.warnings.iter().cloned().chain(fault)
    }));
    if print.json {
        let mut object = json!({ "out": folder.to_string_lossy(), "seed": seed, "warnings": warnings });
        report::rating_tables(ratings).iter().for_each(|table| object[table.stem()] = table.to_json());
        console::print(&format!("{object}\n"))?;
    } else if !print.quiet {
        let held = counted(ratings.rows.len() as u64, "rating");
        let place = Some(folder.join(files::PAGE))
            .filter(|page| page.exists())
            .unwrap_or(folder.join(files::RATINGS));
        console::print(&format!(
            "{}\n{held} in {}\n",
            report::render_ratings(ratings, rows),
            place.display()
        ))?;
    }
    warnings.iter().for_each(console::warning);
    Ok(())
}
