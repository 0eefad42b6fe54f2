//! The results as text for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use console::{measure_text_width, style};

use super::findings::{findings, review_findings};
use super::text_tables::{self, TextTable, percent};
use crate::experiment::Experiment;
use crate::grade::Grade;
use crate::rate::{Rated, Ratings};
use crate::review::Review;
use crate::standings::{BoardStandings, Standings, Tally, Wdl};
use crate::units::{abridged, counted, grouped};

/// The characters of the narrowest column of scores. A table that cannot fit is not even laid out.
const NARROWEST: usize = 7;
/// The most agents that are shown while a run goes on.
const MOST_SO_FAR: usize = 8;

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

fn paragraphs(sentences: &[String], width: usize) -> String {
    let options = textwrap::Options::new(width.clamp(20, 110)).subsequent_indent("  ").break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    // A pipe's reader wants each sentence whole.
    let wrapped =
        |text: &String| if console::user_attended() { textwrap::fill(text, &options) } else { text.clone() };
    sentences.iter().map(|text| format!("{}\n", style(wrapped(text)).bold())).collect()
}

/// Each agent's score over all boards in a run that goes on, as lines that each follow a line break.
pub(crate) fn render_so_far(experiment: &Experiment, tallies: &[Tally]) -> String {
    let mut agents =
        Vec::from_iter(experiment.entrants.iter().map(|entrant| (&entrant.name, Wdl::default())));
    for (pairing, tally) in experiment.pairings.iter().zip(tallies) {
        (0..2).for_each(|seat| agents[pairing.seats[seat]].1 += tally.wdl().for_seat(seat));
    }
    agents.retain(|(_, wdl)| wdl.games() > 0);
    agents.sort_by(|one, other| other.1.score().total_cmp(&one.1.score()));
    let row = |&(name, wdl): &(&String, Wdl)| {
        [
            [abridged(name, 40), percent(wdl.score())].to_vec(),
            [wdl.wins, wdl.draws, wdl.losses].map(grouped).to_vec(),
        ]
        .concat()
    };
    let header = ["so far", "score", "wins", "draws", "losses"].map(str::to_owned).to_vec();
    let table = TextTable { header, rows: agents.iter().take(MOST_SO_FAR).map(row).collect(), labels: 1 };
    if agents.is_empty() { String::new() } else { format!("\n{}", aligned(&table).trim_end()) }
}

pub(crate) fn render_review(review: &Review, width: usize) -> String {
    format!("{}\n{}", paragraphs(&review_findings(review), width), aligned(&text_tables::reviewed(review)))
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
    let footer: String =
        text_tables::shares(board).into_iter().chain(notes).map(|line| format!("  {line}\n")).collect();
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
pub(crate) fn render_ratings(ratings: &Ratings, rows: &[Rated]) -> String {
    let rows = &Vec::from_iter(rows);
    let notes: String = rows.iter().map(|row| format!("  {}: {}\n", row.title(), row.note)).collect();
    let matches = text_tables::matches_of_rated(rows)
        .map(|table| format!("\n{}\n\n{}", style(text_tables::HEAD_TO_HEAD).bold(), aligned(&table)));
    let (title, table) =
        (style(text_tables::scale_title(ratings)).bold(), aligned(&text_tables::placements(rows)));
    format!("{title}\n\n{table}\n{notes}{}", matches.unwrap_or_default())
}

/// One board's grades, for the screen.
pub(crate) fn render_grades(grades: &[Grade<'_>]) -> String {
    let set = grades[0].set;
    let (kind, key) = match set.is_exact() {
        true => ("that allow a blunder", "gives away a win or a draw"),
        false => (
            "with a forced win to keep or to prevent",
            "is proved to give a forced win away, or to allow one. The rate leaves out unsettled moves",
        ),
    };
    let row = |grade: &Grade<'_>| {
        let unsettled = (!set.is_exact()).then(|| grade.blunders().unsettled);
        let counts = [grade.missed_wins(), grade.missed_blocks()].into_iter().chain(unsettled);
        let counts = counts.chain([grade.blunders().blunders]).map(grouped);
        let rate = grade.blunders().rate().map(|rate| {
            [
                percent(rate.score),
                format!("{} to {}", percent(rate.interval.low), percent(rate.interval.high)),
            ]
        });
        [grade.agent.to_owned()].into_iter().chain(counts).chain(rate.unwrap_or_default()).collect()
    };
    let header = ["agent", "missed wins", "missed blocks", "unsettled", "blunders", "rate", "95% interval"];
    let header = header.into_iter().filter(|&name| name != "unsettled" || !set.is_exact()).map(str::to_owned);
    let table = TextTable { header: header.collect(), rows: grades.iter().map(row).collect(), labels: 1 };
    format!(
        "{}: {} {kind}\n\n{}\n  A blunder {key}. A missed win or block in one may be a blunder too.\n\n",
        set.rules,
        counted(grades[0].positions(), "position"),
        aligned(&table)
    )
}
