//! Charts with a row for each agent: its rating, its results by colour, and its mistakes.

use plotters::style::WHITE;

use super::parts::{ROW, Scale, board_scene, names, shortened, shown};
use super::scene::{Align, BAD, FAINT, GOOD, INK, MUTED, Scene, TOP};
use crate::grade::Grade;
use crate::report::text_tables::{elo_interval, percent, signed};
use crate::standings::BoardStandings;

const WIDTH: f64 = 480.0;

/// Ratings with their intervals.
pub(super) fn ratings(board: &BoardStandings) -> Option<Scene> {
    let ratings: Vec<_> = shown(board).iter().map(|standing| &standing.rating).collect();
    let open_ended = ratings.iter().any(|rating| rating.low.is_none() || rating.high.is_none());
    let hint = if open_ended {
        "95% intervals; an arrow is unbounded, and its ring is set by a prior"
    } else {
        "95% intervals"
    };
    let mut scene = board_scene(board, "Ratings", hint);
    let left = scene.row_labels(&names(board), TOP, ROW);
    let values = ratings.iter().flat_map(|rating| [Some(rating.elo), rating.low, rating.high]).flatten();
    let x = Scale::around(values, 20.0, [left, left + WIDTH]);
    scene.x_axis(x, [TOP, TOP + ratings.len() as f64 * ROW], 1.0, "Elo", signed);
    for (row, rating) in ratings.iter().enumerate() {
        let y = TOP + (row as f64 + 0.5) * ROW;
        if row > 0 && ratings[row - 1].group != rating.group {
            scene.line([(left, y - ROW / 2.0), (left + WIDTH, y - ROW / 2.0)], MUTED, 1.0);
        }
        for (bound, edge, inward) in [(rating.low, left, 7.0), (rating.high, left + WIDTH, -7.0)] {
            let (end, slant) = bound.map_or((edge, inward), |elo| (x.at(elo), 0.0));
            scene.line([(x.at(rating.elo), y), (end, y)], GOOD, 2.0);
            scene.line([(end + slant, y - 5.0), (end, y), (end + slant, y + 5.0)], GOOD, 2.0);
        }
        scene.dot((x.at(rating.elo), y), 4.0, GOOD);
        if rating.is_unbounded() {
            scene.dot((x.at(rating.elo), y), 2.0, WHITE);
        }
        scene.text(&signed(rating.elo), (left + WIDTH + 56.0, y), Align::Right, INK);
        scene.text(&elo_interval(rating), (left + WIDTH + 68.0, y), Align::Left, MUTED);
    }
    Some(scene)
}

const PANEL: f64 = 300.0;

/// Each agent's wins, draws and losses, as black and as white.
pub(super) fn colours(board: &BoardStandings) -> Option<Scene> {
    let wdls: Vec<_> = shown(board).iter().map(|standing| standing.by_colour()).collect::<Option<_>>()?;
    let mut scene = board_scene(board, "Results by colour", "Black moves first");
    let top = TOP + 20.0;
    let left = scene.row_labels(&names(board), top, ROW);
    for (side, title) in ["as black", "as white"].into_iter().enumerate() {
        let x = left + side as f64 * (PANEL + 20.0);
        scene.text(title, (x + PANEL / 2.0, top - 10.0), Align::Centre, INK);
        for (row, wdl) in wdls.iter().map(|wdls| wdls[side]).enumerate() {
            let parts = [(wdl.wins, GOOD), (wdl.draws, FAINT), (wdl.losses, BAD)];
            scene.stacked_bar((x, top + row as f64 * ROW), PANEL, parts);
        }
    }
    let y = top + wdls.len() as f64 * ROW + 18.0;
    [("win", GOOD), ("draw", FAINT), ("loss", BAD)]
        .into_iter()
        .fold(left, |x, (label, colour)| scene.key((x, y), label, colour));
    Some(scene)
}

/// Each agent's share of mistakes. The grades are of one board.
pub(super) fn grades(grades: &[Grade<'_>]) -> Scene {
    let set = grades[0].set;
    let what = if set.solvable { "Blunders" } else { "Missed wins and blocks" };
    let mut scene = Scene::new(&format!("{what}, {}", set.rules), "Lower is better; 95% intervals");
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
