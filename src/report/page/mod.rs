//! `report.html`: one page that needs no other file and no network.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::charts::Chart;
use super::text_tables::{self, TextTable, percent};
use crate::board::Reason;
use crate::formats::parse_cells;
use crate::rate::Ratings;
use crate::standings::{BoardStandings, Standings};
use crate::units::{counted, grouped};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("viewer.js");
/// A board offers this many sample games at most.
const MOST_SAMPLES: usize = 200;
/// Beyond this the heatmap says more than a table of margins would.
const MOST_GRID_AGENTS: usize = 12;

/// Where results came from.
pub(crate) struct Provenance {
    /// The command that gives them again.
    pub command: String,
    /// The experiment as TOML, if there is just one.
    pub experiment: Option<String>,
}

pub(crate) fn page(
    standings: &Standings,
    charts: &[Chart],
    warnings: &[String],
    provenance: &Provenance,
) -> String {
    let shows_scores = text_tables::is_sweep(standings) && standings.agents().len() <= MOST_GRID_AGENTS;
    let content = html! {
        p { (counted(standings.games(), "game")) " on " (counted(standings.boards.len() as u64, "board")) }
        nav {
            @for (index, board) in standings.boards.iter().enumerate() {
                a href={ "#board-" (index) } { (board.title()) } " "
            }
            a href="#repeat" { "Repeat this" }
        }
        @for warning in warnings { p.warning { "Warning: " (warning) } }
        @if let Some(test) = &standings.test {
            h2 { "Sequential test" }
            @for line in text_tables::verdict(standings, test) { p { (line) } }
        }
        @if standings.is_survey() {
            (table(&text_tables::colours(&standings.boards)))
        } @else if shows_scores {
            h2 { "Scores across boards" }
            (table(&text_tables::scores(standings, false)))
        }
        (figures(charts, None))
        @for (index, board) in standings.boards.iter().enumerate() {
            section id={ "board-" (index) } {
                (section(board, standings.test.is_some(), figures(charts, Some(index))))
            }
        }
        h2 #repeat { "Repeat this" }
        pre { (provenance.command) }
        @if let Some(toml) = &provenance.experiment { details { summary { "run.toml" } pre { (toml) } } }
        script { (PreEscaped(SCRIPT)) }
    };
    document("kinarow report", content)
}

/// The page of `kinarow rate`.
pub(crate) fn ratings_page(ratings: &Ratings, charts: &[Chart]) -> String {
    let mut rows = Vec::from_iter(&ratings.rows);
    rows.sort_by_key(|row| row.step);
    let mut placements = text_tables::placements(&rows);
    placements.header.insert(1, "stands".to_owned());
    placements.rows.iter_mut().zip(&rows).for_each(|(cells, row)| cells.insert(1, row.note.clone()));
    let rungs = ratings.scale.rungs.iter().rev();
    let rungs =
        rungs.map(|rung| vec![rung.spec.clone(), rung.revision.to_string(), text_tables::signed(rung.elo)]);
    let header = ["rung", "revision", "elo"].map(str::to_owned).to_vec();
    let content = html! {
        p { (text_tables::scale_title(ratings)) }
        (figures(charts, None))
        @for warning in rows.iter().flat_map(|row| &row.warnings) { p.warning { "Warning: " (warning) } }
        (table(&TextTable { labels: 2, ..placements }))
        h2 { "The scale" }
        p {
            "Each rung is rated against the one below, from seeded games, so it is the same on every machine."
            @if !ratings.scale.is_complete() { " Higher rungs are worked out when an agent needs them." }
        }
        (table(&TextTable { header, rows: rungs.collect(), labels: 1 }))
    };
    document("kinarow ratings", content)
}

fn document(title: &str, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            link rel="icon" href="data:,";
            title { (title) }
            style { (PreEscaped(STYLE)) }
            body {
                h1 { (title) }
                (content)
                footer { "Written by kinarow " (crate::VERSION) }
            }
        }
    };
    page.into_string()
}

fn section(board: &BoardStandings, has_verdict: bool, figures: Markup) -> Markup {
    html! {
        h2 { (board.title()) }
        p { (text_tables::subtitle(board)) }
        @if let Some(text) = text_tables::conclusion(board).filter(|_| !has_verdict) { p { (text) } }
        (table(&text_tables::standings(board)))
        @for note in text_tables::notes(board) { p.note { (note) } }
        @if board.ranking.len() <= MOST_GRID_AGENTS { (table(&text_tables::head_to_head(board, false))) }
        (figures)
        h3 { "How games ended" }
        @if let Some(shares) = text_tables::shares(board) { p { (shares) } }
        (table(&endings(board)))
        @if let Some(games) = sample_games(board) {
            h3 { "Sample games" }
            div.viewer data-games=(games) {}
        }
    }
}

fn endings(board: &BoardStandings) -> TextTable {
    let known: u64 = Reason::ALL.into_iter().map(|reason| board.endings(reason)).sum();
    let counts = Reason::ALL
        .map(|reason| (reason.name(), board.endings(reason)))
        .into_iter()
        .chain([("unknown", board.games() - known)]);
    let row = |(reason, games): (&str, u64)| {
        vec![reason.to_owned(), grouped(games), percent(games as f64 / board.games() as f64)]
    };
    TextTable {
        header: ["reason", "games", "share"].map(str::to_owned).to_vec(),
        rows: counts.filter(|&(_, games)| games > 0).map(row).collect(),
        labels: 1,
    }
}

/// The sample games as data, which the page's script builds a board around.
fn sample_games(board: &BoardStandings) -> Option<String> {
    let each = (MOST_SAMPLES / board.matchups.len()).max(1);
    let samples = board
        .matchups
        .iter()
        .flat_map(|matchup| matchup.tally.samples.iter().take(each).map(move |sample| (matchup, sample)));
    let games = samples.take(MOST_SAMPLES).filter_map(|(matchup, sample)| {
        let (mut moves, outcome) = (Vec::new(), sample.summary.outcome);
        parse_cells(&sample.moves, &mut moves).ok()?;
        Some(json!({
            "game": sample.game,
            "black": matchup.agents.get(sample.black_seat)?,
            "white": matchup.agents.get(sample.black_seat ^ 1)?,
            "result": outcome.result(),
            "reason": outcome.reason().name(),
            "opening": sample.summary.opening_plies,
            "moves": moves.iter().map(|cell| [cell.row(), cell.col()]).collect::<Vec<_>>(),
        }))
    });
    let games: Vec<Value> = games.collect();
    let rules = board.rules.filter(|_| !games.is_empty())?;
    Some(json!({ "rows": rules.rows(), "cols": rules.cols(), "games": games }).to_string())
}

fn figures(charts: &[Chart], board: Option<usize>) -> Markup {
    html! {
        div.charts {
            @for chart in charts.iter().filter(|chart| chart.board == board) {
                figure id=(chart.stem) { (PreEscaped(&chart.svg)) }
            }
        }
    }
}

fn table(text: &TextTable) -> Markup {
    let class = |column: usize| (column >= text.labels).then_some("figure");
    html! {
        div.table { table {
            tr { @for (column, cell) in text.header.iter().enumerate() { th class=[class(column)] { (cell) } } }
            @for row in &text.rows {
                tr { @for (column, cell) in row.iter().enumerate() { td class=[class(column)] { (cell) } } }
            }
        } }
    }
}
