//! `report.html`: one page that needs no other file and no network.

mod games;

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts::{Chart, ink_on, shade};
use super::findings::{findings, review_findings};
use super::text_tables::{self, TextTable, percent};
use crate::board::{Reason, Rules};
use crate::rate::Ratings;
use crate::review::{GameReview, Review};
use crate::standings::{BoardStandings, Standings};
use crate::units::{counted, grouped};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = concat!(include_str!("tabs.js"), include_str!("viewer.js"));
/// A page holds about this many games at most, or a third as many if they are reviewed.
const MOST_GAMES: usize = 3000;
/// Beyond this many agents, a table of scores leaves out their margins...
const MOST_WITH_MARGINS: usize = 6;
/// ...and beyond this, it is left out itself.
const MOST_IN_MATRIX: usize = 40;
/// A chart shrinks no further than this to fit a narrow screen, and then scrolls.
const LEAST_SCALE: f64 = 0.72;

/// `settings` are those of the experiment as TOML, if there is just one.
pub(crate) fn page(
    standings: &Standings,
    charts: &[Chart],
    warnings: &[String],
    settings: Option<&str>,
) -> String {
    let (boards, agents) = (&standings.boards, standings.agents().len());
    let overview = match boards.len() {
        ..=1 => None,
        _ if standings.is_survey() => Some(text_tables::colours(boards)),
        _ if agents > MOST_WITH_MARGINS => Some(text_tables::leaders(standings)),
        _ => Some(text_tables::scores(standings, false)),
    };
    let games_each = MOST_GAMES / boards.iter().map(|board| board.matchups.len()).sum::<usize>().max(1);
    let panels = boards
        .iter()
        .enumerate()
        .map(|(index, board)| section(board, figures(charts, Some(index)), games_each));
    let content = html! {
        p.note { (counted(standings.games(), "game")) " on " (counted(boards.len() as u64, "board")) }
        (answer(&findings(standings)))
        @if let Some(test) = &standings.test { @for line in &text_tables::verdict(standings, test)[1..] { p.note { (line) } } }
        (warning_list(warnings))
        div.row { @if let Some(overview) = overview { (table(&overview)) } (figures(charts, None)) }
        (tabs(&text_tables::short_titles(standings), panels))
        @if let Some(settings) = settings {
            h2 #repeat { "Repeat this" }
            p.note { "The run's own run.toml repeats it, and says how any engine is started." }
            details { summary { "Settings" } pre { (settings) } }
        }
    };
    document("kinarow report", content)
}

/// The page of `kinarow review`.
pub(crate) fn review_page(review: &Review, warnings: &[String]) -> String {
    let mut boards = BTreeMap::<Rules, Vec<&GameReview>>::new();
    review.games.iter().for_each(|game| boards.entry(game.rules).or_default().push(game));
    let most = (MOST_GAMES / 3 / boards.len().max(1)).max(1);
    let panels = boards.iter().map(|(rules, games)| {
        html! {
            h2 { (rules) }
            @if games.len() > most { p.note { "The first " (most) " of " (counted(games.len() as u64, "game")) ", losses first" } }
            div.viewer data-games=(games::reviewed(review, games, most)) {}
        }
    });
    let content = html! {
        (answer(&review_findings(review)))
        (warning_list(warnings))
        (table(&text_tables::reviewed(review)))
        (tabs(&Vec::from_iter(boards.keys().map(Rules::to_string)), panels))
    };
    document("kinarow review", content)
}

/// The page of `kinarow rate`.
pub(crate) fn ratings_page(ratings: &Ratings, charts: &[Chart]) -> String {
    let mut rows = Vec::from_iter(&ratings.rows);
    rows.sort_by_key(|row| row.step);
    let mut placements = text_tables::placements(&rows);
    placements.header.insert(1, "stands".to_owned());
    placements.rows.iter_mut().zip(&rows).for_each(|(cells, row)| cells.insert(1, row.note.clone()));
    let rungs = ratings.scale.ranked().into_iter().rev();
    let rungs =
        rungs.map(|rung| vec![rung.spec.clone(), rung.revision.to_string(), text_tables::signed(rung.elo)]);
    let header = ["rung", "revision", "elo"].map(str::to_owned).to_vec();
    let content = html! {
        p { (text_tables::scale_title(ratings)) }
        @for warning in rows.iter().flat_map(|row| &row.warnings) { p.warnings { "Warning: " (warning) } }
        div.row { (figures(charts, None)) (table(&TextTable { labels: 2, ..placements })) }
        @if let Some(matches) = text_tables::matches_of_rated(&rows) { h2 { (text_tables::HEAD_TO_HEAD) } (table(&matches)) }
        h2 { "The scale" }
        p { "The rungs are rated from seeded games with no clock, so they are the same on every machine." }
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
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string()
}

fn answer(sentences: &[String]) -> Markup {
    html! { @if !sentences.is_empty() { div.answer { @for sentence in sentences { p { (sentence) } } } } }
}

fn warning_list(warnings: &[String]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            details.warnings open[warnings.len() <= 2] {
                summary { (counted(warnings.len() as u64, "warning")) }
                @for warning in warnings { p { (warning) } }
            }
        }
    }
}

