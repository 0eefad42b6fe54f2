//! Grades for people: a ranked table, a chart, and a page with the mistakes on the board.

use std::path::{Path, PathBuf};

use maud::{Markup, html};

use super::marking::Blunders;
use super::positions::has_exact_values;
use super::tables::{AgentMarks, Marksheet, WORST, WorstMistake};
use super::test_position::Task;
use crate::arena::folder::{Folder, FolderKind, files};
use crate::error::Result;
use crate::game::Rules;
use crate::render::charts::Chart;
use crate::render::charts::parts::{Axis, MOST_AGENTS, ROW, WIDTH, the_top_of};
use crate::render::charts::scene::Scene;
use crate::render::colour::{BAD, INK};
use crate::render::files::{Drawing, write_charts};
use crate::render::labels::labels;
use crate::render::page::viewer::{GameResult, MoveMark, ShownGame, Viewer};
use crate::render::page::{Heading, document, figure, table_card, tabs};
use crate::render::text_tables::{TextTable, percent};
use crate::sorting::{Order, distinct};
use crate::units::{counted, grouped};

/// Only so many boards get a sentence.
const MOST_BOARDS: usize = 4;

/// Beside other results, the page has a name of its own.
pub(super) fn page_name(folder: &Path) -> Result<&'static str> {
    let is_alone = FolderKind::of(folder)?.is_none_or(|kind| kind == FolderKind::Grades);
    Ok(if is_alone { files::PAGE } else { files::GRADES_PAGE })
}

/// Writes the charts, and the page as `name`. It gives the page's path.
pub(crate) fn draw(
    marksheets: &[Marksheet],
    folder: &Folder,
    name: &str,
    drawing: Drawing,
) -> Result<PathBuf> {
    let charts = Vec::from_iter(marksheets.iter().map(Marksheet::chart));
    write_charts(&charts, folder, drawing)?;
    let panels = marksheets.iter().zip(&charts).map(|(sheet, chart)| sheet.section(chart, marksheets.len()));
    let agents = distinct(marksheets.iter().flat_map(|sheet| &sheet.agents).map(|agent| &agent.name));
    let heading = Heading {
        kind: "grades",
        title: &match agents.first() {
            Some(only) if agents.len() == 1 => format!("The mistakes of {only}"),
            _ => format!("The mistakes of {} agents", agents.len()),
        },
        subtitle: "Every agent answered the same positions",
        answer: &Vec::from_iter(marksheets.iter().take(MOST_BOARDS).map(Marksheet::finding)),
        warnings: &[],
    };
    let page = document(
        heading,
        tabs(&Vec::from_iter(marksheets.iter().map(|sheet| sheet.rules.to_string())), panels),
    );
    folder.write(name, page.as_bytes()).map(|()| folder.path().join(name))
}

fn rate(blunders: Blunders) -> String {
    blunders.rate().map(|rate| percent(rate.score)).unwrap_or_default()
}

impl Marksheet {
    pub fn positions(&self) -> u64 {
        self.agents[0].blunders.positions
    }

    /// What the table's words mean.
    pub fn key(&self) -> String {
        let blunder = if has_exact_values(self.rules) {
            "gives away a win or a draw"
        } else {
            "is proved to give a forced win away, or to allow one. The rate leaves out unsettled moves"
        };
        format!("A blunder {blunder}. A missed win or block in one may be a blunder too.")
    }

