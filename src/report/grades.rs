//! The tables of `grade`.

use super::screen::sheet;
use super::summary::{Sheet, percent};
use super::table::{Field, Table};
use crate::grade::Grade;
use crate::record::spaced;
use crate::store::files;
use crate::units::{counted, grouped};

/// How many of each agent's mistakes are written.
const WORST: usize = 20;

/// `grades.csv` and `mistakes.csv`.
pub(crate) fn grade_tables(grades: &[Grade<'_>]) -> [Table; 2] {
    let columns =
        "agent,positions,blunders,blunder_rate,blunder_low,blunder_high,missed_wins,missed_blocks,faults";
    let (mut summary, mut worst) = (
        Table::new(files::GRADES, columns),
        Table::new(files::MISTAKES, "agent,blunder,missed,position,played,better"),
    );
    for grade in grades {
        let mut row = vec![grade.agent.into(), grade.positions().into(), grade.blunders().into()];
        let rate = grade.blunders().and_then(|blunders| grade.rate(blunders));
        row.extend(
            [rate.map(|r| r.score), rate.map(|r| r.interval.low), rate.map(|r| r.interval.high)]
                .map(|rate| rate.map(Field::rate).into()),
        );
        row.extend([grade.missed_wins(), grade.missed_blocks(), grade.faults.len() as u64].map(Field::from));
        summary.push(Some(grade.paper.rules), row);
        for (question, played, mistake) in grade.mistakes.iter().take(WORST) {
            let blunder = mistake.blunder.map(|[had, got]| format!("{}_to_{}", had.name(), got.name()));
            let missed = mistake.missed_win.then_some("win").or(mistake.missed_block.then_some("block"));
            let texts = [
                blunder.unwrap_or_default(),
                missed.unwrap_or_default().to_owned(),
                spaced(&question.moves),
                spaced(played.as_slice()),
                mistake.better.to_string(),
            ];
            worst.push(
                Some(grade.paper.rules),
                [grade.agent.into()].into_iter().chain(texts.map(Field::Text)),
            );
        }
    }
    [summary, worst]
}

/// One board's grades, for the screen.
pub(crate) fn render_grades(grades: &[Grade<'_>]) -> String {
    let paper = grades[0].paper;
    let kind = if paper.solvable {
        "that allow a blunder"
    } else {
        "with a win to take or block (the board cannot be solved)"
    };
    let row = |grade: &Grade<'_>| {
        let blunders = grade.blunders().and_then(|blunders| Some((blunders, grade.rate(blunders)?))).map(
            |(blunders, rate)| {
                [
                    grouped(blunders),
                    percent(rate.score),
                    format!("{} to {}", percent(rate.interval.low), percent(rate.interval.high)),
                ]
            },
        );
        let missed = [grade.missed_wins(), grade.missed_blocks()].map(grouped);
        [grade.agent.to_owned()].into_iter().chain(missed).chain(blunders.into_iter().flatten()).collect()
    };
    let header =
        ["agent", "missed wins", "missed blocks", "blunders", "rate", "95% interval"].map(str::to_owned);
    let table = Sheet {
        header: header[..if paper.solvable { 6 } else { 3 }].to_vec(),
        rows: grades.iter().map(row).collect(),
        labels: 1,
    };
    let key = if paper.solvable {
        "\n  A blunder gives away a win or a draw. A missed win or block in one may be a blunder too.\n"
    } else {
        ""
    };
    format!(
        "{}: {} {kind}\n\n{}{key}\n",
        paper.rules,
        counted(grades[0].positions(), "position"),
        sheet(&table)
    )
}
