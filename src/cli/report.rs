//! `kinarow report`

use std::path::PathBuf;

use super::console::{self, Console};
use super::flags::{BoardFlags, PrintFlags};
use crate::arena::experiment::Names;
use crate::arena::folder::files;
use crate::commands::report::{self, Publication, Report, ReportRequest};
use crate::error::Result;
use crate::render::files::Drawing;
use crate::render::screen::render;

const EXAMPLES: &str = "\
`plot` is another name for this command.

Examples:
  kinarow report results/run-1 --png
  kinarow report results/run-1 results/run-2 --exclude random --out results/both
  kinarow report my-games.csv --anchor old=1800 --anchor new=1950
  kinarow plot results/training --log-step --no-title";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Run folders, games tables (black,white,result), win-rate tables (agent,opponent,wins,draws,losses),
    /// PGN, or any files or folders that `judge` reads; several are pooled. Or one folder of `rate`, `grade` or `review`
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write [default: a lone run's own folder, unless --exclude or --anchor changes its
    /// ratings; otherwise a new results/report-DATE-TIME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Rate again without this agent's games; may be repeated
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    exclude: Vec<String>,
    /// Hold this agent at 0 Elo, or with NAME=ELO at that rating; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    anchor: Vec<String>,
    /// Draw the charts as PNG too
    #[arg(long)]
    png: bool,
    /// Draw every chart for every board, and not only the main ones
    #[arg(long)]
    all_charts: bool,
    /// Leave the titles off the charts, for a paper's own captions
    #[arg(long)]
    no_title: bool,
    /// Give a learning curve a logarithmic axis of steps
    #[arg(long)]
    log_step: bool,
    /// Replace tables and charts in --out that are not an earlier report's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    print: PrintFlags,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Args { paths, out, exclude, anchor, png, all_charts, no_title, log_step, force, board, print } = args;
    let drawing = Drawing { png, all_charts, no_title, log_step };
    let anchor = Names(anchor);
    let request = ReportRequest {
        paths,
        out,
        exclude,
        anchor,
        drawing,
        force,
        board: board.into(),
        quiet: print.quiet,
    };
    match report::run(&request, &Console::new())? {
        Report::Results(publication) => show(&publication, print),
        Report::Ratings(results) => super::rate::show(&results, print),
        Report::Page(page) => {
            let folder = page.parent().expect("it is in a folder");
            let mut text = format!("Charts in {}\n", folder.join(files::PLOTS).display());
            text.extend(page.exists().then(|| format!("The page: {}\n", page.display())));
            print.show(|| serde_json::json!({ "out": folder.to_string_lossy() }), || text)
        }
    }
}

pub(super) fn show(publication: &Publication, print: PrintFlags) -> Result<()> {
    let text =
        || format!("\n{}\n{}", render(&publication.standings, console::width()), list_files(publication));
    print.show(|| publication.to_json(), text)
}

fn list_files(Publication { folder, tables, .. }: &Publication) -> String {
    let is_there = |name: &&str| folder.join(name).exists();
    let tables =
        tables.iter().map(|table| table.file).chain([files::GAMES, files::ANNOTATIONS]).filter(is_there);
    let mut text = format!("Tables in {}: {}\n", folder.display(), tables.collect::<Vec<_>>().join(", "));
    if is_there(&files::PAGE) {
        text += &format!("Report with charts: {}\n", folder.join(files::PAGE).display());
    }
    if !files::logs(folder).is_empty() {
        text += &format!("Engine transcripts: {}\n", folder.join(files::LOGS).display());
    }
    text
}
