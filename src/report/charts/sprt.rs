//! A sequential test's log-likelihood ratio, game by game.

use super::parts::{Scale, shortened};
use super::scene::{Align, BAD, GOOD, INK, Scene, TOP};
use crate::standings::TestResult;
use crate::units::grouped;

const LEFT: f64 = 64.0;
const RIGHT: f64 = 640.0;

pub(super) fn draw(test: &TestResult) -> Scene {
    let [elo0, elo1] = test.sprt.elo;
    let mut scene = Scene::new(
        &format!("SPRT of {} against {}", shortened(&test.agent), shortened(&test.opponent)),
        &format!(
            "H0: a lead of {elo0}; H1: a lead of {elo1}; in {} Elo. Verdict: {}",
            test.sprt.model.name(),
            test.verdict_name()
        ),
    );
    let end = (test.pairs.iter().sum::<u64>(), test.llr());
    let path: Vec<(u64, f64)> =
        [(0, 0.0)].into_iter().chain(test.state.path.iter().copied()).chain([end]).collect();
    let (top, bottom, thresholds) = (TOP + 24.0, TOP + 320.0, test.sprt.thresholds());
    let x = Scale { values: [0.0, 2.04 * end.0.max(1) as f64], pixels: [LEFT, RIGHT] };
    let y = Scale::around(path.iter().map(|&(_, llr)| llr).chain(thresholds), 2.0, [bottom, top]);
    scene.x_axis(x, [top, bottom], 1.0, "games", |games| grouped(games as u64));
    scene.y_axis(y, [LEFT, RIGHT], "LLR", |llr| format!("{llr:.0}"));
    for ((llr, label), (colour, shift)) in
        thresholds.into_iter().zip(["accept H0", "accept H1"]).zip([(BAD, 7.0), (GOOD, -7.0)])
    {
        scene.line([(LEFT, y.at(llr)), (RIGHT, y.at(llr))], colour, 2.0);
        scene.text(label, (RIGHT + 8.0, y.at(llr) + shift), Align::Left, colour);
    }
    let point = |&(pairs, llr): &(u64, f64)| (x.at(2.0 * pairs as f64), y.at(llr));
    scene.line(path.iter().map(point), INK, 1.0);
    scene.dot(point(&end), 4.0, INK);
    scene
}
