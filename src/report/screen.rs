//! The results as text for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use console::{measure_text_width, style};

use super::text_tables::{self, TextTable, percent};
use crate::grade::Grade;
use crate::rate::{Rated, Ratings};
use crate::standings::{BoardStandings, Standings};
use crate::units::{counted, grouped};

/// The characters of the narrowest column of scores. A table that cannot fit is not even laid out.
const NARROWEST: usize = 7;

/// The results, for a screen `width` columns wide.
pub(crate) fn render(standings: &Standings, width: usize) -> String {
    if standings.is_survey() {
        let (agent, mark) = (&standings.boards[0].matchups[0].agents[0], partial_mark(standings));
        return format!(
            "{}{mark}\n\n{}",
            style(format!("{agent} against itself")).bold(),
            aligned(&text_tables::colours(&standings.boards))
        );
    }
    let mut parts: Vec<String> =
        standings.boards.iter().map(|board| render_board(standings, board, width)).collect();
    if text_tables::is_sweep(standings) {
        let forms = [false, true].into_iter().filter(|_| NARROWEST * standings.agents().len() <= width);
        let scores = forms
            .map(|compact| aligned(&text_tables::scores(standings, compact)))
            .find(|scores| fits(scores, width));
        let scores =
            scores.unwrap_or_else(|| "  The table is too wide for the screen: see ratings.csv.\n".to_owned());
        parts.push(format!(
            "{}{}\n\n{scores}",
            style("Scores across boards").bold(),
            partial_mark(standings)
        ));
    }
    if let Some(test) = &standings.test {
        let lines = text_tables::verdict(standings, test);
        parts.push(format!("{}\n  {}\n", style(&lines[0]).bold(), lines[1..].join("\n  ")));
    }
    parts.join("\n")
}

fn fits(text: &str, width: usize) -> bool {
    text.lines().all(|line| measure_text_width(line) <= width)
}

fn partial_mark(standings: &Standings) -> &'static str {
    if standings.partial { " (partial)" } else { "" }
}

fn render_board(standings: &Standings, board: &BoardStandings, width: usize) -> String {
    let mark = partial_mark(standings);
    let heading = format!("{}{mark}: {}\n", style(board.title()).bold(), text_tables::subtitle(board));
    let forms = [false, true].into_iter().filter(|_| NARROWEST * board.ranking.len() <= width);
    let aside = |compact| if compact { "  The intervals are in winrates.csv.\n" } else { "" };
    let grid = forms
        .map(|compact| aligned(&text_tables::head_to_head(board, compact)) + aside(compact))
        .find(|grid| fits(grid, width));
    let grid = grid.unwrap_or_else(|| {
        "  The head-to-head grid is too wide for the screen: see winrates.csv.\n".to_owned()
    });
    let notes = text_tables::notes(board).map(|note| style(note).dim().to_string());
    // An SPRT has its own verdict.
    let conclusion = text_tables::conclusion(board).filter(|_| standings.test.is_none());
    let conclusion = conclusion.map(|conclusion| style(conclusion).bold().to_string());
    let footer: String = conclusion
        .into_iter()
        .chain(text_tables::shares(board))
        .chain(notes)
        .map(|line| format!("  {line}\n"))
        .collect();
    let parts = [heading, aligned(&text_tables::standings(board)), grid, footer];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A table as text in aligned columns.
fn aligned(text: &TextTable) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(&text.header).add_rows(&text.rows);
    for (i, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if i < text.labels { CellAlignment::Left } else { CellAlignment::Right });
    }
    let line = |(i, line): (usize, String)| match i {
        0 => format!("{}\n", style(line.trim_end()).dim()),
        _ => format!("{}\n", line.trim_end()),
    };
    table.lines().enumerate().map(line).collect()
}

/// Some of a folder's ratings, for the screen.
pub(crate) fn render_ratings(ratings: &Ratings, rows: &[&Rated]) -> String {
    let notes: String = rows.iter().map(|row| format!("  {}: {}\n", row.name, row.note)).collect();
    let (title, table) =
        (style(text_tables::scale_title(ratings)).bold(), aligned(&text_tables::placements(rows)));
    format!("{title}\n\n{table}\n{notes}")
}

/// One board's grades, for the screen.
pub(crate) fn render_grades(grades: &[Grade<'_>]) -> String {
    let set = grades[0].set;
    let kind = if set.solvable {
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
    let table = TextTable {
        header: header[..if set.solvable { 6 } else { 3 }].to_vec(),
        rows: grades.iter().map(row).collect(),
        labels: 1,
    };
    let key = if set.solvable {
        "\n  A blunder gives away a win or a draw. A missed win or block in one may be a blunder too.\n"
    } else {
        ""
    };
    format!(
        "{}: {} {kind}\n\n{}{key}\n",
        set.rules,
        counted(grades[0].positions(), "position"),
        aligned(&table)
    )
}
