//! The tables and the chart of some grades.

use super::marking::{Blunders, Grade};
use crate::game::notation::spaced;
use crate::render::charts::Chart;
use crate::render::charts::parts::{Axis, ROW, WIDTH, shortened};
use crate::render::charts::scene::{Align, BAD, INK, MUTED, Scene};
use crate::render::data_tables::{DataTable, Field};
use crate::render::text_tables::percent;

pub(super) const GRADES: &str = "grades.csv";
pub(super) const GRADES_BY_DEPTH: &str = "grades_by_depth.csv";
pub(super) const MISTAKES: &str = "mistakes.csv";
/// How the charts' names begin.
pub(super) const CHART: &str = "grades";
/// How many of each agent's mistakes are written.
const WORST: usize = 20;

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

/// Each agent's share of blunders. The grades are of one board.
pub(crate) fn grades_chart(grades: &[Grade]) -> Chart {
    let mut scene =
        Scene::new(&format!("Blunders, {}", grades[0].set.rules), "Lower is better; 95% intervals");
    scene.row_labels(&grades.iter().map(|grade| shortened(&grade.agent)).collect::<Vec<_>>(), ROW);
    let x = Axis { values: [0.0, 100.0], pixels: [0.0, WIDTH] };
    scene.x_axis(x, [0.0, grades.len() as f64 * ROW], 1.0, "share of positions", |percent| {
        format!("{percent:.0}%")
    });
    for (row, grade) in grades.iter().enumerate() {
        let Some(rate) = grade.blunders().rate() else {
            continue;
        };
        let y = (row as f64 + 0.5) * ROW;
        scene.fill((0.0, y - 8.0), (WIDTH * rate.score, 16.0), BAD);
        scene.line([rate.interval.low, rate.interval.high].map(|end| (x.at(100.0 * end), y)), INK, 2.0);
        scene.text(&percent(rate.score), (WIDTH + 56.0, y), Align::Right, MUTED);
    }
    Chart { stem: format!("{CHART}-{}", grades[0].set.rules.label()), board: None, scene }
}
