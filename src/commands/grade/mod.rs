//! Gives each agent the same test positions, and counts its mistakes.

mod marking;
mod page;
mod positions;
mod tables;
mod test_position;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::ThreadPool;
use serde::Deserialize;
use serde_json::json;

use super::{Level, Monitor, Progress, polling};
use crate::agents::Registry;
use crate::agents::gomocup::GivenUp;
use crate::arena::experiment::{Board, Config, Lineup, List, Output, Spec, threads_or_cores};
use crate::arena::folder::{Folder, FolderKind, files};
use crate::arena::openings::OpeningSpec;
use crate::arena::runner::{preflight, thread_pool};
use crate::error::{Error, Result};
use crate::game::{Rule, Rules};
use crate::records::{Book, MAX_BOOK_MB, text};
use crate::render::data_tables::{DataTable, with_tables};
use crate::render::files::{Drawing, write_tables};
use crate::units::{Count, Size, Time, counted};
use marking::{Grade, grade_agent, interrupted};
use page::page_name;
use positions::{PositionSet, draw_positions, prove_positions};
use tables::{GRADES_BY_DEPTH, MISTAKES, grade_tables};

pub(crate) use page::draw;
pub(crate) use positions::has_exact_values;
pub(crate) use tables::{Marksheet, read_marksheets};

const DEFAULT_POSITIONS: Count = Count(1000);
const MAX_POSITIONS: u64 = 1_000_000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GradeRequest {
    /// A tournament's, for its boards, built-in agents, clocks and seed.
    pub config: Option<PathBuf>,
    #[serde(flatten)]
    pub lineup: Lineup,
    pub size: Option<List<Size>>,
    pub k: Option<List<Count>>,
    pub rule: Option<List<Rule>>,
    /// A file of positions, in place of those that would be drawn. `from` is a word of Python's own.
    #[serde(rename = "from_")]
    pub from: Option<PathBuf>,
    /// For each board.
    pub positions: Option<Count>,
    pub retries: Option<Count>,
    pub keep_going: bool,
    pub move_time: Option<Time>,
    pub seed: Option<Count>,
    pub threads: Option<Count>,
    pub out: Option<PathBuf>,
    pub force: bool,
    pub png: bool,
    pub quiet: bool,
}

pub(crate) struct Grades {
    pub folder: PathBuf,
    seed: u64,
    pub page: PathBuf,
    pub boards: Vec<Marksheet>,
    tables: [DataTable; 3],
}

impl Grades {
    pub fn to_json(&self) -> serde_json::Value {
        with_tables(json!({ "out": self.folder.to_string_lossy(), "seed": self.seed }), &self.tables)
    }
}

impl GradeRequest {
    /// Its boards, agents, clocks and seed, over those of its config.
    fn spec(&self, registry: &Registry) -> Result<Spec> {
        let &Self { retries, keep_going, move_time, seed, threads, .. } = self;
        let given = self.lineup.tables()?;
        let spec = Spec {
            size: self.size.clone(),
            k: self.k.clone(),
            rule: self.rule.clone(),
            agent: given.clone(),
            openings: Some(OpeningSpec::Empty),
            retries,
            keep_going,
            move_time,
            seed,
            threads,
            ..Spec::default()
        };
        let mut spec =
            Config::combine(self.config.as_deref(), spec, Output::default())?.spec.without_pairings();
        if spec
            .agent
            .iter()
            .any(|agent| (agent.is_engine() || agent.path(registry).is_some()) && !given.contains(agent))
        {
            return Err(Error::input(
                "grade starts no command that a config names, nor any file: give each with ⟨engine⟩ or ⟨agents⟩",
            ));
        }
        if spec.board.is_empty() && !spec.rule.iter().any(|List(rules)| rules.iter().any(|rule| rule.drops()))
        {
            spec.size.get_or_insert(List(vec![Size { rows: 3, cols: 3 }]));
        }
        Ok(spec)
    }
}

