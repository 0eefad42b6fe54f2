//! The results as text for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use console::{measure_text_width, style};

use super::analysis::{Analysis, BoardAnalysis};
use super::summary::{self, Sheet};
use super::{sweep, verdict};

/// The characters of the narrowest column of scores. A table that cannot fit is not even laid out.
const NARROWEST: usize = 7;

/// The results, for a screen `width` columns wide.
pub(crate) fn render(analysis: &Analysis<'_>, width: usize) -> String {
    if analysis.is_survey() {
        let (agent, mark) = (&analysis.boards[0].contests[0].agents[0], partial_mark(analysis));
        return format!(
            "{}{mark}\n\n{}",
            style(format!("{agent} against itself")).bold(),
            sheet(&sweep::colours(&analysis.boards))
        );
    }
    let mut parts: Vec<String> =
        analysis.boards.iter().map(|board| render_board(analysis, board, width)).collect();
    if sweep::is_sweep(analysis) {
        let forms = [false, true].into_iter().filter(|_| NARROWEST * analysis.agents().len() <= width);
        let scores =
            forms.map(|compact| sheet(&sweep::scores(analysis, compact))).find(|scores| fits(scores, width));
        let scores =
            scores.unwrap_or_else(|| "  The table is too wide for the screen: see ratings.csv.\n".to_owned());
        parts.push(format!("{}{}\n\n{scores}", style("Scores across boards").bold(), partial_mark(analysis)));
    }
    if let Some(test) = analysis.test {
        let lines = verdict::lines(analysis, test);
        parts.push(format!("{}\n  {}\n", style(&lines[0]).bold(), lines[1..].join("\n  ")));
    }
    parts.join("\n")
}

fn fits(text: &str, width: usize) -> bool {
    text.lines().all(|line| measure_text_width(line) <= width)
}

fn partial_mark(analysis: &Analysis<'_>) -> &'static str {
    if analysis.partial { " (partial)" } else { "" }
}

fn render_board(analysis: &Analysis<'_>, board: &BoardAnalysis<'_>, width: usize) -> String {
    let mark = partial_mark(analysis);
    let heading = format!("{}{mark}: {}\n", style(board.title()).bold(), summary::subtitle(board));
    let forms = [false, true].into_iter().filter(|_| NARROWEST * board.standings.len() <= width);
    let aside = |compact| if compact { "  The intervals are in winrates.csv.\n" } else { "" };
    let grid = forms
        .map(|compact| sheet(&summary::head_to_head(board, compact)) + aside(compact))
        .find(|grid| fits(grid, width));
    let grid = grid.unwrap_or_else(|| {
        "  The head-to-head grid is too wide for the screen: see winrates.csv.\n".to_owned()
    });
    let notes = summary::notes(board).map(|note| style(note).dim().to_string());
    // A test has its own verdict.
    let conclusion = summary::conclusion(board).filter(|_| analysis.test.is_none());
    let conclusion = conclusion.map(|conclusion| style(conclusion).bold().to_string());
    let footer: String = conclusion
        .into_iter()
        .chain(summary::shares(board))
        .chain(notes)
        .map(|line| format!("  {line}\n"))
        .collect();
    let parts = [heading, sheet(&summary::standings(board)), grid, footer];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A sheet in aligned columns.
pub(super) fn sheet(sheet: &Sheet) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(&sheet.header).add_rows(&sheet.rows);
    for (i, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if i < sheet.labels { CellAlignment::Left } else { CellAlignment::Right });
    }
    let line = |(i, line): (usize, String)| match i {
        0 => format!("{}\n", style(line.trim_end()).dim()),
        _ => format!("{}\n", line.trim_end()),
    };
    table.lines().enumerate().map(line).collect()
}
