//! The page and the charts of a review. They are drawn from `review.csv` and `review.json`, so that `plot` can draw them again.

use std::collections::BTreeMap;
use std::path::Path;

use maud::html;
use serde::{Deserialize, Serialize};

use super::marks::{AgentReview, Cause, GameReview, Mark, Review, ReviewedMove, Summary};
use super::tables::{read_summary, review_findings, summary_table};
use crate::arena::folder::{Folder, files};
use crate::error::{Error, Result};
use crate::game::{Outcome, Rules, Side};
use crate::records::text;
use crate::render::charts::Chart;
use crate::render::charts::parts::{Axis, MOST_AGENTS, ROW, WIDTH, the_top_of};
use crate::render::charts::scene::Scene;
use crate::render::colour::{BAD, Colour, GREY, PALETTE};
use crate::render::files::{Drawing, write_charts};
use crate::render::labels::labels;
use crate::render::page::viewer::{GameResult, Graph, MoveMark, ShownGame, Viewer, point};
use crate::render::page::{Heading, document, figure, games_on_boards, table_card, tabs};
use crate::render::text_tables::listed;
use crate::sorting::{Order, distinct};

pub(super) const PAGE_DATA: &str = "review.json";
const MOST_PAGE_DATA_MB: u64 = 256;
/// The title names so many inputs at most.
const MOST_SOURCES: usize = 3;
/// By [`Mark`].
const COLOURS: [Colour; 3] = [GREY, PALETTE[4], BAD];

/// What the page shows beyond `review.csv`.
#[derive(Serialize, Deserialize)]
pub(super) struct PageData {
    /// The names of the runs and files that were reviewed.
    sources: Vec<String>,
    games: u64,
    findings: Vec<String>,
    warnings: Vec<String>,
    /// By their boards' titles.
    viewers: BTreeMap<String, Viewer>,
}

impl PageData {
    pub fn new(review: &Review, sources: Vec<String>, warnings: Vec<String>) -> Self {
        let boards = review.boards();
        let viewers = boards.len();
        let viewer = |(rules, mut games): (Rules, Vec<&GameReview>)| {
            games.order_by_key(|game| {
                !game.turning_point().is_some_and(|index| review.concerns(game.mover(&game.moves[index])))
            });
            (rules.to_string(), viewer_of_reviews(&games, review.agent.as_deref(), viewers))
        };
        Self {
            sources,
            games: review.games.len() as u64,
            findings: review_findings(review),
            warnings,
            viewers: boards.into_iter().map(viewer).collect(),
        }
    }

    /// `None` for a review of release 2, which kept its games in its page alone.
    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(PAGE_DATA);
        let damaged =
            |error| Error::input(format!("{} is damaged ({error}): review the games again", path.display()));
        let parse = || serde_json::from_str(&text::read(&path, MOST_PAGE_DATA_MB)?).map_err(damaged);
        path.exists().then(parse).transpose()
    }
}

/// All that a review's page and charts are drawn from.
pub(crate) struct StoredReview {
    boards: Summary,
    page: Option<PageData>,
}

impl StoredReview {
    pub fn read(folder: &Path) -> Result<Self> {
        Ok(Self { boards: read_summary(folder)?, page: PageData::read(folder)? })
    }

    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    pub fn draw(&self, folder: &Folder, drawing: Drawing) -> Result<()> {
        let charts = Vec::from_iter(self.boards.iter().map(|(rules, agents)| marks_chart(*rules, agents)));
        write_charts(&charts, folder, drawing)?;
        self.page
            .iter()
            .try_for_each(|data| folder.write(files::PAGE, self.to_html(data, &charts).as_bytes()))
    }

    fn to_html(
        &self,
        PageData { sources, games, findings, warnings, viewers }: &PageData,
        charts: &[Chart],
    ) -> String {
        let panels = self.boards.iter().zip(charts).map(|(board @ (rules, _), chart)| {
            html! {
                h2 { (rules) }
                div.cards { (table_card("Marked moves", &summary_table(std::slice::from_ref(board)), None)) (figure(chart)) }
                @if let Some(viewer) = viewers.get(&rules.to_string()) {
                    (viewer.of_games(*rules, "turning_points.csv has every marked move, and a review with --agent shows more of one agent's games."))
                }
            }
        });
        let title = match &sources[..] {
            [first, rest @ ..] if sources.len() > MOST_SOURCES => {
                format!("A review of {first} and {} more", rest.len())
            }
            _ => format!("A review of {}", listed(sources)),
        };
        let subtitle = games_on_boards(*games, self.boards.len());
        let heading =
            Heading { kind: "review", title: &title, subtitle: &subtitle, answer: findings, warnings };
        document(
            heading,
            tabs(&Vec::from_iter(self.boards.iter().map(|(rules, _)| rules.to_string())), panels),
        )
    }
}