/// The script shows one panel at a time. Without it, and in print, they follow each other.
fn tabs(titles: &[String], panels: impl Iterator<Item = Markup>) -> Markup {
    html! {
        @if titles.len() > 1 {
            div role="tablist" aria-label="Boards" {
                @for (index, title) in titles.iter().enumerate() {
                    button role="tab" type="button" aria-controls={ "board-" (index) } { (title) }
                }
            }
        }
        @for (index, panel) in panels.enumerate() {
            section id={ "board-" (index) } role=[(titles.len() > 1).then_some("tabpanel")] aria-label=(titles[index]) { (panel) }
        }
    }
}

fn section(board: &BoardStandings, figures: Markup, games_each: usize) -> Markup {
    let games = games::samples(board, games_each);
    html! {
        h2 { (board.title()) }
        p.note { (text_tables::subtitle(board)) @if let Some(shares) = text_tables::shares(board) { "; " (shares) } }
        (table(&text_tables::standings(board)))
        @for note in text_tables::notes(board) { p.note { (note) } }
        div.row {
            div.results {
                @if board.ranking.len() <= MOST_IN_MATRIX { (matrix(board, games.is_some())) }
                div.row { (figures) }
                details { summary { "How games ended" } (table(&endings(board))) }
            }
            @if let Some(games) = games { div.viewer data-games=(games) {} }
        }
    }
}

/// Each row's score against each column. With `has_games`, a score is a button that leads to them.
fn matrix(board: &BoardStandings, has_games: bool) -> Markup {
    let compact = board.ranking.len() > MOST_WITH_MARGINS;
    html! {
        h3 { "Score of the row against the column" }
        @if has_games { p.note { "Choose a score to see that pairing's games." } }
        div.table { table.matrix.compact[compact] {
            tr { td {} @for opponent in &board.ranking { th scope="col" { span { (opponent.name) } } } }
            @for (row, agent) in board.ranking.iter().enumerate() {
                tr {
                    th scope="row" { (agent.name) }
                    @for (col, opponent) in board.ranking.iter().enumerate() {
                        @if let Some(matchup) = agent.matchups.iter().find(|m| m.opponent(&agent.name) == opponent.name) {
                            @let colour = shade(matchup.wdl(&agent.name).score());
                            td { button type="button" disabled[!has_games] data-pairing={ (row) " " (col) }
                                style={ "background:" (colour) ";color:" (ink_on(colour)) } {
                                (text_tables::head_to_head_score(matchup, &agent.name, compact))
                            } }
                        } @else { td {} }
                    }
                }
            }
        } }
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

fn figures(charts: &[Chart], board: Option<usize>) -> Markup {
    html! {
        @for Chart { stem, scene, .. } in charts.iter().filter(|chart| chart.board == board) {
            @let picture = scene.picture(false);
            figure id=(stem) style={ "width:" (picture.size.0) "px;--least:" ((LEAST_SCALE * picture.size.0).round()) "px" } {
                figcaption { strong { (scene.title) } ". " (scene.subtitle) }
                div { (picture.to_svg()) }
            }
        }
    }
}

/// The columns that a narrow screen does without.
const DETAILS: [&str; 8] =
    ["#", "lead over next", "wins", "draws", "losses", "per move", "moves", "inaccuracies"];

fn table(text: &TextTable) -> Markup {
    let is_detail = |column: usize| {
        text.header.iter().any(|name| name == "agent") && DETAILS.contains(&text.header[column].as_str())
    };
    html! {
        div.table { table {
            tr { @for (i, cell) in text.header.iter().enumerate() { th.figure[i >= text.labels].detail[is_detail(i)] { (cell) } } }
            @for row in &text.rows {
                tr { @for (i, cell) in row.iter().enumerate() { td.figure[i >= text.labels].detail[is_detail(i)] { (cell) } } }
            }
        } }
    }
}
