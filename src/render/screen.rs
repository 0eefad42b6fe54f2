//! The results as text for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use console::{measure_text_width, style};

use super::findings::findings;
use super::text_tables::{self, TextTable};
use crate::arena::standings::{BoardStandings, Standings};
use crate::units::counted;

/// The characters of the narrowest column of scores. A table that cannot fit is not even laid out.
const NARROWEST: usize = 7;

/// The results, for a screen `width` columns wide: the answer, and then one board in full or a row for each.
pub(crate) fn render(standings: &Standings, width: usize) -> String {
    let mut parts = vec![paragraphs(&findings(standings), width)];
    parts.extend(
        standings
            .test
            .iter()
            .map(|test| format!("  {}\n", text_tables::verdict(standings, test)[1..].join("\n  "))),
    );
    parts.push(match &standings.boards[..] {
        [] => String::new(),
        [board] => render_board(standings, board, width),
        boards if standings.is_survey() => aligned(&text_tables::colours(boards)),
        _ => {
            let forms = [false, true].into_iter().filter(|_| NARROWEST * standings.agents().len() <= width);
            let mut scores = forms.map(|compact| aligned(&text_tables::scores(standings, compact)));
            let games = counted(standings.games(), "game");
            match scores.find(|scores| fits(scores, width)) {
                Some(scores) if standings.agents().len() > 2 => {
                    format!("{scores}  {games}. Each score is against all the other agents.\n")
                }
                scores => format!(
                    "{}  {games}.\n",
                    scores.unwrap_or_else(|| aligned(&text_tables::leaders(standings)))
                ),
            }
        }
    });
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

pub(crate) fn paragraphs(sentences: &[String], width: usize) -> String {
    let options = textwrap::Options::new(width.clamp(20, 110)).subsequent_indent("  ").break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    // A pipe's reader wants each sentence whole.
    let wrapped =
        |text: &String| if console::user_attended() { textwrap::fill(text, &options) } else { text.clone() };
    sentences.iter().map(|text| format!("{}\n", style(wrapped(text)).bold())).collect()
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
    let footer: String = text_tables::shares(board, ["black", "white"])
        .into_iter()
        .chain(notes)
        .map(|line| format!("  {line}\n"))
        .collect();
    let parts = [heading, aligned(&text_tables::standings(board)), grid, footer];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A table as text in aligned columns.
pub(crate) fn aligned(text: &TextTable) -> String {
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
