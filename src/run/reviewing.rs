//! `kinarow review` from start to end: its games, its threads and its folder.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use super::publish::write_tables;
use crate::board::{Outcome, Rules};
use crate::error::{Error, Result};
use crate::experiment::{Manifest, Names, Output, threads_or_cores};
use crate::formats::{GameRecord, PartialRules, read_first_records};
use crate::referee::Entrant;
use crate::report::{self, DataTable};
use crate::review::{GameReview, Judge, Review, goes_by};
use crate::runner::thread_pool;
use crate::store::{Annotator, Folder, StoredRun, files};
use crate::units::{Count, counted, grouped};

const MAX_GAMES: u64 = 100_000;
const MAX_NODES: u64 = 1_000_000_000;

pub(crate) struct Reviewing {
    pub games: Vec<GameToReview>,
    /// About the files read, and the same for the page.
    pub warnings: Vec<String>,
    public_warnings: Vec<String>,
    agent: Option<String>,
}

pub(crate) struct GameToReview {
    file: String,
    rules: Rules,
    record: GameRecord,
    outcome: Option<Outcome>,
    /// Whether black and white are the built-in `perfect`.
    is_perfect: [bool; 2],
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

impl Reviewing {
    /// Reads the first `most` games of `paths`, or of those that `agent` played.
    pub fn new(
        paths: &[PathBuf],
        board: PartialRules,
        agent: Option<&str>,
        most: Option<Count>,
    ) -> Result<Self> {
        let wanted = most.map_or(Ok(MAX_GAMES + 1), |most| most.up_to(MAX_GAMES, "--games"))? as usize;
        let (mut games, mut names, mut annotator) = (Vec::new(), BTreeSet::new(), Annotator::default());
        let (mut notes, mut number, mut contradicted) = (Vec::new(), 0, Vec::new());
        let mut specs = HashMap::new();
        read_first_records(paths, board, &mut notes, &mut |path, game| {
            let mut game = game?;
            number += 1;
            names.extend(game.record.names().map(str::to_owned));
            if agent.is_none_or(|agent| game.record.names().iter().any(|player| goes_by(player, agent))) {
                annotator.annotate(path, &mut game);
                game.record.number.get_or_insert(number);
                contradicted.extend(game.contradiction().map(|_| games.len()));
                let (rules, outcome) = (game.position.rules(), game.outcome());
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
            Ok(games.len() < wanted)
        })?;
        if let Some(GameToReview { file, record, .. }) = contradicted.first().map(|&first| &games[first]) {
            let (count, line) = (counted(contradicted.len() as u64, "game"), record.line);
            notes.push(format!("the moves contradict the recorded result in {count}, so they decide; the first is at {file}:{line}"));
        }
        let names = Vec::from_iter(names.iter().map(String::as_str));
        if games.is_empty() {
            Names(Vec::from_iter(agent.map(str::to_owned))).among("--agent", &names)?;
            return Err(Error::input("there is no game to review: give records with moves"));
        } else if games.len() as u64 > MAX_GAMES {
            return Err(Error::input(format!(
                "there are over {} games: choose the first few with --games",
                grouped(MAX_GAMES)
            )));
        }
        let warnings = [notes, annotator.warnings].concat();
        Ok(Self {
            games,
            public_warnings: files::without_folders(&warnings, paths),
            warnings,
            agent: agent.map(str::to_owned),
        })
    }

    /// Reviews the games and writes the folder, which it gives with the tables. It calls `progress` after each game. If it
    /// is halted, the review is of the games that were finished.
    pub fn run(
        self,
        (nodes, threads): (Count, Option<Count>),
        output: &Output,
        halt: &Arc<AtomicBool>,
        progress: &(dyn Fn() + Sync),
    ) -> Result<(Review, [DataTable; 2], PathBuf)> {
        let (nodes, threads) = (nodes.up_to(MAX_NODES, "--nodes")?, threads_or_cores(threads)?);
        let folder = output
            .out
            .as_ref()
            .map_or_else(|| Folder::fresh("review"), |out| Folder::for_review(out, output.force))?;
        folder.mark_partial()?;
        let wanted = self.games.len();
        let judge = |judge: &mut Judge, GameToReview { file, rules, record, outcome, is_perfect }| {
            judge
                .review(rules, record, outcome, is_perfect)
                .map(|review| GameReview { file, ..review })
                .inspect(|_| progress())
        };
        let reviews = self
            .games
            .into_par_iter()
            .with_max_len(4)
            .map_init(|| Judge::new(nodes, Arc::clone(halt)), judge);
        let games =
            thread_pool(rayon::ThreadPoolBuilder::new(), threads)?.install(|| reviews.flatten().collect());
        let review = Review { games, agent: self.agent, nodes, wanted };
        let tables = report::review_tables(&review);
        write_tables(&tables, &folder)?;
        folder.write(files::PAGE, report::review_page(&review, &self.public_warnings).as_bytes())?;
        if review.is_complete() {
            folder.finish()?;
        }
        Ok((review, tables, folder.path().to_owned()))
    }
}
