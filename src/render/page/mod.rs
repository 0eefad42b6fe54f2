//! `report.html`: one page that needs no other file and no network. These are the parts that any command's page is made of.

mod samples;
mod standings;
pub(crate) mod viewer;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts::Chart;
use super::picture::Medium;
use super::text_tables::TextTable;
use crate::error::{Spelling, spelled};
use crate::units::{counted, grouped};

pub(crate) use standings::standings_page;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = concat!(include_str!("viewer.js"), include_str!("place.js"));
/// A page gets no more tabs once they hold this much.
const MOST_BYTES_IN_TABS: usize = 6_000_000;
/// A chart shrinks no further than this to fit a narrow screen, and then scrolls.
const LEAST_SCALE: f64 = 0.52;
/// The columns that a narrow screen does without, in a table of agents.
const DETAILS: [&str; 13] = [
    "lead over next",
    "wins",
    "draws",
    "losses",
    "per move",
    "moves",
    "inaccuracies",
    "missed wins",
    "missed blocks",
    "unsettled",
    "fresh games",
    "stands",
    "games",
];

/// What a page begins with.
pub(crate) struct Heading<'a> {
    /// Such as `report`.
    pub kind: &'a str,
    pub title: &'a str,
    pub subtitle: &'a str,
    /// In a few sentences.
    pub answer: &'a [String],
    pub warnings: &'a [String],
}

pub(crate) fn document(
    Heading { kind, title, subtitle, answer, warnings }: Heading<'_>,
    content: Markup,
) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            link rel="icon" href="data:,";
            title { (title) " · kinarow " (kind) }
            style { (PreEscaped(STYLE)) }
            body {
                header { p.kind { "kinarow " (kind) } h1 { (title) } p.note { (subtitle) } }
                main {
                    @if !answer.is_empty() { div.answer { @for sentence in answer { p { (sentence) } } } }
                    @if !warnings.is_empty() {
                        details.warnings open[warnings.len() <= 2] {
                            summary { (counted(warnings.len() as u64, "warning")) }
                            @for warning in warnings { p { (spelled(warning, Spelling::Flags)) } }
                        }
                    }
                    (content)
                }
                footer { "Written by kinarow " (crate::VERSION) }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string()
}

pub(crate) fn games_on_boards(games: u64, boards: usize) -> String {
    let games = counted(games, "game");
    if boards > 1 { format!("{games} on {} boards", grouped(boards as u64)) } else { games }
}

/// A name that a line may break in, between the parts of a spec or a path.
fn breakable(name: &str) -> Markup {
    html! { @for (index, part) in name.split_inclusive([':', '/', '_']).enumerate() { @if index > 0 { wbr; } (part) } }
}

/// The script shows one panel at a time. Without it, and in print, they follow each other.
pub(crate) fn tabs(titles: &[String], panels: impl Iterator<Item = Markup>) -> Markup {
    let mut bytes = 0;
    let panels = Vec::from_iter(panels.take_while(|panel| {
        let has_room = bytes < MOST_BYTES_IN_TABS;
        bytes += panel.0.len();
        has_room
    }));
    html! {
        @if titles.len() > 1 {
            div role="tablist" {
                @for (index, title) in titles[..panels.len()].iter().enumerate() {
                    button role="tab" type="button" aria-controls={ "tab-" (index) } { (title) }
                }
            }
        }
        @if panels.len() < titles.len() {
            p.note { "The page has room for " (grouped(panels.len() as u64)) " of " (grouped(titles.len() as u64)) " tabs. The CSV tables beside it have the rest, and a run of fewer boards shows them all." }
        }
        @for (index, panel) in panels.iter().enumerate() {
            section id={ "tab-" (index) } role=[(titles.len() > 1).then_some("tabpanel")] aria-label=(titles[index]) { (panel) }
        }
    }
}

pub(crate) fn figure(Chart { stem, scene, .. }: &Chart) -> Markup {
    let picture = scene.picture(false);
    html! {
        figure.card id=(stem) style={ "--width:" (picture.size.0) "px;--least:" ((LEAST_SCALE * picture.size.0).round()) "px" } {
            figcaption { h3 { (scene.title) } p.note { (scene.subtitle) } }
            div.scroll { (picture.to_svg(Medium::Page)) }
        }
    }
}

pub(crate) fn table(text: &TextTable) -> Markup {
    let is_of_agents = text.header.iter().any(|name| name == "agent");
    let classes = Vec::from_iter(text.header.iter().enumerate().map(|(column, name)| {
        let kind = if column >= text.labels || name == "#" { "figure" } else { "name" };
        if is_of_agents && DETAILS.contains(&name.as_str()) {
            format!("{kind} detail")
        } else {
            kind.to_owned()
        }
    }));
    html! {
        div.scroll { table {
            tr { @for (cell, class) in text.header.iter().zip(&classes) { th class=(class) scope="col" { (cell) } } }
            @for row in &text.rows {
                tr { @for (cell, class) in row.iter().zip(&classes) { td class=(class) { @if class == "name" { (breakable(cell)) } @else { (cell) } } } }
            }
        } }
    }
}

/// A table in a card, with a title over it and notes under it.
pub(crate) fn table_card(title: &str, text: &TextTable, notes: impl IntoIterator<Item = String>) -> Markup {
    html! { div.card { h3 { (title) } (table(text)) @for note in notes { p.note { (note) } } } }
}
