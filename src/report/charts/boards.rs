//! Results across boards: each agent's score, and how the colours fare.

use plotters::style::RGBColor;

use super::parts::{ROW, Scale, shortened};
use super::scene::{Align, FAINT, INK, PALETTE, Scene, TOP};
use crate::report::analysis::{Analysis, BoardAnalysis};

const PANEL: f64 = 340.0;
const MOST_BOARDS: usize = 120;
const WHITE_WINS: RGBColor = PALETTE[5];

pub(super) fn draw(analysis: &Analysis<'_>) -> Option<Scene> {
    analysis.boards.get(1)?;
    // Boards that differ only in size stand together, and lines join only those.
    let mut boards: Vec<&BoardAnalysis<'_>> = analysis.boards.iter().take(MOST_BOARDS).collect();
    boards.sort_by_key(|board| family(board));
    let mut agents: Vec<&str> = Vec::new();
    for standing in boards.iter().rev().flat_map(|board| &board.standings) {
        agents.extend((!agents.contains(&standing.name)).then_some(standing.name));
    }
    let mut hint = match analysis.is_survey() {
        true => format!("Who wins when {} plays itself", shortened(&boards[0].contests[0].agents[0])),
        false => "Each agent's score against all the others, and who wins by colour".to_owned(),
    };
    if agents.len() > PALETTE.len() {
        hint += &format!("; the top {} of {} agents", PALETTE.len(), agents.len());
    }
    if boards.len() < analysis.boards.len() {
        hint += &format!("; the first {MOST_BOARDS} boards");
    }
    let mut scene = Scene::new("Results across boards", &hint);
    let mixed = boards.iter().any(|board| board.openings() != boards[0].openings());
    let label = |board: &&BoardAnalysis<'_>| match board.openings().filter(|_| mixed) {
        Some(openings) => format!("{}, {openings}", board.title()),
        None => board.title(),
    };
    let left = scene.row_labels(&boards.iter().map(label).collect::<Vec<_>>(), TOP, ROW);
    if analysis.is_survey() {
        draw_colours(&mut scene, &boards, left, 1.5 * PANEL);
    } else {
        draw_scores(&mut scene, &boards, &agents, left);
        draw_colours(&mut scene, &boards, left + PANEL + 40.0, PANEL);
    }
    Some(scene)
}

fn family(board: &BoardAnalysis<'_>) -> impl Ord + use<> {
    board.rules.map(|rules| (rules.rule(), rules.k()))
}

fn draw_scores(scene: &mut Scene, boards: &[&BoardAnalysis<'_>], agents: &[&str], left: f64) {
    let bottom = TOP + boards.len() as f64 * ROW;
    let x = Scale { values: [0.0, 100.0], pixels: [left + 8.0, left + PANEL] };
    scene.x_axis(x, [TOP, bottom], 1.0, "score", |percent| format!("{percent:.0}%"));
    for (i, (&name, colour)) in agents.iter().zip(PALETTE).enumerate() {
        let points = boards.iter().enumerate().filter_map(|(row, board)| {
            let standing = board.standings.iter().find(|standing| standing.name == name)?;
            Some((family(board), (x.at(100.0 * standing.record().score()), TOP + (row as f64 + 0.5) * ROW)))
        });
        for points in points.collect::<Vec<_>>().chunk_by(|one, other| one.0 == other.0) {
            scene.line(points.iter().map(|&(_, point)| point), colour, 2.0);
            points.iter().for_each(|&(_, point)| scene.dot(point, 4.0, colour));
        }
        scene.key((left, bottom + 60.0 + 19.0 * i as f64), &shortened(name), colour);
    }
}

fn draw_colours(scene: &mut Scene, boards: &[&BoardAnalysis<'_>], left: f64, width: f64) {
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
