//! `kinarow grade`

use std::path::PathBuf;

use super::flags::{PrintFlags, agent_tables, list, sizes};
use super::{console, interrupt};
use crate::agent::Registry;
use crate::error::Result;
use crate::experiment::{Output, Spec, read_flag};
use crate::report;
use crate::run::Grading;
use crate::runner::preflight;
use crate::units::{Count, counted};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow grade --size 4 --k 4 --agents random,pattern,minimax:depth=1..4")]
pub(super) struct Args {
    /// Board sizes, as for tournament [default: 3, or 6x7 with gravity]
    #[arg(short = 'n', long, value_name = "LIST")]
    size: Vec<String>,
    /// Stones in a winning line [default: 5, or 4 with gravity, or the longer side if less]
    #[arg(short, long, value_name = "LIST")]
    k: Vec<String>,
    /// freestyle, standard, renju, caro, or gravity for Connect Four [default: freestyle]
    #[arg(long, value_name = "LIST")]
    rule: Vec<String>,
    /// Agent specs [default: random,pattern,minimax]
    #[arg(short, long, value_name = "LIST")]
    agents: Vec<String>,
    /// An external engine; may be repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    engine: Vec<String>,
    /// Take the boards, built-in agents, clocks and seed from a tournament's config
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Positions for each board
    #[arg(long, value_name = "N", default_value = "1000")]
    positions: Count,
    /// The limit for each answer [default: none]
    #[arg(long, value_name = "TIME")]
    move_time: Option<String>,
    /// The same seed gives the same positions [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// Positions to work on at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<String>,
    /// The folder to write [default: a new results/grade-DATE-TIME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace grades that the folder already holds
    #[arg(long)]
    force: bool,
    /// Draw the charts as PNG too
    #[arg(long)]
    png: bool,
    #[command(flatten)]
    print: PrintFlags,
}

impl Args {
    fn grading(&self, registry: &Registry) -> Result<Grading> {
        let spec = Spec {
            size: sizes(&self.size)?,
            k: list("--k", &self.k)?,
            rule: list("--rule", &self.rule)?,
            agent: agent_tables(&self.agents, &self.engine)?.concat(),
            move_time: read_flag("--move-time", &self.move_time)?,
            seed: read_flag("--seed", &self.seed)?,
            threads: read_flag("--threads", &self.threads)?,
            ..Spec::default()
        };
        let output = Output { out: self.out.clone(), force: self.force, png: self.png, ..Output::default() };
        Grading::new(self.config.as_deref(), spec, output, self.positions, registry)
    }
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<()> {
    let grading = args.grading(registry)?;
    let (experiment, agents, PrintFlags { quiet, json }) = (&grading.experiment, grading.agents, args.print);
    let _guard = experiment.guard_engines();
    interrupt::preparing(|halt| preflight(experiment, halt))?;
    let folder = grading.open_folder()?;
    if !quiet {
        console::status(format_args!(
            "Grading {}, seed {}",
            counted(agents as u64, "agent"),
            experiment.seed
        ));
    }
    let sets = interrupt::preparing(|halt| grading.draw(halt));
    let bar =
        console::bar(sets.iter().map(|set| (set.positions.len() * agents) as u64).sum(), "answers", quiet);
    let grades = grading.grade(&sets, &mut |answers| {
        bar.inc(answers as u64);
        interrupt::is_requested()
    })?;
    drop(bar);

    let tables = grading.publish(&grades, &folder)?;
    if json {
        let mut object =
            serde_json::json!({ "out": folder.path().to_string_lossy(), "seed": experiment.seed });
        tables.iter().for_each(|table| object[table.stem()] = table.to_json());
        console::print(&format!("{object}\n"))?;
    } else if !quiet {
        let boards: String = grades.chunks(agents).map(report::render_grades).collect();
        console::print(&format!(
            "{boards}In {}: grades.csv, grades_by_depth.csv, the worst mistakes in mistakes.csv, and plots\n",
            folder.path().display()
        ))?;
    }
    for grade in grades.iter().filter(|grade| !grade.faults.is_empty()) {
        let positions = counted(grade.faults.len() as u64, "position");
        console::warning(format_args!(
            "{} gave no legal answer in {positions}, which count as lost: {}",
            grade.agent, grade.faults[0]
        ));
    }
    Ok(())
}