/// How often each agent's moves were marked, the most careful first.
fn marks_chart(rules: Rules, agents: &[(String, AgentReview)]) -> Chart {
    let rates =
        |agent: &AgentReview| agent.marks.map(|marks| 100.0 * marks as f64 / agent.moves.max(1) as f64);
    let mut rows = Vec::from_iter(
        agents.iter().map(|(name, agent)| (name.as_str(), rates(agent), rates(agent).iter().sum::<f64>())),
    );
    rows.order_by(|one, other| one.2.total_cmp(&other.2));
    let hint = format!("Lower is better{}", the_top_of(rows.len()));
    rows.truncate(MOST_AGENTS);
    let mut scene = Scene::new(&format!("Marks for every 100 moves, {rules}"), &hint);
    scene.rows_with_figures(
        &labels(rows.iter().map(|row| row.0)),
        &Vec::from_iter(rows.iter().map(|row| format!("{:.1}", row.2))),
    );
    let bottom = rows.len() as f64 * ROW;
    let x = Axis { values: [0.0, rows.iter().map(|row| row.2).fold(1.0, f64::max)], pixels: [0.0, WIDTH] };
    scene.x_axis(x, [0.0, bottom], 1.0, "marks for every 100 moves", |marks| format!("{marks:.0}"));
    for (row, (_, rates, _)) in rows.iter().enumerate() {
        let mut left = 0.0;
        for (rate, colour) in rates.iter().zip(COLOURS).rev() {
            scene.fill((left, row as f64 * ROW + 4.0), (x.at(*rate), ROW - 8.0), colour);
            left += x.at(*rate);
        }
    }
    scene.legend((0.0, bottom + 58.0), Mark::ALL.map(Mark::name).into_iter().zip(COLOURS).rev());
    Chart { stem: format!("{}-{}", files::MARKS_CHART, rules.label()), board: None, scene }
}

/// Some games on one board, to be seen from the side of `agent`, in one of so many `viewers` on a page.
pub(crate) fn viewer_of_reviews(games: &[&GameReview], agent: Option<&str>, viewers: usize) -> Viewer {
    let names = distinct(games.iter().flat_map(|game| game.record.names()));
    let result = |game: &&GameReview| GameResult {
        players: game.record.names().map(|name| names.partition_point(|other| *other < name)),
        winner: game.outcome.and_then(Outcome::winner).map(Side::index),
    };
    let results = Vec::from_iter(games.iter().map(result));
    let mut viewer =
        Viewer::new(&names, &results, None, viewers, |index| show(games[index], results[index].players));
    viewer.agent = names.iter().position(|name| Some(*name) == agent);
    viewer
}

fn show(game: &GameReview, players: [usize; 2]) -> ShownGame {
    let GameReview { rules, record, moves, .. } = game;
    let turn = game.turning_point().map(|index| moves[index].ply);
    let start = point(record.opening_plies, Side::Black, game.opening_score);
    let points =
        [start].into_iter().chain(moves.iter().map(|one| point(one.ply, one.side(), one.after))).collect();
    let mark = |ReviewedMove { ply, before, after, better, mark, is_proved, .. }: &ReviewedMove| {
        let name = mark.as_ref()?.name();
        let verdict = format!(
            "{}Marked as {name}, {}: its expected score fell from {:.0}% to {:.0}%.",
            if turn == Some(*ply) { "This lost the game. " } else { "" },
            if *is_proved { "proved" } else { "in expert's opinion" },
            100.0 * before,
            100.0 * after
        );
        Some((*ply, MoveMark::new(*rules, name, &verdict, *better)))
    };
    ShownGame {
        number: record.number.unwrap_or(0),
        opening: record.opening_plies,
        why: if game.cause == Some(Cause::Opening) { "decided by the opening" } else { "" }.to_owned(),
        graphs: vec![Graph { by: "the review".to_owned(), points }],
        marks: moves.iter().filter_map(mark).collect(),
        turn,
        ..ShownGame::new(*rules, players, &record.moves, game.outcome, &record.annotations)
    }
}
