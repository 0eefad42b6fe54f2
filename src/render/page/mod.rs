//! `report.html`: one page that needs no other file and no network.

pub(crate) mod games;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts::{Chart, ink_on, shade};
use super::findings::findings;
use super::text_tables::{self, TextTable, percent};
use crate::arena::standings::{BoardStandings, Standings};
use crate::error::{Spelling, spelled};
use crate::game::Reason;
use crate::units::{counted, grouped};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = concat!(include_str!("tabs.js"), include_str!("viewer.js"));
/// A page holds about this many games at most, or a third as many if they are reviewed.
pub(crate) const MOST_GAMES: usize = 3000;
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
    let boards = &standings.boards;
    let agents = standings.agents().len();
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

pub(crate) fn document(title: &str, content: Markup) -> String {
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

pub(crate) fn answer(sentences: &[String]) -> Markup {
    html! { @if !sentences.is_empty() { div.answer { @for sentence in sentences { p { (sentence) } } } } }
}

pub(crate) fn warning_list(warnings: &[String]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            details.warnings open[warnings.len() <= 2] {
                summary { (counted(warnings.len() as u64, "warning")) }
                @for warning in warnings { p { (spelled(warning, Spelling::Flags)) } }
            }
        }
    }
}

/// The script shows one panel at a time. Without it, and in print, they follow each other.
pub(crate) fn tabs(titles: &[String], panels: impl Iterator<Item = Markup>) -> Markup {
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

pub(crate) fn figures(charts: &[Chart], board: Option<usize>) -> Markup {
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

pub(crate) fn table(text: &TextTable) -> Markup {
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
