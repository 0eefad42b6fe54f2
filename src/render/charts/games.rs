//! Charts of the games themselves: how long they last, and how an SPRT's LLR moved.

use super::parts::{Axis, HEIGHT, WIDTH, board_scene, names, shown};
use super::scene::Scene;
use crate::arena::standings::{BoardStandings, TestResult};
use crate::render::colour::{BAD, GOOD, INK, MUTED};
use crate::render::labels::labels;
use crate::render::picture::Align;
use crate::units::grouped;

const MOST_BINS: usize = 60;

/// How long games last: a histogram for each agent. Two agents have the same games, and so share one.
pub(crate) fn lengths(board: &BoardStandings) -> Option<Scene> {
    board.mean_plies()?;
    let (agents, labels) = match shown(board) {
        two @ [_, _] => (&two[..1], vec!["all games".to_owned()]),
        agents => (agents, names(board)),
    };
    let longest = board.matchups.iter().map(|matchup| matchup.tally.lengths.len()).max()?;
    // Black wins on odd plies and white on even ones, so a bin takes both once there is no room to show that.
    let bin = if longest <= MOST_BINS / 2 { 1 } else { longest.div_ceil(MOST_BINS).next_multiple_of(2) };
    let height = (160.0 / agents.len() as f64).max(32.0);

    let mut scene =
        board_scene(board, "Game lengths", "Share of each agent's games, each row on its own scale");
    scene.row_labels(&labels, height);
    let x = Axis { values: [-0.5, longest.next_multiple_of(bin) as f64 - 0.5], pixels: [0.0, WIDTH] };
    scene.x_axis(x, [0.0, height * agents.len() as f64], 1.0, "plies, opening included", |plies| {
        format!("{plies:.0}")
    });
    scene.text("mean", (WIDTH + 48.0, -4.0), Align::Right, MUTED);
    for (row, agent) in agents.iter().enumerate() {
        let mut bins = vec![0; longest.div_ceil(bin)];
        let mut plies = 0.0;
        for (length, &games) in agent.tallies().flat_map(|(tally, _)| tally.lengths.iter().enumerate()) {
            bins[length / bin] += games;
            plies += length as f64 * games as f64;
        }
        let base = (row + 1) as f64 * height;
        let tallest = *bins.iter().max()? as f64;
        for (i, &games) in bins.iter().enumerate().filter(|(_, games)| **games > 0) {
            let [from, to] = [i, i + 1].map(|edge| x.at((edge * bin) as f64 - 0.5));
            let bar = (games as f64 / tallest * (height - 8.0)).max(1.0);
            scene.fill((from + 0.5, base - bar), (to - from - 1.0, bar), GOOD);
        }
        scene.line([(0.0, base), (WIDTH, base)], MUTED, 1.0);
        let mean = format!("{:.1}", plies / bins.iter().sum::<u64>() as f64);
        scene.text(&mean, (WIDTH + 48.0, base - height / 2.0), Align::Right, MUTED);
    }
    Some(scene)
}

/// A sequential test's log-likelihood ratio, game by game.
pub(crate) fn sprt(test: &TestResult) -> Scene {
    let [elo0, elo1] = test.sprt.elo;
    let mut scene = Scene::new(
        &format!("SPRT of {}", labels([test.agent.as_str(), &test.opponent]).join(" against ")),
        &format!(
            "H0: a lead of {elo0}; H1: a lead of {elo1}; in {} Elo. Verdict: {}",
            test.sprt.model.name(),
            test.verdict_name()
        ),
    );
    let end = (test.pairs.iter().sum::<u64>(), test.llr());
    let path: Vec<(u64, f64)> =
        [(0, 0.0)].into_iter().chain(test.state.path.iter().copied()).chain([end]).collect();
    let top = 0.0;
    let bottom = HEIGHT;
    let thresholds = test.sprt.thresholds();
    let x = Axis { values: [0.0, 2.04 * end.0.max(1) as f64], pixels: [0.0, WIDTH] };
    let y = Axis::around(path.iter().map(|&(_, llr)| llr).chain(thresholds), 2.0, [bottom, top]);
    scene.x_axis(x, [top, bottom], 1.0, "games", |games| grouped(games as u64));
    scene.y_axis(y, [0.0, WIDTH], "LLR", |llr| format!("{llr:.0}"));
    for ((llr, label), (colour, shift)) in
        thresholds.into_iter().zip(["accept H0", "accept H1"]).zip([(BAD, 7.0), (GOOD, -7.0)])
    {
        scene.line([(0.0, y.at(llr)), (WIDTH, y.at(llr))], colour, 2.0);
        scene.text(label, (WIDTH + 8.0, y.at(llr) + shift), Align::Left, colour);
    }
    let point = |&(pairs, llr): &(u64, f64)| (x.at(2.0 * pairs as f64), y.at(llr));
    scene.line(path.iter().map(point), INK, 1.0);
    scene.dot(point(&end), 4.0, INK);
    scene
}