pub(crate) fn run(request: &GradeRequest, registry: &Registry, front: &dyn Progress) -> Result<Grades> {
    let monitor = Monitor { front, quiet: request.quiet };
    let spec = request.spec(registry)?;
    let usual = if request.from.is_some() { Count(MAX_POSITIONS) } else { DEFAULT_POSITIONS };
    let positions = request.positions.unwrap_or(usual).up_to(MAX_POSITIONS, "positions")? as usize;
    let (experiment, notices) = spec.resolve(registry)?;
    let agents = notices.named(&experiment);
    let seed = experiment.seed;
    let threads = experiment.threads(spec.threads)?;
    let pool = thread_pool(rayon::ThreadPoolBuilder::new(), threads_or_cores(spec.threads)?)?;
    let page = request.out.as_deref().map_or(Ok(files::PAGE), page_name)?;
    for file in request.out.iter().flat_map(|out| own_files(out, page)) {
        files::check_free(&file, request.force)?;
    }
    let books = request.from.as_deref().map(|path| read_books(path, &experiment.boards)).transpose()?;
    let _guard = experiment.guard_engines();
    monitor.prepare(|halt| preflight(&experiment, halt))?;
    let folder = request
        .out
        .as_ref()
        .map_or_else(|| Folder::fresh(&monitor.front.results(), "grade"), |out| Folder::make(out))?;
    monitor.say(Level::Status, &format!("Grading {}, seed {seed}", counted(agents.len() as u64, "agent")));
    let sets: Vec<_> = match &books {
        Some(books) => {
            let prove =
                |(book, board): (&Book, &Board)| given_set(book, board.rules, positions, &pool, &monitor);
            books.iter().zip(&experiment.boards).map(prove).collect::<Result<_>>()?
        }
        None => monitor.prepare(|halt| {
            let draw = |board: &Board| Arc::new(draw_positions(board.rules, positions, seed, halt));
            pool.install(|| experiment.boards.iter().map(draw).collect())
        }),
    };

    monitor.begin(
        0,
        Some(sets.iter().map(|set| (set.positions.len() * agents.len()) as u64).sum()),
        "answers",
    );
    let halt = front.halt();
    let mut answers = 0;
    let mut progress = |more: usize| {
        answers += more as u64;
        monitor.advance(answers, "");
        if halt.load(Ordering::Relaxed) { Err(interrupted()) } else { Ok(()) }
    };
    progress(0)?;
    let mut boards = Vec::new();
    for set in &sets {
        let grades = agents
            .iter()
            .map(|agent| grade_agent(agent, set, &experiment, threads, &pool, &halt, &mut progress));
        boards.push(grades.collect::<Result<Vec<_>>>()?);
    }
    front.end();

    for Grade { agent, faults, .. } in boards.iter().flatten().filter(|grade| !grade.faults.is_empty()) {
        let positions = counted(faults.len() as u64, "position");
        monitor.warning(&format!(
            "{agent} gave no legal answer in {positions}, which count as lost: {}",
            faults.iter().find(|fault| GivenUp::explains(fault)).unwrap_or(&faults[0])
        ));
    }
    publish(&boards, &folder, page, seed, request.png)
}

fn read_books(path: &Path, boards: &[Board]) -> Result<Vec<Book>> {
    let text = text::read(path, MAX_BOOK_MB)?;
    boards
        .iter()
        .map(|board| Book::parse(&text, board.rules).map_err(|error| error.at(path.display())))
        .collect()
}

/// Proves the user's positions, and says which are left out.
fn given_set(
    book: &Book,
    rules: Rules,
    most: usize,
    pool: &ThreadPool,
    monitor: &Monitor<'_>,
) -> Result<Arc<PositionSet>> {
    let halt = monitor.front.halt();
    let tried = book.len().min(most) as u64;
    let done = AtomicU64::new(0);
    monitor.begin(0, Some(tried), "positions solved");
    let poll = || monitor.advance(done.load(Ordering::Relaxed), "");
    let set = polling(poll, || pool.install(|| prove_positions(book, rules, most, &done, &halt)));
    monitor.front.end();
    let lack = if has_exact_values(set.rules) {
        "value that the solver can prove"
    } else {
        "forced win that the solver finds to keep or to prevent"
    };
    let unproved = tried - set.positions.len() as u64;
    if halt.load(Ordering::Relaxed) {
        return Err(interrupted());
    } else if unproved == tried {
        return Err(Error::input(format!(
            "on {rules}, no position has a {lack}: give later ones, or use `kinarow review`"
        )));
    }
    for (count, why) in
        [(unproved, format!("with no {lack}")), (book.repeated, "that an earlier line has".to_owned())]
    {
        if count > 0 {
            monitor.warning(&format!("on {rules}, left out {} {why}", counted(count, "position")));
        }
    }
    Ok(Arc::new(set))
}

fn publish(boards: &[Vec<Grade>], folder: &Folder, page: &str, seed: u64, png: bool) -> Result<Grades> {
    let path = folder.path();
    own_files(path, page).iter().try_for_each(|file| files::remove(file))?;
    // Grades may lie beside other results.
    if page == files::PAGE {
        folder.mark(FolderKind::Grades)?;
    }
    let tables = grade_tables(boards.iter().flatten());
    write_tables(&tables, folder)?;
    let boards = read_marksheets(path)?;
    let page = draw(&boards, folder, page, Drawing::usual(png))?;
    Ok(Grades { folder: path.to_owned(), seed, page, boards, tables })
}

/// The tables, page and charts of any grades that a folder holds.
fn own_files(folder: &Path, page: &str) -> Vec<PathBuf> {
    let named = [files::GRADES, GRADES_BY_DEPTH, MISTAKES, page].map(|name| folder.join(name));
    named
        .into_iter()
        .filter(|file| file.exists())
        .chain(files::board_charts(folder, files::GRADES_CHART))
        .collect()
}
