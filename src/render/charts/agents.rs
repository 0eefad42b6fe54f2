//! Charts that compare the agents on one board.

use super::parts::{Axis, HEIGHT, ROW, WIDTH, board_scene, labels_on, names, shown};
use super::scene::{LINE, Scene};
use crate::arena::standings::{BoardStandings, Wdl};
use crate::render::colour::{BAD, Colour, FAINT, GOOD, GREY, INK, MUTED, PAPER};
use crate::render::picture::{Align, Point, text_width};
use crate::render::text_tables::signed;
use crate::sorting::Order;
use crate::units::duration;

const MOST_PAIRINGS: usize = 45;
const RESULTS: [(&str, Colour); 3] = [("win", GOOD), ("draw", FAINT), ("loss", BAD)];

fn parts(Wdl { wins, draws, losses }: Wdl) -> [(u64, Colour); 3] {
    [(wins, GOOD), (draws, FAINT), (losses, BAD)]
}

/// Ratings with their intervals.
pub(crate) fn ratings(board: &BoardStandings) -> Option<Scene> {
    let ratings: Vec<_> = shown(board).iter().map(|standing| &standing.rating).collect();
    let hint = if ratings.iter().all(|rating| rating.elo.is_bounded()) {
        "95% intervals"
    } else {
        "95% intervals; an arrow has no end, and a ring is a guess"
    };
    let mut scene = board_scene(board, "Ratings", hint);
    let estimates = Vec::from_iter(ratings.iter().map(|rating| signed(rating.elo.estimate)));
    scene.rows_with_figures(&names(board), &estimates);
    let values =
        ratings.iter().flat_map(|rating| [Some(rating.elo.estimate), rating.elo.low, rating.elo.high]);
    let x = Axis::around(values.flatten(), 20.0, [0.0, WIDTH]);
    scene.x_axis(x, [0.0, ratings.len() as f64 * ROW], 1.0, "Elo", signed);
    for (row, rating) in ratings.iter().enumerate() {
        let y = (row as f64 + 0.5) * ROW;
        if row > 0 && ratings[row - 1].group != rating.group {
            scene.line([(0.0, y - ROW / 2.0), (WIDTH, y - ROW / 2.0)], MUTED, 1.0);
        }
        for (bound, edge, inward) in [(rating.elo.low, 0.0, 7.0), (rating.elo.high, WIDTH, -7.0)] {
            let (end, slant) = bound.map_or((edge, inward), |elo| (x.at(elo), 0.0));
            scene.line([(x.at(rating.elo.estimate), y), (end, y)], GOOD, 1.5);
            scene.line([(end + slant, y - 5.0), (end, y), (end + slant, y + 5.0)], GOOD, 1.5);
        }
        scene.dot((x.at(rating.elo.estimate), y), 3.5, GOOD);
        if rating.is_set_by_prior() {
            scene.dot((x.at(rating.elo.estimate), y), 2.0, PAPER);
        }
    }
    Some(scene)
}

/// The wins, draws and losses of each pairing, from the side of the higher rated.
pub(crate) fn pairings(board: &BoardStandings) -> Option<Scene> {
    let rank = |name: &str| board.ranking.iter().position(|standing| standing.name == name);
    let pairings = board.ranking.iter().enumerate().flat_map(|(own, agent)| {
        let lower =
            agent.matchups.iter().filter(move |matchup| rank(matchup.opponent(&agent.name)) > Some(own));
        lower.map(|matchup| (agent.name.as_str(), matchup))
    });
    let pairings = Vec::from_iter(pairings.take(MOST_PAIRINGS));
    let more =
        (pairings.len() < board.matchups.len()).then(|| format!("; the first {MOST_PAIRINGS} pairings"));
    let hint =
        format!("Each end of a bar is the wins of the agent named above it{}", more.unwrap_or_default());
    let title = board
        .rules
        .map_or("Wins, draws and losses".to_owned(), |rules| format!("Wins, draws and losses, {rules}"));
    let mut scene = Scene::new(&title, &hint);
    let names = labels_on(board);
    let labels = Vec::from_iter(
        pairings
            .iter()
            .map(|(agent, matchup)| [*agent, matchup.opponent(agent)].map(|name| names[name].as_str())),
    );
    let widths = labels.iter().map(|labels| text_width(&labels.concat()) + 24.0);
    let width = widths.fold(1.25 * WIDTH, f64::max);
    let step = ROW + LINE + 4.0;
    for (row, ((agent, matchup), [left, right])) in pairings.iter().zip(&labels).enumerate() {
        let top = row as f64 * step;
        scene.text(left, (0.0, top - 7.0), Align::Left, GOOD);
        scene.text(right, (width, top - 7.0), Align::Right, BAD);
        scene.stacked_bar((0.0, top), width, parts(matchup.wdl(agent)));
    }
    scene.legend((0.0, pairings.len() as f64 * step - 8.0), [("draw", FAINT)]);
    Some(scene)
}

