//! A learning curve: Elo against the step of training, with the scale's rungs behind it.

use super::ratings::{Rated, Ratings};
use crate::render::charts::Chart;
use crate::render::charts::parts::{Axis, BandPoint};
use crate::render::charts::scene::Scene;
use crate::render::colour::{MUTED, PALETTE};
use crate::render::labels::labels_by_name;
use crate::render::picture::Align;
use crate::sorting::distinct;
use crate::units::grouped;

const RIGHT: f64 = 420.0;
const BOTTOM: f64 = 360.0;

/// `None` if no rating has a step.
pub(crate) fn curve_chart(ratings: &Ratings, log_step: bool) -> Option<Chart> {
    let all = ratings.curves();
    // The latest are the likeliest to matter.
    let curves = &all[all.len().saturating_sub(PALETTE.len())..];
    let rows = || curves.iter().flatten();
    let steps = [rows().filter_map(|row| row.step).min()?, rows().filter_map(|row| row.step).max()?];
    let mut hint =
        format!("Bands are 95% intervals, and lines the built-ins of scale {}", ratings.scale.revision);
    if curves.len() < all.len() {
        hint += &format!("; the last {} of {} curves", curves.len(), all.len());
    }
    let mut scene = Scene::new(&format!("Elo by step, {}", ratings.rules), &hint);

    let least = rows().filter_map(|row| row.step).filter(|&step| step > 0).min().unwrap_or(1);
    // A logarithmic axis has no 0, so that step stands a little before the first of the others.
    let place =
        |step: u64| if log_step { (step as f64).max(least as f64 / 3.0).log10() } else { step as f64 };
    let point = |row: &Rated| BandPoint::of_elo(place(row.step.unwrap_or(0)), row.elo);
    let mut x = Axis::around(steps.map(place), if log_step { 1.0 } else { 2.0 }, [0.0, RIGHT]);
    if !log_step {
        x.values[0] = x.values[0].max(-0.02 * x.values[1]);
    }
    let ends = rows().flat_map(|row| point(row).ends()).collect::<Vec<_>>();
    let highest = ends.iter().copied().fold(f64::MIN, f64::max);
    let rungs = ratings.scale.ranked();
    let next_rung = rungs.iter().map(|rung| rung.elo).find(|&elo| elo > highest);
    let y = Axis::around(ends.into_iter().chain(next_rung), 200.0, [BOTTOM, 0.0]);
    if log_step {
        let multiples: &[u64] = if x.values[1] - x.values[0] > 3.0 { &[1] } else { &[1, 2, 5] };
        let round =
            (0..19).flat_map(|power| multiples.iter().map(move |multiple| multiple * 10u64.pow(power)));
        let ticks = (steps[0] == 0)
            .then_some(0)
            .into_iter()
            .chain(round.filter(|&step| steps[0] > 0 || step >= least));
        let ticks = ticks.map(|step| (place(step), short_count(step as f64)));
        let ticks = Vec::from_iter(ticks.filter(|(at, _)| (x.values[0]..=x.values[1]).contains(at)));
        scene.labelled_x_axis(x, [y.pixels[1], BOTTOM], "step, on a logarithmic axis", &ticks);
    } else {
        scene.x_axis(x, [y.pixels[1], BOTTOM], 1.0, "step", short_count);
    }
    for tick in y.ticks(40.0, 1.0) {
        scene.text(&format!("{tick:.0}"), (-8.0, y.at(tick)), Align::Right, MUTED);
    }
    scene.text("Elo", (-8.0, y.pixels[1] - 16.0), Align::Right, MUTED);

    let rungs = rungs.iter().rev().filter(|rung| (y.values[0]..=y.values[1]).contains(&rung.elo));
    scene.levels(RIGHT, rungs.map(|rung| (y.at(rung.elo), rung.spec.clone())));
    for (curve, colour) in curves.iter().zip(PALETTE) {
        scene.band(&Vec::from_iter(curve.iter().map(|row| point(row))), [x, y], colour);
    }
    let short = labels_by_name(distinct(ratings.rows.iter().map(|row| row.name.as_str())));
    let label = |curve: &Vec<&Rated>| {
        let [first, last] = [curve[0], curve[curve.len() - 1]].map(|row| &short[row.name.as_str()]);
        let names = if first == last { first.clone() } else { format!("{first} to {last}") };
        if curve[0].clock.is_empty() { names } else { format!("{names}, {}", curve[0].clock) }
    };
    scene.legend((0.0, BOTTOM + 58.0), curves.iter().map(label).zip(PALETTE));
    Some(Chart { stem: "curve".to_owned(), board: None, scene })
}

/// A round number of steps, such as `2.5M`.
fn short_count(count: f64) -> String {
    match [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(unit, _)| count >= unit) {
        Some((unit, letter)) if count >= 1e5 => format!("{}{letter}", count / unit),
        _ => grouped(count as u64),
    }
}
