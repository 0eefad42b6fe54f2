//! The page of a run or a report: the answer, and a tab for each board.

use maud::{Markup, html};

use super::samples::viewer_of_samples;
use super::{Heading, breakable, document, figure, games_on_boards, table, table_card, tabs};
use crate::arena::standings::{BoardStandings, Matchup, Standings};
use crate::game::Reason;
use crate::render::board::BoardArt;
use crate::render::charts::Chart;
use crate::render::charts::parts::{MOST_AGENTS, names};
use crate::render::colour::Colour;
use crate::render::findings::findings;
use crate::render::text_tables::{self, TextTable, percent, whole_percent};
use crate::units::{counted, grouped};

/// Beyond this many agents, a table of scores leaves out their margins.
const MOST_WITH_MARGINS: usize = 6;
/// A phone has room for so many characters of agents' scores side by side...
const MOST_ON_A_PHONE: usize = 28;
/// ...and each takes at least so many.
const NARROWEST: usize = 7;
/// The title names the agents if that takes no more characters than this.
const MOST_IN_TITLE: usize = 50;
/// The table across boards has so many rows at most.
const MOST_IN_OVERVIEW: usize = 200;

/// `settings` are those of the experiment as TOML, if there is just one.
pub(crate) fn standings_page(
    standings: &Standings,
    charts: &[Chart],
    warnings: &[String],
    settings: Option<&str>,
) -> String {
    let boards = &standings.boards;
    let figures = |board: Option<usize>| {
        // The matrix shows what a heatmap would.
        let own = charts.iter().filter(|chart| chart.board == board && !chart.stem.starts_with("heatmap"));
        html! { @for chart in own { (figure(chart)) } }
    };
    let panels =
        boards.iter().enumerate().map(|(index, board)| section(board, figures(Some(index)), boards.len()));
    let titles = text_tables::short_titles(standings);
    let content = html! {
        @if let Some(test) = &standings.test { @for line in &text_tables::verdict(standings, test)[1..] { p.note { (line) } } }
        div.cards { (overview(standings, &titles)) (figures(None)) }
        (tabs(&titles, panels))
        @if let Some(settings) = settings {
            details.card #repeat {
                summary { "Repeat this" }
                p.note { "The run's own run.toml repeats it, and says how any engine is started." }
                pre { (settings) }
            }
        }
    };
    let subtitle = games_on_boards(standings.games(), boards.len());
    let heading = Heading {
        kind: "report",
        title: &title(standings),
        subtitle: &subtitle,
        answer: &findings(standings),
        warnings,
    };
    document(heading, content)
}

fn title(standings: &Standings) -> String {
    let agents = standings.agents();
    let named = match standings.boards.first() {
        Some(board) if standings.is_survey() => format!("{} against itself", board.matchups[0].agents[0]),
        _ if agents.len() == 2 => agents.join(" against "),
        _ => text_tables::listed(&agents),
    };
    if (1..=MOST_IN_TITLE).contains(&named.chars().count()) {
        named
    } else {
        format!("A tournament of {}", counted(agents.len() as u64, "agent"))
    }
}

/// A row for each board, if there are several. A narrow screen gets a smaller table.
fn overview(standings: &Standings, titles: &[String]) -> Markup {
    let boards = standings.boards.len();
    let card = |title: &str, mut text: TextTable| {
        text.rows.truncate(MOST_IN_OVERVIEW);
        text.rows.iter_mut().zip(titles).for_each(|(row, title)| row[0].clone_from(title));
        table_card(
            title,
            &text,
            (boards > MOST_IN_OVERVIEW).then(|| format!("The first {MOST_IN_OVERVIEW} boards")),
        )
    };
    let leaders = || card("The leaders on each board", text_tables::leaders(standings));
    let scores = |compact| card("Scores on each board", text_tables::scores(standings, compact));
    let agents = standings.agents();
    let fits_a_phone =
        agents.iter().map(|name| name.chars().count().max(NARROWEST)).sum::<usize>() <= MOST_ON_A_PHONE;
    html! {
        @if boards <= 1 {
        } @else if standings.is_survey() {
            (card("Who wins on each board", text_tables::colours(&standings.boards)))
        } @else if agents.len() > MOST_WITH_MARGINS {
            (leaders())
        } @else {
            div.wide { (scores(false)) }
            div.narrow { @if fits_a_phone { (scores(true)) } @else { (leaders()) } }
        }
    }
}

/// One of so many `boards`.
fn section(board: &BoardStandings, figures: Markup, boards: usize) -> Markup {
    let viewer = viewer_of_samples(board, boards);
    let sides = board.rules.map_or(["black", "white"], |rules| BoardArt::new(rules).sides());
    html! {
        h2 { (board.title()) }
        p.note { (text_tables::subtitle(board)) @if let Some(shares) = text_tables::shares(board, sides) { "; " (shares) }
            @if sides[0] != "black" { ". " "In tables and charts, " (sides[0]) " is black and " (sides[1]) " is white." } }
        div.cards {
            (table_card("Standings", &text_tables::standings(board), text_tables::notes(board)))
            @if board.ranking.len() <= MOST_AGENTS { (matrix(board, viewer.is_some())) }
        }
        @if let Some(viewer) = viewer { (viewer) }
        div.cards { (figures) }
        details.card { summary { "How games ended" } (table(&endings(board))) }
    }
}

/// Each row's score against each column. With `has_games`, a score is a button that leads to them.
fn matrix(board: &BoardStandings, has_games: bool) -> Markup {
    let agents = Vec::from_iter(board.ranking.iter().map(|standing| standing.name.as_str()));
    let names = names(board);
    let compact = agents.len() > MOST_WITH_MARGINS;
    let button = |matchup: &Matchup, [row, col]: [usize; 2]| {
        let estimate = matchup.estimate(agents[row]);
        let colour = Colour::of_score(estimate.score);
        let score = text_tables::score(estimate, false);
        let (share, margin) = score.split_once(' ').unwrap_or_default();
        html! {
            button type="button" disabled[!has_games] data-pairing={ (row) " " (col) } title=[compact.then_some(&score)]
                style={ "--light:" (colour.light) ";--dark:" (colour.dark) } {
                @if compact { (whole_percent(estimate.score)) } @else { (share) " " small { (margin) } }
            }
        }
    };
    html! {
        div.card {
            h3 { "Head to head" }
            p.note { "The row's score against the column" @if compact { ", in percent" } "." @if has_games { " Choose one to see its games." } }
            div.scroll { table.matrix.compact[compact] style={ "--agents:" (agents.len()) } {
                tr { td {} @for (name, rank) in agents.iter().zip(1..) { th scope="col" title=(name) { strong { (rank) } " " span { (breakable(&names[rank - 1])) } } } }
                @for (row, standing) in board.ranking.iter().enumerate() {
                    tr {
                        th scope="row" title=(standing.name) { div { strong { (row + 1) } span { (breakable(&names[row])) } } }
                        @for (col, opponent) in agents.iter().enumerate() {
                            @let matchup = standing.matchups.iter().find(|matchup| matchup.opponent(agents[row]) == *opponent);
                            td { @if let Some(matchup) = matchup { (button(matchup, [row, col])) } }
                        }
                    }
                }
            } }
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