/// Each agent's wins, draws and losses, as black and as white.
pub(crate) fn colours(board: &BoardStandings) -> Option<Scene> {
    let wdls: Vec<_> = shown(board).iter().map(|standing| standing.by_colour()).collect::<Option<_>>()?;
    let mut scene = board_scene(board, "Results by colour", "Black moves first");
    let panel = 0.55 * WIDTH;
    scene.row_labels(&names(board), ROW);
    for (side, title) in ["as black", "as white"].into_iter().enumerate() {
        let x = side as f64 * (panel + 16.0);
        scene.text(title, (x + panel / 2.0, -10.0), Align::Centre, INK);
        for (row, wdls) in wdls.iter().enumerate() {
            scene.stacked_bar((x, row as f64 * ROW), panel, parts(wdls[side]));
        }
    }
    scene.legend((0.0, wdls.len() as f64 * ROW + 18.0), RESULTS);
    Some(scene)
}

/// Every agent's score against every other.
pub(crate) fn heatmap(board: &BoardStandings) -> Option<Scene> {
    let mut scene = board_scene(board, "Score in percent", "Row against column; a draw counts half");
    let agents = shown(board);
    let names = names(board);
    scene.score_grid([&names, &names], |row, col| {
        let agent = &agents[row].name;
        let matchup =
            agents[row].matchups.iter().find(|matchup| matchup.opponent(agent) == agents[col].name)?;
        Some(matchup.wdl(agent).score())
    });
    Some(scene)
}

/// Up to this many names may stand beside their points.
const FEW: usize = 10;

/// Strength against time per move.
pub(crate) fn speed(board: &BoardStandings) -> Option<Scene> {
    let timed = shown(board)
        .iter()
        .filter_map(|standing| Some((standing, standing.seconds_per_move()?.max(1e-9).log10())));
    let mut points: Vec<_> = timed.collect();
    points.order_by(|a, b| b.0.rating.elo.estimate.total_cmp(&a.0.rating.elo.estimate));
    points.first()?;
    let hint = if points.iter().any(|(standing, _)| standing.rating.is_set_by_prior()) {
        "Up and to the left is better; a ring's rating is a guess"
    } else {
        "Up and to the left is better"
    };
    let mut scene = board_scene(board, "Strength against time", hint);

    let height = (LINE * points.len() as f64).max(HEIGHT);
    let x = Axis::around(points.iter().flat_map(|(_, time)| [time.floor(), time.ceil()]), 1.0, [0.0, WIDTH]);
    let y =
        Axis::around(points.iter().map(|(standing, _)| standing.rating.elo.estimate), 20.0, [height, 0.0]);
    scene.x_axis(x, [0.0, height], 1.0, "mean time per move", |power| {
        duration(10f64.powf(power) * 1.000_001).replace(".0 ", " ")
    });
    scene.y_axis(y, [0.0, WIDTH], "Elo", signed);

    // Each name is as near its point's height as its neighbours allow.
    let mut heights = Vec::new();
    let mut last = f64::MIN;
    let spots: Vec<Point> =
        points.iter().map(|(standing, time)| (x.at(*time), y.at(standing.rating.elo.estimate))).collect();
    for (i, spot) in spots.iter().enumerate() {
        last = spot.1.max(last + LINE).min(height - (spots.len() - 1 - i) as f64 * LINE);
        heights.push(last);
    }
    // A name that is pushed off its point could be taken for another's, so then all stand in a column.
    let beside = spots.len() <= FEW && spots.iter().zip(&heights).all(|(spot, &height)| spot.1 == height);
    let names = labels_on(board);
    for (((standing, _), &spot), height) in points.iter().zip(&spots).zip(heights) {
        let x = if beside { spot.0 + 6.0 } else { WIDTH + 30.0 };
        if !beside {
            scene.line([spot, (WIDTH, spot.1), (x, height)], GREY, 1.0);
        }
        scene.text(&names[standing.name.as_str()], (x + 4.0, height), Align::Left, INK);
    }
    for ((standing, _), point) in points.iter().zip(spots) {
        scene.dot(point, 4.5, GOOD);
        if standing.rating.is_set_by_prior() {
            scene.dot(point, 2.5, PAPER);
        }
    }
    Some(scene)
}
