//! Results across boards: each agent's score, and how the colours fare.

use plotters::style::RGBColor;

use super::parts::{ROW, Scale, shortened};
use super::scene::{Align, FAINT, INK, PALETTE, Scene, TOP};
use crate::report::analysis::Analysis;

const PANEL: f64 = 340.0;
const MOST_BOARDS: usize = 120;
const WHITE_WINS: RGBColor = PALETTE[5];

pub(super) fn draw(analysis: &Analysis<'_>) -> Option<Scene> {
    let boards = &analysis.boards[..analysis.boards.len().min(MOST_BOARDS)];
    let mut agents: Vec<&str> = Vec::new();
    for standing in boards
        .get(1..)
        .filter(|rest| !rest.is_empty())
        .and(Some(boards))?
        .iter()
        .rev()
        .flat_map(|b| &b.standings)
    {
        agents.extend((!agents.contains(&standing.name)).then_some(standing.name));
    }
    let mut hint = "Each agent's score against all the others, and who wins by colour".to_owned();
    if agents.len() > PALETTE.len() {
        hint += &format!("; the top {} of {} agents", PALETTE.len(), agents.len());
    }
    if boards.len() < analysis.boards.len() {
        hint += &format!("; the first {MOST_BOARDS} boards");
    }
    let mut scene = Scene::new("Results across boards", &hint);
    let left = scene.row_labels(&boards.iter().map(|board| board.title()).collect::<Vec<_>>(), TOP, ROW);
    let bottom = TOP + boards.len() as f64 * ROW;

    let x = Scale { values: [0.0, 100.0], pixels: [left + 8.0, left + PANEL] };
    scene.x_axis(x, [TOP, bottom], 1.0, "score", |percent| format!("{percent:.0}%"));
    for (i, (&name, colour)) in agents.iter().zip(PALETTE).enumerate() {
        let points = boards.iter().enumerate().filter_map(|(row, board)| {
            let standing = board.standings.iter().find(|standing| standing.name == name)?;
            Some((x.at(100.0 * standing.record().score()), TOP + (row as f64 + 0.5) * ROW))
        });
        scene.line(points.clone(), colour, 2.0);
        points.for_each(|point| scene.dot(point, 4.0, colour));
        scene.key((left, bottom + 60.0 + 19.0 * i as f64), &shortened(name), colour);
    }

    let left = left + PANEL + 40.0;
    for (row, board) in boards.iter().enumerate() {
        let top = TOP + row as f64 * ROW;
        match board.black() {
            Some(black) => scene.stacked_bar(
                (left, top),
                PANEL,
                [(black.wins, INK), (black.draws, FAINT), (black.losses, WHITE_WINS)],
            ),
            None => scene.text("colours unknown", (left, top + ROW / 2.0), Align::Left, INK),
        }
    }
    let keys = [("black wins", INK), ("draw", FAINT), ("white wins", WHITE_WINS)];
    keys.into_iter().fold(left, |x, (label, colour)| scene.key((x, bottom + 16.0), label, colour));
    Some(scene)
}
