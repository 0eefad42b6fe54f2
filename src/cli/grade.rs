//! `kinarow grade`

use std::path::PathBuf;

use super::console::Console;
use super::flags::{PrintFlags, list, sizes};
use crate::agents::Registry;
use crate::arena::experiment::Lineup;
use crate::commands::grade::{self, Grade, GradeRequest};
use crate::error::Result;
use crate::render::screen::aligned;
use crate::render::text_tables::{TextTable, percent};
use crate::units::{Count, Time, counted, grouped};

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
    /// Agent specs, .py files and folders of them [default: random,pattern,minimax]
    #[arg(short, long, value_name = "LIST")]
    agents: Vec<String>,
    /// An external engine; may be repeated
    #[arg(long, value_name = "NAME=COMMAND")]
    engine: Vec<String>,
    /// Take the boards, built-in agents, clocks and seed from a tournament's config
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Grade on this file's positions, one a line, such as Pons' test sets
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Positions for each board [default: 1000, or all of --from]
    #[arg(long, value_name = "N")]
    positions: Option<Count>,
    /// Tell an agent why its move is illegal and ask it again, up to N times a position [default: 0]
    #[arg(long, value_name = "N")]
    retries: Option<Count>,
    /// List an engine or a file that cannot start or keeps failing, and go on with the rest; a folder of agents implies it
    #[arg(long)]
    keep_going: bool,
    /// The limit for each answer [default: none]
    #[arg(long, value_name = "TIME")]
    move_time: Option<Time>,
    /// The same seed gives the same positions [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<Count>,
    /// Positions to work on at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Count>,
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

pub(super) fn run(args: Args, registry: &Registry) -> Result<()> {
    let Args { config, from, positions, move_time, seed, threads, out, force, png, print, .. } = args;
    let request = GradeRequest {
        lineup: Lineup { agents: args.agents, engine: args.engine, engines_first: false },
        size: sizes(&args.size)?,
        k: list("k", &args.k)?,
        rule: list("rule", &args.rule)?,
        quiet: print.quiet,
        retries: args.retries,
        keep_going: args.keep_going,
        config,
        from,
        positions,
        move_time,
        seed,
        threads,
        out,
        force,
        png,
    };
    let grades = grade::run(&request, registry, &Console::new())?;
    let boards = String::from_iter(grades.boards.iter().map(|grades| to_text(grades)));
    let files = "grades.csv, grades_by_depth.csv, the worst mistakes in mistakes.csv, and plots";
    print.show(|| grades.to_json(), || format!("{boards}In {}: {files}\n", grades.folder.display()))
}

/// One board's grades, for the screen, with the lowest rate of blunders first.
fn to_text(grades: &[Grade]) -> String {
    let set = &grades[0].set;
    let (kind, key) = if set.is_exact() {
        (if set.is_given { "of the file" } else { "that allow a blunder" }, "gives away a win or a draw")
    } else {
        (
            "with a forced win to keep or to prevent",
            "is proved to give a forced win away, or to allow one. The rate leaves out unsettled moves",
        )
    };
    let has_unsettled = !set.is_exact() || grades.iter().any(|grade| grade.blunders().unsettled > 0);
    let has_faults = grades.iter().any(|grade| !grade.faults.is_empty());
    let row = |(grade, rank): (&Grade, u64)| {
        let faults = has_faults.then_some(grade.faults.len() as u64);
        let unsettled = has_unsettled.then(|| grade.blunders().unsettled);
        let counts = faults.into_iter().chain([grade.missed_wins(), grade.missed_blocks()]).chain(unsettled);
        let counts = counts.chain([grade.blunders().blunders]).map(grouped);
        let rate = grade.blunders().rate().map(|rate| {
            [
                percent(rate.score),
                format!("{} to {}", percent(rate.interval.low), percent(rate.interval.high)),
            ]
        });
        [rank.to_string(), grade.agent.clone()]
            .into_iter()
            .chain(counts)
            .chain(rate.unwrap_or_default())
            .collect()
    };
    let header = [
        "#",
        "agent",
        "no answer",
        "missed wins",
        "missed blocks",
        "unsettled",
        "blunders",
        "rate",
        "95% interval",
    ];
    let header = header
        .into_iter()
        .filter(|&name| (name != "unsettled" || has_unsettled) && (name != "no answer" || has_faults))
        .map(str::to_owned);
    let mut ranked = Vec::from_iter(grades);
    let rate = |grade: &Grade| grade.blunders().rate().map_or(f64::INFINITY, |rate| rate.score);
    ranked.sort_by(|one, other| rate(one).total_cmp(&rate(other)));
    let table = TextTable {
        header: header.collect(),
        rows: ranked.into_iter().zip(1..).map(row).collect(),
        labels: 2,
    };
    format!(
        "{}: {} {kind}\n\n{}\n  A blunder {key}. A missed win or block in one may be a blunder too.\n\n",
        set.rules,
        counted(grades[0].positions(), "position"),
        aligned(&table)
    )
}
