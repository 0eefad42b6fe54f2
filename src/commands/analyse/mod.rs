//! An agent's best moves in one position or many, with their scores and lines.

mod subjects;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::Deserialize;
use serde_json::json;

use super::{Level, Monitor, Progress};
use crate::agents::{RankedMove, Registry, STRONGEST};
use crate::arena::experiment::{AgentSpec, Experiment, Lineup, Spec, one_board};
use crate::arena::folder::{Folder, FolderKind, files};
use crate::arena::openings::OpeningSpec;
use crate::arena::runner::{Answer, Questions, preflight};
use crate::error::{Error, Result};
use crate::game::notation::spaced;
use crate::game::{Cell, MAX_CELLS, Side, fingerprint};
use crate::records::PartialRules;
use crate::render::data_tables::{DataTable, Field};
use crate::sorting::distinct;
use crate::units::{Count, Time, counted};
pub(crate) use subjects::Subject;

const COLUMNS: &str = "position,rank,move,score,proved,line,depth,nodes,prior";
/// How many moves a lone position gets. Each of many gets one.
const DEFAULT_TOP: u64 = 3;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AnalyseRequest {
    #[serde(flatten, deserialize_with = "one_board")]
    pub board: PartialRules,
    /// One position. It is the empty board unless this, `positions` or `path` is given.
    pub moves: Option<String>,
    /// The moves to each.
    pub positions: Option<Vec<String>>,
    /// A file with a position on each line, or games.
    pub path: Option<PathBuf>,
    /// It must have one agent at most.
    #[serde(flatten)]
    pub lineup: Lineup,
    pub top: Option<Count>,
    /// For each move that is ranked.
    pub move_time: Option<Time>,
    pub threads: Option<Count>,
    pub out: Option<PathBuf>,
    pub force: bool,
    /// Whether the front shows every result, so that many positions need no folder.
    pub json: bool,
    pub quiet: bool,
}

impl AnalyseRequest {
    pub fn is_of_many(&self) -> bool {
        self.path.is_some() || self.positions.is_some()
    }

    /// Its agent and its boards, checked. The experiment's own games are never played.
    fn experiment(&self, subjects: &[Subject], registry: &Registry) -> Result<Experiment> {
        let agents = Some(self.lineup.tables()?).filter(|agents| !agents.is_empty());
        let boards = distinct(subjects.iter().map(|subject| subject.rules));
        let spec = Spec {
            board: boards.into_iter().map(Into::into).collect(),
            agent: agents.unwrap_or_else(|| AgentSpec::of_list(STRONGEST)),
            openings: Some(OpeningSpec::Empty),
            move_time: self.move_time,
            ..Spec::default()
        };
        let (mut experiment, notices) = spec.resolve(registry)?;
        if !notices.added_a_copy {
            return Err(Error::input(
                "an analysis is by one agent: give one spec with no sweep, or one ⟨engine⟩",
            ));
        }
        experiment.entrants.truncate(1);
        Ok(experiment)
    }
}

pub(crate) struct Analysis {
    pub agent: String,
    pub subjects: Arc<Vec<Subject>>,
    /// Each with the index of its subject.
    pub answers: Vec<(usize, Answer)>,
    pub folder: Option<PathBuf>,
    /// What cut it short, if anything did. A front gives this error once it has shown the answers.
    pub ending: Result<()>,
}

