//! Results across boards: each agent's score, and how the colours fare.

use plotters::style::RGBColor;

use super::parts::{Axis, ROW, shortened};
use super::scene::{Align, FAINT, INK, PALETTE, Scene, TOP};
use crate::standings::{BoardStandings, Standings};
use crate::stats::Estimate;

const PANEL: f64 = 340.0;
const MOST_BOARDS: usize = 120;
const WHITE_WINS: RGBColor = PALETTE[5];

pub(super) fn draw(standings: &Standings) -> Option<Scene> {
    standings.boards.get(1)?;
    // Boards that differ only in size stand together, and lines join only those.
    let mut boards: Vec<&BoardStandings> = standings.boards.iter().take(MOST_BOARDS).collect();
    boards.sort_by_key(|board| family(board));
    let mut agents = standings.agents();
    agents.retain(|agent| boards.iter().any(|board| board.standing(agent).is_some()));
    let mut hint = match standings.is_survey() {
        true => format!("Who wins when {} plays itself", shortened(&boards[0].matchups[0].agents[0])),
        false => {
            "Each agent's score against all the others, with 95% intervals, and who wins by colour".to_owned()
        }
    };
    if agents.len() > PALETTE.len() {
        hint += &format!("; the top {} of {} agents", PALETTE.len(), agents.len());
    }
    if boards.len() < standings.boards.len() {
        hint += &format!("; the first {MOST_BOARDS} boards");
    }
    let mut scene = Scene::new("Results across boards", &hint);
    let mixed = boards.iter().any(|board| board.openings() != boards[0].openings());
    let label = |board: &&BoardStandings| match board.openings().filter(|_| mixed) {
        Some(openings) => format!("{}, {openings}", board.title()),
        None => board.title(),
    };
    let left = scene.row_labels(&boards.iter().map(label).collect::<Vec<_>>(), TOP, ROW);
    if standings.is_survey() {
        draw_colours(&mut scene, &boards, left, 1.5 * PANEL);
    } else {
        draw_scores(&mut scene, &boards, &agents, left);
        draw_colours(&mut scene, &boards, left + PANEL + 40.0, PANEL);
    }
    Some(scene)
}

fn family(board: &BoardStandings) -> impl Ord + use<> {
    board.rules.map(|rules| (rules.rule(), rules.k()))
}

fn draw_scores(scene: &mut Scene, boards: &[&BoardStandings], agents: &[&str], left: f64) {
    let agents = &agents[..agents.len().min(PALETTE.len())];
    let estimates = |agent| boards.iter().map(move |board| Some(board.standing(agent)?.estimate()));
    let ends = agents.iter().flat_map(|agent| estimates(agent).flatten());
    let ends = ends.flat_map(|estimate| [estimate.interval.low, estimate.interval.high]);
    let mut x = Axis::around(ends.map(|end| 100.0 * end), 10.0, [left + 8.0, left + PANEL]);
    x.values = x.values.map(|percent| percent.clamp(0.0, 100.0));
    let bottom = TOP + boards.len() as f64 * ROW;
    scene.x_axis(x, [TOP, bottom], 1.0, "score", |percent| format!("{percent:.0}%"));
    for (i, (agent, colour)) in agents.iter().zip(PALETTE).enumerate() {
        // Each agent has its own height in a row, so that intervals do not hide each other.
        let height = 0.25 + 0.5 * (i as f64 + 0.5) / agents.len() as f64;
        let mut points = Vec::new();
        for (row, (board, estimate)) in boards.iter().zip(estimates(agent)).enumerate() {
            let Some(Estimate { score, interval, .. }) = estimate else { continue };
            let at = |score: f64| (x.at(100.0 * score), TOP + (row as f64 + height) * ROW);
            scene.line([interval.low, interval.high].map(at), colour, 2.0);
            scene.dot(at(score), 4.0, colour);
            points.push((family(board), at(score)));
        }
        for points in points.chunk_by(|one, other| one.0 == other.0) {
            scene.line(points.iter().map(|&(_, point)| point), colour, 1.0);
        }
        scene.key((left, bottom + 60.0 + 19.0 * i as f64), &shortened(agent), colour);
    }
}

fn draw_colours(scene: &mut Scene, boards: &[&BoardStandings], left: f64, width: f64) {
    for (row, board) in boards.iter().enumerate() {
        let top = TOP + row as f64 * ROW;
        match board.black() {
            Some(black) => scene.stacked_bar(
                (left, top),
                width,
                [(black.wins, INK), (black.draws, FAINT), (black.losses, WHITE_WINS)],
            ),
            None => scene.text("colours unknown", (left, top + ROW / 2.0), Align::Left, INK),
        }
    }
    let (keys, y) = (
        [("black wins", INK), ("draw", FAINT), ("white wins", WHITE_WINS)],
        TOP + boards.len() as f64 * ROW + 16.0,
    );
    keys.into_iter().fold(left, |x, (label, colour)| scene.key((x, y), label, colour));
}
