//! `kinarow grade` from start to end: its agents, its positions and its folder.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rayon::ThreadPool;

use super::publish::{Drawing, write_charts, write_tables};
use crate::agent::Registry;
use crate::error::{Error, Result};
use crate::experiment::{AgentSpec, Board, Config, Experiment, List, Output, Spec, threads_or_cores};
use crate::grade::{Grade, PositionSet, draw_positions, grade_agent, interrupted};
use crate::openings::OpeningSpec;
use crate::report::{self, Chart, DataTable};
use crate::runner::thread_pool;
use crate::store::{Folder, files};
use crate::units::{Count, Size};

const MAX_POSITIONS: u64 = 1_000_000;

pub(crate) struct Grading {
    pub experiment: Experiment,
    /// How many of the experiment's entrants are graded. A lone agent's copy is not.
    pub agents: usize,
    positions: usize,
    /// For drawing the positions, and marking the answers.
    pool: ThreadPool,
    /// For answering.
    threads: usize,
    output: Output,
}

impl Grading {
    /// Takes the boards, agents, clocks and seed of `spec`, over those of a tournament's `config`.
    pub fn new(
        config: Option<&Path>,
        spec: Spec,
        output: Output,
        positions: Count,
        registry: &Registry,
    ) -> Result<Self> {
        let engines: Vec<AgentSpec> = spec.agent.iter().filter(|agent| agent.is_engine()).cloned().collect();
        let spec = Spec { openings: Some(OpeningSpec::Empty), ..spec };
        let mut spec = Config::combine(config, spec, Output::default())?.spec.without_pairings();
        if spec.agent.iter().any(|agent| agent.is_engine() && !engines.contains(agent)) {
            return Err(Error::input(
                "grade starts no command that a config names: give each engine with --engine",
            ));
        }
        if spec.board.is_empty() && !spec.rule.iter().any(|List(rules)| rules.iter().any(|rule| rule.drops()))
        {
            spec.size.get_or_insert(List(vec![Size { rows: 3, cols: 3 }]));
        }
        let positions = positions.up_to(MAX_POSITIONS, "--positions")? as usize;
        let (experiment, notices) = spec.resolve(registry)?;
        output.out.iter().try_for_each(|out| files::check_no_grades(out, output.force))?;
        let agents = experiment.entrants.len() - usize::from(notices.added_a_copy);
        let pool = thread_pool(rayon::ThreadPoolBuilder::new(), threads_or_cores(spec.threads)?)?;
        Ok(Self { threads: experiment.threads(spec.threads)?, experiment, agents, positions, pool, output })
    }

    pub fn open_folder(&self) -> Result<Folder> {
        self.output.out.as_ref().map_or_else(|| Folder::fresh("grade"), |out| Folder::make(out))
    }

    /// The positions of each board.
    pub fn draw(&self, halt: &AtomicBool) -> Vec<PositionSet> {
        let draw = |board: &Board| draw_positions(board.rules, self.positions, self.experiment.seed, halt);
        self.pool.install(|| self.experiment.boards.iter().map(draw).collect())
    }

    /// Each agent's grade, board by board. `progress` is as for [`grade_agent`].
    pub fn grade<'a>(
        &'a self,
        sets: &'a [PositionSet],
        progress: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Vec<Grade<'a>>> {
        if progress(0) {
            return Err(interrupted());
        }
        let entrants = &self.experiment.entrants[..self.agents];
        let all = sets.iter().flat_map(|set| entrants.iter().map(move |entrant| (entrant, set)));
        all.map(|(entrant, set)| {
            grade_agent(entrant, set, (self.experiment.seed, self.threads, &self.pool), progress)
        })
        .collect()
    }

    /// Writes the tables and charts, and gives the tables.
    pub fn publish(&self, grades: &[Grade<'_>], folder: &Folder) -> Result<[DataTable; 3]> {
        let tables = report::grade_tables(grades);
        write_tables(&tables, folder)?;
        files::grade_charts(folder.path()).iter().try_for_each(|chart| files::remove(chart))?;
        let charts: Vec<Chart> = grades.chunks(self.agents).map(report::grades_chart).collect();
        write_charts(&charts, folder, Drawing::usual(self.output.png)).map(|()| tables)
    }
}
