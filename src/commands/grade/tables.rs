//! The tables of some grades: writing them, and reading them back.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::marking::{Blunders, Grade};
use super::test_position::Task;
use crate::arena::folder::files::GRADES;
use crate::error::Result;
use crate::game::notation::{parse_cells, spaced};
use crate::game::{Cell, Rules};
use crate::records::CsvReader;
use crate::render::data_tables::{DataTable, Field};
use crate::sorting::Order;

pub(super) const GRADES_BY_DEPTH: &str = "grades_by_depth.csv";
pub(super) const MISTAKES: &str = "mistakes.csv";
/// How many of each agent's mistakes are written.
pub(super) const WORST: usize = 20;

fn blunder_fields(blunders: Blunders) -> impl Iterator<Item = Field> {
    let rate = blunders.rate();
    let rates = [rate.map(|r| r.score), rate.map(|r| r.interval.low), rate.map(|r| r.interval.high)];
    [blunders.positions, blunders.blunders]
        .map(Field::from)
        .into_iter()
        .chain(rates.map(|rate| rate.map(Field::rate).into()))
}

/// `grades.csv`, `grades_by_depth.csv` and `mistakes.csv`.
pub(crate) fn grade_tables<'a>(grades: impl Iterator<Item = &'a Grade>) -> [DataTable; 3] {
    let columns = "agent,positions,blunders,blunder_rate,blunder_low,blunder_high,missed_wins,missed_blocks,faults,unsettled,\
                   valued,value_mse,value_accuracy";
    let mut summary = DataTable::new(GRADES, columns);
    let columns = "agent,task,depth,positions,blunders,blunder_rate,blunder_low,blunder_high,unsettled";
    let mut by_depth = DataTable::new(GRADES_BY_DEPTH, columns);
    let mut worst = DataTable::new(MISTAKES, "agent,blunder,missed,position,played,better");
    for grade in grades {
        for (task, blunders) in grade.blunders_by_task() {
            let row = [grade.agent.as_str().into(), task.name().into(), task.depth.map(u64::from).into()];
            by_depth.push(
                Some(grade.set.rules),
                row.into_iter().chain(blunder_fields(blunders)).chain([blunders.unsettled.into()]),
            );
        }
        let mut row = vec![grade.agent.as_str().into()];
        row.extend(blunder_fields(grade.blunders()));
        row.extend([grade.missed_wins(), grade.missed_blocks(), grade.faults.len() as u64].map(Field::from));
        row.push(grade.blunders().unsettled.into());
        row.push(grade.values.positions.into());
        row.extend(
            [0, 1].map(|measure| {
                grade.values.error_and_accuracy().map(|both| Field::rate(both[measure])).into()
            }),
        );
        summary.push(Some(grade.set.rules), row);
        for (position, played, mistake) in grade.mistakes.iter().take(WORST) {
            let blunder = mistake
                .blunder
                .map(|values| values.map(|value| value.map_or("unknown", |value| value.name())).join("_to_"));
            let missed = mistake.missed_win.then_some("win").or(mistake.missed_block.then_some("block"));
            let texts = [
                blunder.unwrap_or_default(),
                missed.unwrap_or_default().to_owned(),
                spaced(&grade.set.positions[*position].moves),
                spaced(played.as_slice()),
                mistake.better.to_string(),
            ];
            worst.push(
                Some(grade.set.rules),
                [grade.agent.as_str().into()].into_iter().chain(texts.map(Field::Text)),
            );
        }
    }
    [summary, by_depth, worst]
}

/// The grades of one board, as a folder's tables hold them.
pub(crate) struct Marksheet {
    pub rules: Rules,
    /// The lowest rate of blunders first.
    pub(super) agents: Vec<AgentMarks>,
}

#[derive(Default)]
pub(super) struct AgentMarks {
    pub name: String,
    pub blunders: Blunders,
    /// The missed wins and blocks, and the positions with no answer.
    pub misses: [u64; 3],
    pub by_task: BTreeMap<Task, Blunders>,
    pub worst: Vec<WorstMistake>,
}

