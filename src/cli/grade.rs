//! `kinarow grade`

use std::path::PathBuf;

use super::console::Console;
use super::flags::{PrintFlags, list, sizes};
use crate::agents::Registry;
use crate::arena::experiment::Lineup;
use crate::commands::grade::{self, GradeRequest, Marksheet, has_exact_values};
use crate::error::Result;
use crate::render::screen::aligned;
use crate::units::{Count, Time, counted};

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
    /// Grade on this file's positions, one a line, such as Pons' test sets. Those with no provable answer are left out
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
    let text = || {
        format!(
            "{}Tables in {}: grades.csv, grades_by_depth.csv, mistakes.csv\nThe worst mistakes, on the board: {}\n",
            String::from_iter(grades.boards.iter().map(|board| to_text(board, request.from.is_some()))),
            grades.folder.display(),
            grades.page.display()
        )
    };
    print.show(|| grades.to_json(), text)
}

fn to_text(marksheet: &Marksheet, is_from_a_file: bool) -> String {
    let kind = match (has_exact_values(marksheet.rules), is_from_a_file) {
        (true, true) => "of the file",
        (true, false) => "that allow a blunder",
        (false, _) => "with a forced win to keep or to prevent",
    };
    let positions = counted(marksheet.positions(), "position");
    format!(
        "{}: {positions} {kind}\n\n{}\n  {}\n\n",
        marksheet.rules,
        aligned(&marksheet.table()),
        marksheet.key()
    )
}
