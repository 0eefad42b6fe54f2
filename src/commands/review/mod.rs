//! Finds the mistakes in played games, and the move that lost each.

mod judge;
mod marks;
mod page;
pub(crate) mod tables;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rayon::ThreadPool;
use serde::Deserialize;
use serde_json::json;

use super::{Level, Monitor, Progress, polling};
use crate::arena::experiment::{Manifest, Names, one_board, threads_or_cores};
use crate::arena::folder::{Annotator, Folder, FolderKind, StoredRun, files};
use crate::arena::referee::Entrant;
use crate::arena::runner::thread_pool;
use crate::error::{Error, Result, Spelling, spelled};
use crate::game::{Outcome, Rules};
use crate::parallel;
use crate::records::{GameRecord, PartialRules, read_first_records};
use crate::render::data_tables::{DataTable, with_tables};
use crate::render::files::{Drawing, write_tables};
use crate::units::{Count, counted, grouped};
use marks::{Review, goes_by};
use page::{PAGE_DATA, PageData};

pub(crate) use judge::{DEFAULT_NODES, Judge, Suggestion};
pub(crate) use marks::{Cause, GameReview};
pub(crate) use page::{StoredReview, viewer_of_reviews};

/// More games than this may take minutes.
const MANY_GAMES: u64 = 1000;
const MAX_GAMES: u64 = 100_000;
/// A judge is slow to make, but the threads must also end together.
const MOST_FOR_ONE_JUDGE: usize = 4;
pub(crate) const MAX_NODES: u64 = 1_000_000_000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReviewRequest {
    pub paths: Vec<PathBuf>,
    /// The one agent whose games and moves are wanted.
    pub agent: Option<String>,
    /// Only the first so many.
    pub games: Option<Count>,
    /// `expert`'s for each position.
    pub nodes: Option<Count>,
    pub threads: Option<Count>,
    pub out: Option<PathBuf>,
    pub force: bool,
    /// For the files that do not state theirs.
    #[serde(flatten, deserialize_with = "one_board")]
    pub board: PartialRules,
    pub quiet: bool,
}

pub(crate) struct ReviewResults {
    pub folder: PathBuf,
    pub review: Review,
    tables: [DataTable; 2],
    /// About the files read.
    warnings: Vec<String>,
}

impl ReviewResults {
    pub fn to_json(&self) -> serde_json::Value {
        let warnings = Vec::from_iter(self.warnings.iter().map(|warning| spelled(warning, Spelling::Flags)));
        let out = self.folder.to_string_lossy();
        with_tables(
            json!({ "out": out, "complete": self.review.is_complete(), "warnings": warnings }),
            &self.tables,
        )
    }
}

/// If it is halted, the review is of the games that were finished.
pub(crate) fn run(request: &ReviewRequest, front: &dyn Progress) -> Result<ReviewResults> {
    let monitor = Monitor { front, quiet: request.quiet };
    let nodes = request.nodes.unwrap_or(Count(DEFAULT_NODES)).up_to(MAX_NODES, "nodes")?;
    let pool = thread_pool(rayon::ThreadPoolBuilder::new(), threads_or_cores(request.threads)?)?;
    let (games, warnings) = read_games(request)?;
    warnings.iter().for_each(|warning| monitor.warning(warning));
    let wanted = games.len() as u64;
    let advice = if wanted > MANY_GAMES { "; for fewer, give ⟨games⟩ or press Ctrl-C" } else { "" };
    monitor.say(Level::Status, &format!("Reviewing {}{advice}", counted(wanted, "game")));
    let own = [tables::REVIEW, tables::TURNING_POINTS, PAGE_DATA, files::PAGE];
    let folder =
        Folder::claim(request.out.as_deref(), &front.results(), FolderKind::Review, &own, request.force)?;
    folder.mark_partial()?;

    monitor.begin(0, Some(wanted), "games");
    let games = review_games(games, nodes, &pool, &front.halt(), &|done| monitor.advance(done, ""));
    front.end();

    let review = Review { games, agent: request.agent.clone(), nodes, wanted: wanted as usize };
    let tables = tables::review_tables(&review);
    write_tables(&tables, &folder)?;
    let sources = request.paths.iter().map(|path| name_of_source(path)).collect();
    let page = PageData::new(&review, sources, files::without_folders(&warnings, &request.paths));
    folder.write(PAGE_DATA, json!(page).to_string().as_bytes())?;
    files::board_charts(folder.path(), files::MARKS_CHART)
        .iter()
        .try_for_each(|chart| files::remove(chart))?;
    StoredReview::read(folder.path())?.draw(&folder, Drawing::default())?;
    if review.is_complete() {
        folder.finish()?;
    }
    Ok(ReviewResults { folder: folder.path().to_owned(), review, tables, warnings })
}

