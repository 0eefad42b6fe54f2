//! A learning curve: Elo against the step of training, with the scale's rungs behind it.

use plotters::style::RGBColor;

use super::parts::{Axis, shortened};
use super::scene::{Align, MARGIN, MUTED, PALETTE, Scene, TEXT, TOP};
use crate::rate::{Rated, Ratings};
use crate::units::grouped;

const LEFT: f64 = MARGIN + 56.0;
const RIGHT: f64 = LEFT + 600.0;
const BOTTOM: f64 = TOP + 420.0;
const RUNG: RGBColor = RGBColor(0xb4, 0xb4, 0xb4);

pub(super) fn draw(ratings: &Ratings) -> Option<Scene> {
    let all = ratings.curves();
    // The latest are the likeliest to matter.
    let curves = &all[all.len().saturating_sub(PALETTE.len())..];
    let rows = || curves.iter().flatten();
    let steps = [rows().filter_map(|row| row.step).min()?, rows().filter_map(|row| row.step).max()?];
    let mut hint =
        format!("Bands are 95% intervals, and lines the rungs of scale {}", ratings.scale.revision);
    if curves.len() < all.len() {
        hint += &format!("; the last {} of {} curves", curves.len(), all.len());
    }
    let mut scene = Scene::new(&format!("Elo by step, {}", ratings.rules), &hint);

    let mut x = Axis::around(steps.map(|step| step as f64), 2.0, [LEFT, RIGHT]);
    x.values[0] = x.values[0].max(-0.02 * x.values[1]);
    let ends = rows().flat_map(|row| band(row)).collect::<Vec<_>>();
    let highest = ends.iter().copied().fold(f64::MIN, f64::max);
    let next_rung = ratings.scale.rungs.iter().map(|rung| rung.elo).find(|&elo| elo > highest);
    let y = Axis::around(ends.into_iter().chain(next_rung), 200.0, [BOTTOM, TOP + 24.0]);
    scene.x_axis(x, [y.pixels[1], BOTTOM], 1.0, "step", short_count);
    for tick in y.ticks(40.0, 1.0) {
        scene.text(&format!("{tick:.0}"), (LEFT - 8.0, y.at(tick)), Align::Right, MUTED);
    }
    scene.text("Elo", (LEFT - 8.0, y.pixels[1] - 16.0), Align::Right, MUTED);

    let mut free = f64::MIN;
    for rung in
        ratings.scale.rungs.iter().rev().filter(|rung| (y.values[0]..=y.values[1]).contains(&rung.elo))
    {
        // Where rungs crowd together, their labels give way downward.
        let (height, label) = (y.at(rung.elo), y.at(rung.elo).max(free));
        scene.line([(LEFT, height), (RIGHT, height), (RIGHT + 12.0, label)], RUNG, 1.0);
        scene.text(&rung.spec, (RIGHT + 16.0, label), Align::Left, MUTED);
        free = label + TEXT;
    }
    for (i, (curve, colour)) in curves.iter().zip(PALETTE).enumerate() {
        draw_curve(&mut scene, curve, [x, y], colour);
        let [first, last] = [curve[0], curve[curve.len() - 1]].map(|row| shortened(&row.name));
        let label = if first == last { first } else { format!("{first} to {last}") };
        scene.key((LEFT, BOTTOM + 58.0 + 19.0 * i as f64), &label, colour);
    }
    Some(scene)
}

/// A row's interval, which stops at the estimate where it has no end.
fn band(row: &Rated) -> [f64; 2] {
    [row.elo.low, row.elo.high].map(|end| end.unwrap_or(row.elo.estimate))
}

fn draw_curve(scene: &mut Scene, curve: &[&Rated], [x, y]: [Axis; 2], colour: RGBColor) {
    let at = |row: &Rated, elo: f64| (x.at(row.step.unwrap_or(0) as f64), y.at(elo));
    let edge = |side: usize| curve.iter().map(move |row| at(row, band(row)[side]));
    match curve {
        [_] => scene.line(edge(0).chain(edge(1)), colour, 2.0),
        _ => scene.shade(edge(0).chain(edge(1).rev()).collect(), colour),
    }
    scene.line(curve.iter().map(|row| at(row, row.elo.estimate)), colour, 2.0);
    for row in curve {
        let (x, y) = at(row, row.elo.estimate);
        scene.dot((x, y), 3.5, colour);
        // An arrow marks a rating that is bounded on one side only.
        for (_, way) in
            [(row.elo.high, -1.0), (row.elo.low, 1.0)].into_iter().filter(|(end, _)| end.is_none())
        {
            scene.line(
                [(x - 4.0, y + 7.0 * way), (x, y + 13.0 * way), (x + 4.0, y + 7.0 * way)],
                colour,
                2.0,
            );
        }
    }
}

/// A round number of steps, such as `2.5M`.
fn short_count(count: f64) -> String {
    match [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(unit, _)| count >= unit) {
        Some((unit, letter)) if count >= 1e5 => format!("{}{letter}", count / unit),
        _ => grouped(count as u64),
    }
}