    pub fn table(&self) -> TextTable {
        let any = |has: fn(&AgentMarks) -> bool| self.agents.iter().any(has);
        let column = |name: &'static str, is_shown: bool, cell: fn(&AgentMarks) -> String| {
            is_shown.then_some((name, cell))
        };
        let has_unsettled = !has_exact_values(self.rules) || any(|agent| agent.blunders.unsettled > 0);
        let columns = [
            column("agent", true, |agent| agent.name.clone()),
            column("no answer", any(|agent| agent.misses[2] > 0), |agent| grouped(agent.misses[2])),
            column("missed wins", true, |agent| grouped(agent.misses[0])),
            column("missed blocks", true, |agent| grouped(agent.misses[1])),
            column("unsettled", has_unsettled, |agent| grouped(agent.blunders.unsettled)),
            column("blunders", true, |agent| grouped(agent.blunders.blunders)),
            column("rate", true, |agent| rate(agent.blunders)),
            column("95% interval", true, |agent| {
                let interval = agent.blunders.rate().map(|rate| rate.interval);
                interval
                    .map(|ends| format!("{} to {}", percent(ends.low), percent(ends.high)))
                    .unwrap_or_default()
            }),
        ];
        TextTable::ranking(&self.agents, columns.into_iter().flatten())
    }

    /// The agents with the lowest rate and the highest, or all that share either.
    fn finding(&self) -> String {
        let with_rate_of = |like: &AgentMarks| {
            let same =
                self.agents.iter().filter(|agent| rate(agent.blunders) == rate(like.blunders)).count() as u64;
            let others =
                if same > 1 { format!(" and {}", counted(same - 1, "other")) } else { String::new() };
            format!("{} ({}{others})", rate(like.blunders), like.name)
        };
        let mut rated = self.agents.iter().filter(|agent| agent.blunders.rate().is_some());
        let Some(best) = rated.next() else { return format!("On {}, no answer was settled.", self.rules) };
        let worst = rated.next_back().filter(|worst| rate(worst.blunders) != rate(best.blunders));
        let contrast =
            worst.map(|worst| format!(", and the highest {}", with_rate_of(worst))).unwrap_or_default();
        format!(
            "On {}, the {}rate of blunders is {}{contrast}.",
            self.rules,
            if worst.is_some() { "lowest " } else { "" },
            with_rate_of(best)
        )
    }

    /// Each agent's rate of blunders on each task.
    fn by_task(&self) -> TextTable {
        let mut tasks = Vec::from_iter(self.agents[0].by_task.keys());
        tasks.order_by_key(|task| (task.is_defence, task.depth.unwrap_or(u8::MAX)));
        let name = |task: &&Task| match task.depth {
            Some(depth) => format!("{} in {depth}", task.name()),
            None => format!("other {}", task.name()),
        };
        let row = |agent: &AgentMarks| {
            let rates = tasks.iter().map(|task| rate(agent.by_task.get(task).copied().unwrap_or_default()));
            [agent.name.clone()].into_iter().chain(rates).collect()
        };
        let header = ["agent".to_owned()].into_iter().chain(tasks.iter().map(name)).collect();
        TextTable { header, rows: self.agents.iter().map(row).collect(), labels: 1 }
    }

    fn chart(&self) -> Chart {
        let mut scene = Scene::new(
            &format!("Blunders, {}", self.rules),
            &format!("Lower is better; 95% intervals{}", the_top_of(self.agents.len())),
        );
        let agents = &self.agents[..self.agents.len().min(MOST_AGENTS)];
        let rates = Vec::from_iter(agents.iter().map(|agent| rate(agent.blunders)));
        scene.rows_with_figures(&labels(agents.iter().map(|agent| agent.name.as_str())), &rates);
        let x = Axis { values: [0.0, 100.0], pixels: [0.0, WIDTH] };
        scene.x_axis(x, [0.0, rates.len() as f64 * ROW], 1.0, "share of positions", |percent| {
            format!("{percent:.0}%")
        });
        for (row, agent) in agents.iter().enumerate() {
            let Some(rate) = agent.blunders.rate() else { continue };
            let y = (row as f64 + 0.5) * ROW;
            scene.fill((0.0, y - 8.0), (WIDTH * rate.score, 16.0), BAD);
            scene.line([rate.interval.low, rate.interval.high].map(|end| (x.at(100.0 * end), y)), INK, 2.0);
        }
        Chart { stem: format!("{}-{}", files::GRADES_CHART, self.rules.label()), board: None, scene }
    }

    /// One of so many `boards`.
    fn section(&self, chart: &Chart, boards: usize) -> Markup {
        let names = Vec::from_iter(self.agents.iter().map(|agent| agent.name.as_str()));
        let mistakes = self
            .agents
            .iter()
            .enumerate()
            .flat_map(|(agent, marks)| marks.worst.iter().zip(1..).map(move |own| (agent, own)));
        let mistakes = Vec::from_iter(mistakes);
        let results = Vec::from_iter(
            mistakes.iter().map(|&(agent, _)| GameResult { players: [agent; 2], winner: None }),
        );
        let mut viewer = Viewer::new(&names, &results, None, boards, |index| {
            let (agent, (mistake, number)) = mistakes[index];
            ShownGame { number, ..mistake.shown(self.rules, agent) }
        });
        viewer.is_partial = true;
        let by_task = self.by_task();
        let depths = "A win is to be kept, and a defence is to prevent one. The number is the moves that the winner needs.";
        html! {
            h2 { (self.rules) }
            p.note { (counted(self.positions(), "position")) }
            div.cards { (table_card("Grades", &self.table(), [self.key()])) (figure(chart)) }
            @if !mistakes.is_empty() {
                (viewer.of_mistakes(self.rules, &format!("The page and mistakes.csv have each agent's {WORST} worst.")))
            }
            @if by_task.header.len() > 1 { (table_card("Blunders by depth", &by_task, [depths.to_owned()])) }
        }
    }
}

impl WorstMistake {
    fn shown(&self, rules: Rules, agent: usize) -> ShownGame {
        let blunder = self.blunder.split_once("_to_").map(|values| match values {
            ("unknown", _) => "allows a forced win".to_owned(),
            (had, got) => format!("turns a {had} into a {got}"),
        });
        let missed = (!self.missed.is_empty()).then(|| format!("misses a {}", self.missed));
        let why = match self.played {
            None => "gives no legal answer".to_owned(),
            Some(_) => Vec::from_iter(missed.into_iter().chain(blunder)).join(" and "),
        };
        let moves = [&self.position[..], self.played.as_slice()].concat();
        let verdict =
            if self.played.is_some() { format!("This {why}.") } else { format!("Here the agent {why}.") };
        ShownGame {
            opening: self.position.len(),
            marks: [(moves.len(), MoveMark::new(rules, "blunder", &verdict, self.better))].into(),
            why,
            ..ShownGame::new(rules, [agent; 2], &moves, None, &[])
        }
    }
}