/// Has the judge go through each game, unless it is halted first. `progress` hears how many are done.
pub(crate) fn review_games(
    games: Vec<GameToReview>,
    nodes: u64,
    pool: &ThreadPool,
    halt: &Arc<AtomicBool>,
    progress: &dyn Fn(u64),
) -> Vec<GameReview> {
    let games = Vec::from_iter(games.into_iter().map(|game| Mutex::new(Some(game))));
    let done = AtomicU64::new(0);
    let new_judge = || (!halt.load(Ordering::Relaxed)).then(|| Judge::new(nodes, Arc::clone(halt)));
    let review = |judge: &mut Option<Judge>, index: usize| {
        let GameToReview { file, rules, record, outcome, is_perfect } = games[index].lock().ok()?.take()?;
        let review = judge.as_mut()?.review(rules, record, outcome, is_perfect)?;
        done.fetch_add(1, Ordering::Relaxed);
        Some(GameReview { file, ..review })
    };
    let stretch = (games.len() / (4 * pool.current_num_threads())).clamp(1, MOST_FOR_ONE_JUDGE);
    let work = || pool.install(|| parallel::map_with(games.len(), stretch, new_judge, review));
    polling(|| progress(done.load(Ordering::Relaxed)), work).into_iter().flatten().collect()
}

/// A run's or a file's own name, which does not say where it is, and a run's seed.
fn name_of_source(path: &Path) -> String {
    let path = StoredRun::folder_of(path).or(path.canonicalize().ok()).unwrap_or_default();
    let name = path.file_name().map_or("standard input".into(), |name| name.to_string_lossy());
    match Manifest::read(&path.join(files::RUN)) {
        Ok(manifest) => format!("{name} (seed {})", manifest.experiment.seed),
        Err(_) => name.into_owned(),
    }
}

pub(crate) struct GameToReview {
    pub file: String,
    pub rules: Rules,
    pub record: GameRecord,
    pub outcome: Option<Outcome>,
    /// Whether black and white are the built-in `perfect`.
    pub is_perfect: [bool; 2],
}

/// The agents' specs by their names, if a file is a run's.
fn specs_in(file: &Path) -> Option<HashMap<String, String>> {
    let manifest = Manifest::read(&StoredRun::folder_of(file)?.join(files::RUN)).ok()?;
    let spec = |entrant: &Entrant| entrant.spec().map_or("", |(spec, _)| spec).to_owned();
    Some(manifest.experiment.entrants.iter().map(|entrant| (entrant.name.clone(), spec(entrant))).collect())
}

/// Outside a run there is only the name to go by, which is the spec unless another was given.
fn is_perfect(name: &str, specs: Option<&HashMap<String, String>>) -> bool {
    let spec = specs.and_then(|specs| specs.get(name)).map_or(name, String::as_str);
    spec.split([':', '#', '@', ' ']).next() == Some("perfect")
}

/// The games that are asked for, and the warnings about their files.
fn read_games(request: &ReviewRequest) -> Result<(Vec<GameToReview>, Vec<String>)> {
    let &ReviewRequest { ref paths, board, games: most, .. } = request;
    let agent = request.agent.as_deref();
    let wanted = most.map_or(Ok(MAX_GAMES + 1), |most| most.up_to(MAX_GAMES, "games"))? as usize;
    let mut games = Vec::new();
    let mut names = BTreeSet::new();
    let mut annotator = Annotator::default();
    let mut notes = Vec::new();
    let mut number = 0;
    let mut contradicted = Vec::new();
    let mut specs = HashMap::new();
    read_first_records(paths, board, &mut notes, &mut |path, game| {
        let mut game = game?;
        number += 1;
        names.extend(game.record.names().map(str::to_owned));
        if agent.is_none_or(|agent| game.record.names().iter().any(|player| goes_by(player, agent))) {
            annotator.annotate(path, &mut game);
            game.record.number.get_or_insert(number);
            contradicted.extend(game.contradiction().map(|_| games.len()));
            let rules = game.position.rules();
            let outcome = game.outcome();
            let specs = specs.entry(path.to_owned()).or_insert_with(|| specs_in(path));
            let is_perfect = game.record.names().map(|name| is_perfect(name, specs.as_ref()));
            games.push(GameToReview {
                file: path.display().to_string(),
                rules,
                record: game.record,
                outcome,
                is_perfect,
            });
        }
        Ok(if games.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    if let Some(GameToReview { file, record, .. }) = contradicted.first().map(|&first| &games[first]) {
        let count = counted(contradicted.len() as u64, "game");
        let line = record.line;
        notes.push(format!("the moves contradict the recorded result in {count}, so they decide; the first is at {file}:{line}"));
    }
    let names = Vec::from_iter(names.iter().map(String::as_str));
    if games.is_empty() {
        Names(Vec::from_iter(agent.map(str::to_owned))).among("agent", &names)?;
        return Err(Error::input("there is no game to review: give records with moves"));
    } else if games.len() as u64 > MAX_GAMES {
        return Err(Error::input(format!(
            "there are over {} games: choose the first few with ⟨games⟩",
            grouped(MAX_GAMES)
        )));
    }
    Ok((games, [notes, annotator.warnings].concat()))
}
