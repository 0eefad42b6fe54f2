//! `report.html`: one page that needs no other file and no network.

use serde_json::{Value, json};

use super::analysis::{Analysis, BoardAnalysis};
use super::charts::Chart;
use super::summary::{self, Sheet, percent};
use super::{sweep, verdict};
use crate::board::Reason;
use crate::record::parse_cells;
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
    analysis: &Analysis<'_>,
    charts: &[Chart],
    warnings: &[String],
    provenance: &Provenance,
) -> String {
    let mut body = String::from("<h1>kinarow report</h1>\n");
    body += &element(
        "p",
        &format!(
            "{} on {}",
            counted(analysis.games(), "game"),
            counted(analysis.boards.len() as u64, "board")
        ),
    );
    let link = |(index, board): (usize, &BoardAnalysis<'_>)| {
        format!("<a href=\"#board-{index}\">{}</a>\n", escape(&board.title()))
    };
    body += &format!(
        "<nav>{}<a href=\"#repeat\">Repeat this</a></nav>\n",
        analysis.boards.iter().enumerate().map(link).collect::<String>()
    );
    body.extend(
        warnings.iter().map(|warning| format!("<p class=\"warning\">Warning: {}</p>\n", escape(warning))),
    );
    if let Some(test) = analysis.test {
        body += &element("h2", "Sequential test");
        body.extend(verdict::lines(analysis, test).iter().map(|line| element("p", line)));
    }
    if analysis.is_survey() {
        body += &table(&sweep::colours(&analysis.boards));
    } else if sweep::is_sweep(analysis) && analysis.agents().len() <= MOST_GRID_AGENTS {
        let scores = sweep::scores(analysis, false);
        body += &(element("h2", "Scores across boards") + &table(&scores));
    }
    body += &figures(charts, None);
    for (index, board) in analysis.boards.iter().enumerate() {
        body += &format!(
            "<section id=\"board-{index}\">\n{}</section>\n",
            section(board, analysis.test.is_some(), &figures(charts, Some(index)))
        );
    }
    body += &format!("<h2 id=\"repeat\">Repeat this</h2>\n{}", element("pre", &provenance.command));
    body.extend(
        provenance
            .experiment
            .iter()
            .map(|toml| format!("<details><summary>run.toml</summary>{}</details>\n", element("pre", toml))),
    );
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>kinarow report</title>\n<style>\n{STYLE}</style>\n<body>\n{body}\
         <footer>Written by kinarow {}</footer>\n<script>\n{SCRIPT}</script>\n</body>\n</html>\n",
        crate::release::VERSION
    )
}

fn section(board: &BoardAnalysis<'_>, has_verdict: bool, figures: &str) -> String {
    let mut html = element("h2", &board.title()) + &element("p", &summary::subtitle(board));
    html.extend(summary::conclusion(board).filter(|_| !has_verdict).map(|text| element("p", &text)));
    html += &table(&summary::standings(board));
    html.extend(summary::notes(board).map(|note| format!("<p class=\"note\">{}</p>\n", escape(&note))));
    if board.standings.len() <= MOST_GRID_AGENTS {
        html += &table(&summary::head_to_head(board, false));
    }
    html += figures;
    html += &element("h3", "How games ended");
    html.extend(summary::shares(board).map(|shares| element("p", &shares)));
    html + &table(&endings(board)) + &viewer(board)
}

fn endings(board: &BoardAnalysis<'_>) -> Sheet {
    let known: u64 = Reason::ALL.into_iter().map(|reason| board.endings(reason)).sum();
    let counts = Reason::ALL
        .map(|reason| (reason.name(), board.endings(reason)))
        .into_iter()
        .chain([("unknown", board.games() - known)]);
    let row = |(reason, games): (&str, u64)| {
        vec![reason.to_owned(), grouped(games), percent(games as f64 / board.games() as f64)]
    };
    Sheet {
        header: ["reason", "games", "share"].map(str::to_owned).to_vec(),
        rows: counts.filter(|&(_, games)| games > 0).map(row).collect(),
        labels: 1,
    }
}

/// The sample games as data, which the page's script builds a board around.
fn viewer(board: &BoardAnalysis<'_>) -> String {
    let each = (MOST_SAMPLES / board.contests.len()).max(1);
    let samples = board
        .contests
        .iter()
        .flat_map(|contest| contest.tally.samples.iter().take(each).map(move |sample| (contest, sample)));
    let games = samples.take(MOST_SAMPLES).filter_map(|(contest, sample)| {
        let (mut moves, outcome) = (Vec::new(), sample.summary.outcome);
        parse_cells(&sample.moves, &mut moves).ok()?;
        Some(json!({
            "game": sample.game,
            "black": contest.agents.get(sample.black_seat)?,
            "white": contest.agents.get(sample.black_seat ^ 1)?,
            "result": outcome.result(),
            "reason": outcome.reason().name(),
            "opening": sample.summary.opening_plies,
            "moves": moves.iter().map(|cell| [cell.row(), cell.col()]).collect::<Vec<_>>(),
        }))
    });
    let games: Vec<Value> = games.collect();
    let Some(rules) = board.rules.filter(|_| !games.is_empty()) else { return String::new() };
    let data = json!({ "rows": rules.rows(), "cols": rules.cols(), "games": games });
    format!(
        "<h3>Sample games</h3>\n<div class=\"viewer\" data-games=\"{}\"></div>\n",
        escape(&data.to_string())
    )
}

fn figures(charts: &[Chart], board: Option<usize>) -> String {
    let figure = |chart: &Chart| format!("<figure id=\"{}\">{}</figure>\n", chart.stem, chart.svg);
    format!(
        "<div class=\"charts\">\n{}</div>\n",
        charts.iter().filter(|chart| chart.board == board).map(figure).collect::<String>()
    )
}

fn table(sheet: &Sheet) -> String {
    let row = |tag: &str, cells: &[String]| {
        let class = |i| if i < sheet.labels { "" } else { " class=\"figure\"" };
        let cells =
            cells.iter().enumerate().map(|(i, cell)| format!("<{tag}{}>{}</{tag}>", class(i), escape(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let rows: String = sheet.rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=\"table\"><table>\n{}{rows}</table></div>\n", row("th", &sheet.header))
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>\n", escape(text))
}

/// Text made safe for an element or a double-quoted attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
