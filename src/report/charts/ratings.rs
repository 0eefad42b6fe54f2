//! Ratings with their intervals.

use plotters::style::WHITE;

use super::parts::{ROW, Scale, board_scene, names, shown};
use super::scene::{Align, GOOD, INK, MUTED, Scene, TOP};
use crate::report::analysis::BoardAnalysis;
use crate::report::summary::{elo_interval, signed};

const WIDTH: f64 = 480.0;

pub(super) fn draw(board: &BoardAnalysis<'_>) -> Option<Scene> {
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
