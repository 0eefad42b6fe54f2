//! The charts. Each lays itself out in pixels, so that it stays legible for any number of agents.

mod agents;
mod boards;
mod games;
mod option;
pub(crate) mod parts;
pub(crate) mod scene;

use crate::arena::folder::files::{BOARD_CHARTS, RUN_CHARTS};
use crate::arena::standings::{BoardStandings, Standings};
use crate::game::Rules;
use scene::Scene;

/// `None` if the results lack what the chart shows.
type Draw = fn(&BoardStandings) -> Option<Scene>;
/// Whether a chart is worth drawing unasked, given the numbers of boards and of agents.
type IsWorth = fn(usize, usize) -> bool;

const OF_EACH_BOARD: [(&str, Draw, IsWorth); 7] = [
    ("option", option::draw, |boards, _| boards <= 3),
    ("ratings", agents::ratings, |boards, agents| boards == 1 || (boards <= 3 && agents > 2)),
    ("pairings", agents::pairings, |boards, agents| boards <= 3 && agents <= 6),
    ("heatmap", agents::heatmap, |boards, agents| boards <= 3 && agents > 3),
    ("speed", agents::speed, |boards, agents| boards == 1 && agents > 2),
    ("lengths", games::lengths, |boards, agents| boards == 1 && agents <= 10),
    ("colours", agents::colours, |_, _| false),
];

pub(crate) struct Chart {
    /// Its file's name, without the extension.
    pub stem: String,
    /// An index into the boards of the standings, or `None` for a chart of the whole run.
    pub board: Option<usize>,
    pub scene: Scene,
}

fn stem(kind: &str, board: Option<Rules>) -> String {
    debug_assert!(
        BOARD_CHARTS.contains(&kind) || RUN_CHARTS.contains(&kind),
        "--force must know the chart for a run's own"
    );
    board.map_or(kind.to_owned(), |rules| format!("{kind}-{}", rules.label()))
}

/// The charts that are worth a look, and those others that `is_wanted` asks for by their stems.
pub(crate) fn charts(standings: &Standings, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Chart> {
    let sweep = boards::sweep(standings);
    let by_colour = boards::colours(standings)
        .filter(|_| sweep.is_none() || standings.is_survey() || is_wanted("boards"));
    let of_run = [
        ("sprt", standings.test.as_ref().map(games::sprt)),
        ("sweep", sweep),
        ("grid", boards::grid(standings)),
        ("boards", by_colour),
    ];
    let of_run = of_run
        .into_iter()
        .filter_map(|(kind, scene)| Some(Chart { stem: stem(kind, None), board: None, scene: scene? }));
    let mut charts = Vec::from_iter(of_run);
    for (index, board) in standings.boards.iter().enumerate() {
        for (kind, draw, is_worth) in OF_EACH_BOARD {
            let stem = stem(kind, board.rules);
            if is_worth(standings.boards.len(), board.ranking.len()) || is_wanted(&stem) {
                charts.extend(draw(board).map(|scene| Chart { stem, board: Some(index), scene }));
            }
        }
    }
    charts
}
