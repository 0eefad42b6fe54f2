//! Charts that compare the agents on one board.

use plotters::style::{RGBColor, WHITE};

use super::parts::{Axis, ROW, board_scene, ink_on, names, shortened, shown, whole_percent};
use super::scene::{Align, BAD, FAINT, GOOD, INK, MUTED, PALETTE, Point, Scene, TOP, text_width};
use crate::grade::Grade;
use crate::report::text_tables::{elo_interval, percent, signed};
use crate::standings::BoardStandings;
use crate::units::duration;

const WIDTH: f64 = 480.0;

/// Ratings with their intervals.
pub(super) fn ratings(board: &BoardStandings) -> Option<Scene> {
    let ratings: Vec<_> = shown(board).iter().map(|standing| &standing.rating).collect();
    let open_ended = ratings.iter().any(|rating| rating.elo.low.is_none() || rating.elo.high.is_none());
    let hint = if open_ended {
        "95% intervals; an arrow is unbounded, and its ring is set by a prior"
    } else {
        "95% intervals"
    };
    let mut scene = board_scene(board, "Ratings", hint);
    let left = scene.row_labels(&names(board), TOP, ROW);
    let values = ratings
        .iter()
        .flat_map(|rating| [Some(rating.elo.estimate), rating.elo.low, rating.elo.high])
        .flatten();
    let x = Axis::around(values, 20.0, [left, left + WIDTH]);
    scene.x_axis(x, [TOP, TOP + ratings.len() as f64 * ROW], 1.0, "Elo", signed);
    for (row, rating) in ratings.iter().enumerate() {
        let y = TOP + (row as f64 + 0.5) * ROW;
        if row > 0 && ratings[row - 1].group != rating.group {
            scene.line([(left, y - ROW / 2.0), (left + WIDTH, y - ROW / 2.0)], MUTED, 1.0);
        }
        for (bound, edge, inward) in [(rating.elo.low, left, 7.0), (rating.elo.high, left + WIDTH, -7.0)] {
            let (end, slant) = bound.map_or((edge, inward), |elo| (x.at(elo), 0.0));
            scene.line([(x.at(rating.elo.estimate), y), (end, y)], GOOD, 2.0);
            scene.line([(end + slant, y - 5.0), (end, y), (end + slant, y + 5.0)], GOOD, 2.0);
        }
        scene.dot((x.at(rating.elo.estimate), y), 4.0, GOOD);
        if rating.is_set_by_prior() {
            scene.dot((x.at(rating.elo.estimate), y), 2.0, WHITE);
        }
        scene.text(&signed(rating.elo.estimate), (left + WIDTH + 56.0, y), Align::Right, INK);
        scene.text(&elo_interval(rating.elo), (left + WIDTH + 68.0, y), Align::Left, MUTED);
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
    let x = Axis { values: [0.0, 100.0], pixels: [left, left + WIDTH] };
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

/// Every agent's score against every other.
pub(super) fn heatmap(board: &BoardStandings) -> Option<Scene> {
    let mut scene = board_scene(board, "Score in percent", "Row against column; a draw counts half");
    let (agents, mut labels) = (shown(board), names(board));
    let widest = labels.iter().map(|label| text_width(label)).fold(0.0, f64::max) + 12.0;
    let named = widest * agents.len() as f64 <= 760.0;
    let width =
        if named { widest.max(72.0) } else { (760.0 / agents.len() as f64).clamp(30.0, 72.0).floor() };
    let (height, top) = (width.min(44.0), TOP + 20.0);
    let columns: Vec<String> =
        if named { labels.clone() } else { (1..=agents.len()).map(|rank| rank.to_string()).collect() };
    if !named {
        labels.iter_mut().zip(&columns).for_each(|(label, rank)| *label = format!("{label}  {rank}"));
    }
    let left = scene.row_labels(&labels, top, height);
    for (col, (opponent, label)) in agents.iter().zip(&columns).enumerate() {
        let x = left + col as f64 * width;
        scene.text(label, (x + width / 2.0, top - 12.0), Align::Centre, INK);
        for (row, agent) in agents.iter().enumerate() {
            let (y, matchup) = (
                top + row as f64 * height,
                agent.matchups.iter().find(|m| m.opponent(&agent.name) == opponent.name),
            );
            let centre = (x + width / 2.0, y + height / 2.0);
            match matchup.map(|matchup| matchup.estimate(&agent.name).score) {
                Some(score) => {
                    scene.fill((x + 1.0, y + 1.0), (width - 2.0, height - 2.0), shade(score));
                    scene.text(&whole_percent(score), centre, Align::Centre, ink_on(shade(score)));
                }
                None => scene.text("·", centre, Align::Centre, MUTED),
            }
        }
    }
    Some(scene)
}

/// From orange at 0 through near white to blue at 1.
fn shade(score: f64) -> RGBColor {
    let (RGBColor(red, green, blue), strength) =
        (if score < 0.5 { BAD } else { GOOD }, (2.0 * score - 1.0).abs());
    let mix = |channel: u8| (240.0 + strength * (f64::from(channel) - 240.0)) as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}

const SPEED_LEFT: f64 = 72.0;
const SPEED_WIDTH: f64 = 520.0;
const LABEL_GAP: f64 = 18.0;
/// The lines from points to names, which must not pass for the grid's.
const LEADER: RGBColor = PALETTE[5];
/// Up to this many names may stand beside their points.
const FEW: usize = 10;

/// Strength against time per move.
pub(super) fn speed(board: &BoardStandings) -> Option<Scene> {
    let timed = shown(board)
        .iter()
        .filter_map(|standing| Some((standing, standing.seconds_per_move()?.max(1e-9).log10())));
    let mut points: Vec<_> = timed.collect();
    points.sort_by(|a, b| b.0.rating.elo.estimate.total_cmp(&a.0.rating.elo.estimate));
    points.first()?;
    let open_ended = points.iter().any(|(standing, _)| standing.rating.is_set_by_prior());
    let hint = if open_ended {
        "Up and to the left is better; a ring's rating is set by a prior"
    } else {
        "Up and to the left is better"
    };
    let mut scene = board_scene(board, "Strength against time", hint);

    let (top, height) = (TOP + 24.0, (LABEL_GAP * points.len() as f64).max(280.0));
    let decades = points.iter().flat_map(|(_, time)| [time.floor(), time.ceil()]);
    let x = Axis::around(decades, 1.0, [SPEED_LEFT, SPEED_LEFT + SPEED_WIDTH]);
    let y = Axis::around(
        points.iter().map(|(standing, _)| standing.rating.elo.estimate),
        20.0,
        [top + height, top],
    );
    scene.x_axis(x, [top, top + height], 1.0, "mean time per move", |power| {
        duration(10f64.powf(power) * 1.000_001).replace(".0 ", " ")
    });
    scene.y_axis(y, [SPEED_LEFT, SPEED_LEFT + SPEED_WIDTH], "Elo", signed);

    // Each name is as near its point's height as its neighbours allow.
    let (mut heights, mut last) = (Vec::new(), f64::MIN);
    let spots: Vec<Point> =
        points.iter().map(|(standing, time)| (x.at(*time), y.at(standing.rating.elo.estimate))).collect();
    for (i, spot) in spots.iter().enumerate() {
        last = spot.1.max(last + LABEL_GAP).min(top + height - (spots.len() - 1 - i) as f64 * LABEL_GAP);
        heights.push(last);
    }
    // A name that is pushed off its point could be taken for another's, so then all stand in a column.
    let beside = spots.len() <= FEW && spots.iter().zip(&heights).all(|(spot, &height)| spot.1 == height);
    for (((standing, _), &spot), height) in points.iter().zip(&spots).zip(heights) {
        let x = if beside { spot.0 + 6.0 } else { SPEED_LEFT + SPEED_WIDTH + 30.0 };
        if !beside {
            scene.line([spot, (SPEED_LEFT + SPEED_WIDTH, spot.1), (x, height)], LEADER, 1.0);
        }
        scene.text(&shortened(&standing.name), (x + 4.0, height), Align::Left, INK);
    }
    for ((standing, _), point) in points.iter().zip(spots) {
        scene.dot(point, 5.0, GOOD);
        if standing.rating.is_set_by_prior() {
            scene.dot(point, 3.0, WHITE);
        }
    }
    Some(scene)
}
