//! Strength against time per move.

use plotters::style::{RGBColor, WHITE};

use super::parts::{Scale, board_scene, shortened, shown};
use super::scene::{Align, GOOD, INK, PALETTE, Point, Scene, TOP};
use crate::report::text_tables::signed;
use crate::standings::BoardStandings;
use crate::units::duration;

const LEFT: f64 = 72.0;
const WIDTH: f64 = 520.0;
const LABEL_GAP: f64 = 18.0;
/// The lines from points to names, which must not pass for the grid's.
const LEADER: RGBColor = PALETTE[5];
/// Up to this many names may stand beside their points.
const FEW: usize = 10;

pub(super) fn draw(board: &BoardStandings) -> Option<Scene> {
    let timed = shown(board)
        .iter()
        .filter_map(|standing| Some((standing, standing.seconds_per_move()?.max(1e-9).log10())));
    let mut points: Vec<_> = timed.collect();
    points.sort_by(|a, b| b.0.rating.elo.total_cmp(&a.0.rating.elo));
    points.first()?;
    let open_ended = points.iter().any(|(standing, _)| standing.rating.is_unbounded());
    let hint = if open_ended {
        "Up and to the left is better; a ring's rating is set by a prior"
    } else {
        "Up and to the left is better"
    };
    let mut scene = board_scene(board, "Strength against time", hint);

    let (top, height) = (TOP + 24.0, (LABEL_GAP * points.len() as f64).max(280.0));
    let decades = points.iter().flat_map(|(_, time)| [time.floor(), time.ceil()]);
    let x = Scale::around(decades, 1.0, [LEFT, LEFT + WIDTH]);
    let y = Scale::around(points.iter().map(|(standing, _)| standing.rating.elo), 20.0, [top + height, top]);
    scene.x_axis(x, [top, top + height], 1.0, "mean time per move", |power| {
        duration(10f64.powf(power) * 1.000_001).replace(".0 ", " ")
    });
    scene.y_axis(y, [LEFT, LEFT + WIDTH], "Elo", signed);

    // Each name is as near its point's height as its neighbours allow.
    let (mut heights, mut last) = (Vec::new(), f64::MIN);
    let spots: Vec<Point> =
        points.iter().map(|(standing, time)| (x.at(*time), y.at(standing.rating.elo))).collect();
    for (i, spot) in spots.iter().enumerate() {
        last = spot.1.max(last + LABEL_GAP).min(top + height - (spots.len() - 1 - i) as f64 * LABEL_GAP);
        heights.push(last);
    }
    // A name that is pushed off its point could be taken for another's, so then all stand in a column.
    let beside = spots.len() <= FEW && spots.iter().zip(&heights).all(|(spot, &height)| spot.1 == height);
    for (((standing, _), &spot), height) in points.iter().zip(&spots).zip(heights) {
        let x = if beside { spot.0 + 6.0 } else { LEFT + WIDTH + 30.0 };
        if !beside {
            scene.line([spot, (LEFT + WIDTH, spot.1), (x, height)], LEADER, 1.0);
        }
        scene.text(&shortened(&standing.name), (x + 4.0, height), Align::Left, INK);
    }
    for ((standing, _), point) in points.iter().zip(spots) {
        scene.dot(point, 5.0, GOOD);
        if standing.rating.is_unbounded() {
            scene.dot(point, 3.0, WHITE);
        }
    }
    Some(scene)
}