/// A row of `mistakes.csv`.
pub(super) struct WorstMistake {
    pub blunder: String,
    pub missed: String,
    pub position: Vec<Cell>,
    pub played: Option<Cell>,
    pub better: Option<Cell>,
}

pub(crate) fn read_marksheets(folder: &Path) -> Result<Vec<Marksheet>> {
    let mut boards = Vec::new();
    let mut agents = Vec::new();
    let blunders = |row: &CsvReader, columns| match row.counts(columns)? {
        [positions, blunders, unsettled] if blunders.saturating_add(unsettled) <= positions => {
            Ok(Blunders { positions, blunders, unsettled })
        }
        _ => Err(row.error("there are more blunders than positions: restore the table, or grade again")),
    };
    // Earlier releases had no column `unsettled`.
    let columns = ["agent", "positions", "blunders", "unsettled?", "missed_wins", "missed_blocks", "faults"];
    CsvReader::read_own(
        &folder.join(GRADES),
        columns,
        |row, rules, [agent, counts @ .., wins, blocks, faults]| {
            let misses = row.counts([wins, blocks, faults])?;
            boards.extend((!boards.contains(&rules)).then_some(rules));
            agents.push((
                rules,
                AgentMarks {
                    name: row.own_name(agent)?,
                    blunders: blunders(row, counts)?,
                    misses,
                    ..AgentMarks::default()
                },
            ));
            Ok(())
        },
    )?;
    let places =
        HashMap::<_, _>::from_iter(agents.iter().map(|(rules, agent)| (*rules, agent.name.clone())).zip(0..));
    let place = |row: &CsvReader, rules, agent| {
        let unknown =
            || row.error(format!("{GRADES} lacks this agent or board: restore the tables, or grade again"));
        places.get(&(rules, row.own_name(agent)?)).copied().ok_or_else(unknown)
    };
    // Release 1 wrote no such table.
    if folder.join(GRADES_BY_DEPTH).exists() {
        let columns = ["agent", "task", "depth", "positions", "blunders", "unsettled?"];
        CsvReader::read_own(
            &folder.join(GRADES_BY_DEPTH),
            columns,
            |row, rules, [agent, task, depth, counts @ ..]| {
                let task = Task {
                    is_defence: row.text(task) == "defence",
                    depth: row.count(depth)?.and_then(|depth| depth.try_into().ok()),
                };
                let (_, marks): &mut (Rules, AgentMarks) = &mut agents[place(row, rules, agent)?];
                marks.by_task.insert(task, blunders(row, counts)?);
                Ok(())
            },
        )?;
    }
    let columns = ["agent", "position", "played", "better", "blunder", "missed"];
    CsvReader::read_own(
        &folder.join(MISTAKES),
        columns,
        |row, rules, [agent, position, played, better, blunder, missed]| {
            let cells = |column| {
                let mut cells = Vec::new();
                parse_cells(row.text(column), &mut cells).map(|()| cells).map_err(|error| row.error(error))
            };
            agents[place(row, rules, agent)?].1.worst.push(WorstMistake {
                blunder: row.text(blunder).to_owned(),
                missed: row.text(missed).to_owned(),
                position: cells(position)?,
                played: cells(played)?.pop(),
                better: cells(better)?.pop(),
            });
            Ok(())
        },
    )?;
    let rate = |marks: &AgentMarks| marks.blunders.rate().map_or(f64::INFINITY, |rate| rate.score);
    agents.order_by(|(_, one), (_, other)| rate(one).total_cmp(&rate(other)));
    let marksheet = |rules: Rules| {
        let own = agents.extract_if(.., |(own, _)| *own == rules);
        Marksheet { rules, agents: own.map(|(_, marks)| marks).collect() }
    };
    Ok(boards.into_iter().map(marksheet).collect())
}
