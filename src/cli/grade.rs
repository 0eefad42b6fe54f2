//! `kinarow grade`

use std::path::PathBuf;

use super::output_flags::OutputFlags;
use super::{console, interrupt, progress};
use crate::agent::Registry;
use crate::error::{Error, Result};
use crate::gomocup::Guard;
use crate::grade::{Grade, Paper, examine, set_paper};
use crate::report;
use crate::store::{Folder, files, write_file};
use crate::tournament::{Config, Value, preflight, thread_pool};
use crate::units::{Count, counted};

const MAX_POSITIONS: u64 = 1_000_000;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kinarow grade --size 4 --k 4 --agents random,pattern,minimax:depth=1..4")]
pub(super) struct Args {
    /// Board sizes, as for tournament [default: 3]
    #[arg(short = 'n', long, value_name = "LIST")]
    size: Vec<Value>,
    /// Stones in a winning line [default: 5, or the longer side if less]
    #[arg(short, long, value_name = "LIST")]
    k: Vec<Value>,
    /// freestyle, standard, renju or caro [default: freestyle]
    #[arg(long, value_name = "LIST")]
    rule: Vec<Value>,
    /// Agent specs [default: random,pattern,minimax]
    #[arg(short, long, value_name = "LIST")]
    agents: Vec<Value>,
    /// An external engine; may be repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    engine: Vec<Value>,
    /// Take the boards, built-in agents, clocks and seed from a tournament's config
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Positions for each board
    #[arg(long, value_name = "N", default_value = "1000")]
    positions: Count,
    /// The limit for each answer [default: none]
    #[arg(long, value_name = "TIME")]
    move_time: Option<Value>,
    /// The same seed gives the same positions [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<Value>,
    /// Positions to work on at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Value>,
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
    output: OutputFlags,
}

impl Args {
    fn to_config(&self) -> Result<Config> {
        let [size, k, rule, agents, engine] =
            [&self.size, &self.k, &self.rule, &self.agents, &self.engine].map(Clone::clone);
        let [move_time, seed, threads] = [&self.move_time, &self.seed, &self.threads].map(Clone::clone);
        let flags = Config {
            size,
            k,
            rule,
            agents,
            engine,
            move_time,
            seed,
            threads,
            openings: Some(Value::from(&"empty")),
            ..Config::default()
        };
        let file = self.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        let mut config = file.overridden_by(flags).without_pairings();
        if config.agent.iter().any(|agent| agent.command.is_some()) {
            return Err(Error::input(
                "grade starts no command that a config names: give each engine with --engine",
            ));
        }
        if config.size.is_empty() && config.board.is_empty() {
            config.size.push(Value::from(&3));
        }
        Ok(config)
    }
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<()> {
    let (config, count) = (args.to_config()?, args.positions.up_to(MAX_POSITIONS, "--positions")?);
    let (experiment, remarks) = config.resolve(registry)?;
    args.out.iter().try_for_each(|out| files::check_no_grades(out, args.force))?;
    let (halt, _guard) = (interrupt::catch(), experiment.has_engines().then(Guard::post));
    interrupt::preparing(|halt| preflight(&experiment, halt))?;
    let folder = args.out.as_ref().map_or_else(|| Folder::fresh("grade"), |out| Folder::make(out))?;
    let entrants = &experiment.entrants[..experiment.entrants.len() - usize::from(remarks.added_a_copy)];
    if !args.output.quiet {
        console::status(format_args!(
            "Grading {}, seed {}",
            counted(entrants.len() as u64, "agent"),
            experiment.seed
        ));
    }

    let pool = thread_pool(rayon::ThreadPoolBuilder::new(), config.threads()?)?;
    let set = |rules| {
        interrupt::preparing(|halt| pool.install(|| set_paper(rules, count as usize, experiment.seed, halt)))
    };
    let papers: Vec<Paper> = experiment.boards.iter().map(|board| set(board.rules)).collect();
    let bar = progress::bar(
        papers.iter().map(|paper| (paper.questions.len() * entrants.len()) as u64).sum(),
        "answers",
        args.output.quiet,
    );
    let sittings = papers.iter().flat_map(|paper| entrants.iter().map(move |entrant| (paper, entrant)));
    let grades: Vec<Grade<'_>> = sittings
        .map(|(paper, entrant)| {
            pool.install(|| examine(entrant, paper, experiment.seed, halt, &|| bar.inc(1)))
        })
        .collect::<Result<_>>()?;
    drop(bar);
    if interrupt::is_requested() {
        return Err(Error::failure("interrupted, so no grades were written"));
    }
    publish(args, &grades, entrants.len(), &folder, experiment.seed)
}

fn publish(args: &Args, grades: &[Grade<'_>], agents: usize, folder: &Folder, seed: u64) -> Result<()> {
    let tables = report::grade_tables(grades);
    tables.iter().try_for_each(|table| write_file(&folder.path().join(table.file), &table.to_csv()))?;
    files::grade_charts(folder.path()).iter().try_for_each(|chart| files::remove(chart))?;
    report::save_charts(
        &grades.chunks(agents).map(report::grades_chart).collect::<Vec<_>>(),
        folder.path(),
        args.png,
    )?;
    if args.output.json {
        let mut object = serde_json::json!({ "out": folder.path().to_string_lossy(), "seed": seed });
        tables.iter().for_each(|table| object[table.stem()] = table.to_json());
        console::print(&format!("{object}\n"))?;
    } else if !args.output.quiet {
        let boards: String = grades.chunks(agents).map(report::render_grades).collect();
        console::print(&format!(
            "{boards}In {}: grades.csv, the worst mistakes in mistakes.csv, and plots\n",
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