pub(crate) fn run(request: &AnalyseRequest, registry: &Registry, front: &dyn Progress) -> Result<Analysis> {
    let monitor = Monitor { front, quiet: request.quiet || !request.is_of_many() };
    let usual = Count(if request.is_of_many() { 1 } else { DEFAULT_TOP });
    let top = request.top.unwrap_or(usual).up_to(MAX_CELLS as u64, "top")? as usize;
    let mut notes = Vec::new();
    let subjects = Arc::new(subjects::read(request, &mut notes)?);
    notes.iter().for_each(|note| monitor.warning(note));
    let experiment = request.experiment(&subjects, registry)?;
    let threads = experiment.threads(request.threads)?;
    let _guard = experiment.guard_engines();
    monitor.prepare(|halt| preflight(&experiment, halt))?;
    let is_kept = request.out.is_some() || (request.is_of_many() && !request.json);
    let claim = || {
        Folder::claim(
            request.out.as_deref(),
            &front.results(),
            FolderKind::Analysis,
            &[files::ANALYSIS],
            request.force,
        )
    };
    let folder = is_kept.then(claim).transpose()?;

    let entrant = Arc::clone(&experiment.entrants[0]);
    let agent = entrant.name.clone();
    let count = subjects.len();
    monitor.say(Level::Status, &format!("Analysing {} with {agent}", counted(count as u64, "position")));
    monitor.begin(0, Some(count as u64), "positions");
    let asked = Arc::clone(&subjects);
    let position = Box::new(move |index: usize| (asked[index].position(), fingerprint(asked[index].moves())));
    let halt = front.halt();
    let mut done = 0;
    let (answers, result) =
        Questions { entrant, count, position, top, retries: 0 }.ask(threads, &mut |more| {
            done += more as u64;
            monitor.advance(done, "");
            if halt.load(Ordering::Relaxed) { Err(Error::failure("interrupted")) } else { Ok(()) }
        });
    front.end();

    let path = folder.as_ref().map(|folder| folder.path().to_owned());
    let analysis = Analysis { agent, subjects, answers, folder: path, ending: Ok(()) };
    let fault = analysis.answers.iter().find_map(|(_, answer)| answer.as_ref().err());
    if analysis.labelled() == 0 {
        let why = fault.map_or("", String::as_str);
        return result.and(Err(Error::failure(format!("{} gave no legal move: {why}", analysis.agent))));
    }
    folder.iter().try_for_each(|folder| analysis.write(folder))?;
    if let Err(error) = result {
        let done = counted(analysis.labelled() as u64, "position");
        let place = folder.map_or("above".to_owned(), |folder| format!("in {}", folder.path().display()));
        let ending = Err(Error::failure(format!("{error}; the analysis of {done} is {place}")));
        return Ok(Analysis { ending, ..analysis });
    }
    if let Some(first) = fault {
        let positions = counted((count - analysis.labelled()) as u64, "position");
        monitor.warning(&format!(
            "{} gave no legal move in {positions}, which have no rows: {first}",
            analysis.agent
        ));
    }
    Ok(analysis)
}

impl Analysis {
    /// Each position that was asked, with its moves. A fault leaves none.
    pub fn positions(&self) -> impl Iterator<Item = (&Subject, &[RankedMove])> {
        self.answers.iter().map(|(index, answer)| {
            (&self.subjects[*index], answer.as_ref().map_or(&[][..], |ranking| &ranking.moves))
        })
    }

    /// How many positions have any moves.
    pub fn labelled(&self) -> usize {
        self.answers.iter().filter(|(_, answer)| answer.is_ok()).count()
    }

    fn write(&self, folder: &Folder) -> Result<()> {
        let mut file = files::AtomicFile::create(&folder.file(files::ANALYSIS)?)?;
        file.write(&DataTable::new(files::ANALYSIS, COLUMNS).to_csv())?;
        for (subject, moves) in self.positions() {
            let mut table = DataTable::new(files::ANALYSIS, COLUMNS);
            for (ranked, rank) in moves.iter().zip(1..) {
                let row = [
                    Field::Text(spaced(subject.moves())),
                    Field::Whole(rank),
                    Field::Text(ranked.cell().to_string()),
                    ranked.score.map(Field::rate).into(),
                    Field::Flag(ranked.is_proved),
                    Field::Text(spaced(&ranked.line)),
                    ranked.depth.into(),
                    ranked.nodes.into(),
                    ranked.prior.map(|prior| Field::rate(prior.into())).into(),
                ];
                table.push(Some(subject.rules), row);
            }
            file.write(&table.rows_to_csv())?;
        }
        folder.mark_partial()?;
        file.finish(false)?;
        if self.labelled() == self.subjects.len() { folder.finish() } else { Ok(()) }
    }

    /// An object for each position.
    pub fn to_json(&self) -> impl Iterator<Item = serde_json::Value> {
        let of_move = |ranked: &RankedMove| {
            json!({
                "move": ranked.cell().to_string(),
                "score": ranked.score,
                "proved": ranked.is_proved,
                "line": Vec::from_iter(ranked.line.iter().map(Cell::to_string)),
                "depth": ranked.depth,
                "nodes": ranked.nodes,
                "prior": ranked.prior,
            })
        };
        self.positions().map(move |(subject, moves)| {
            json!({
                "rows": subject.rules.rows(),
                "cols": subject.rules.cols(),
                "k": subject.rules.k(),
                "rule": subject.rules.rule().name(),
                "position": spaced(subject.moves()),
                "to_move": Side::after(subject.moves().len()).name(),
                "moves": Vec::from_iter(moves.iter().map(of_move)),
            })
        })
    }
}
