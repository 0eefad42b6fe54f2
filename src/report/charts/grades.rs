//! Each agent's share of mistakes.

use super::parts::{ROW, Scale, shortened};
use super::scene::{Align, BAD, INK, MUTED, Scene, TOP};
use crate::grade::Grade;
use crate::report::summary::percent;

const WIDTH: f64 = 480.0;

/// The grades are of one board.
pub(super) fn draw(grades: &[Grade<'_>]) -> Scene {
    let paper = grades[0].paper;
    let what = if paper.solvable { "Blunders" } else { "Missed wins and blocks" };
    let mut scene = Scene::new(&format!("{what}, {}", paper.rules), "Lower is better; 95% intervals");
    let left =
        scene.row_labels(&grades.iter().map(|grade| shortened(grade.agent)).collect::<Vec<_>>(), TOP, ROW);
    let x = Scale { values: [0.0, 100.0], pixels: [left, left + WIDTH] };
    scene.x_axis(x, [TOP, TOP + grades.len() as f64 * ROW], 1.0, "share of positions", |percent| {
        format!("{percent:.0}%")
    });
    for (row, grade) in grades.iter().enumerate() {
        let Some(rate) = grade.rate(grade.blunders().unwrap_or(grade.missed_wins() + grade.missed_blocks()))
        else {
            continue;
        };
        let y = TOP + (row as f64 + 0.5) * ROW;
        scene.fill((left, y - 8.0), (WIDTH * rate.score, 16.0), BAD);
        scene.line([rate.interval.low, rate.interval.high].map(|end| (x.at(100.0 * end), y)), INK, 2.0);
        scene.text(&percent(rate.score), (left + WIDTH + 60.0, y), Align::Right, MUTED);
    }
    scene
}
