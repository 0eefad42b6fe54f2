//! The charts. Each lays itself out in pixels, so that it stays legible for any number of agents.

mod agents;
mod boards;
mod curve;
mod games;
mod option;
mod parts;
mod raster;
mod scene;

use crate::grade::Grade;
use crate::rate::Ratings;
use crate::standings::{BoardStandings, Standings};
use crate::store::files::{BOARD_CHARTS, GRADES_CHART, RUN_CHARTS};
use scene::Scene;

pub(super) use parts::{ink_on, shade};

/// `None` if the results lack what the chart shows.
type Draw = fn(&BoardStandings) -> Option<Scene>;
/// Whether a chart is worth drawing unasked, given the numbers of boards and of agents.
type IsWorth = fn(usize, usize) -> bool;

const OF_EACH_BOARD: [(&str, Draw, IsWorth); 7] = [
    ("option", option::draw, |boards, _| boards <= 3),
    ("ratings", agents::ratings, |boards, agents| boards <= 3 && agents > 2),
    ("pairings", agents::pairings, |boards, agents| boards <= 3 && agents <= 6),
    ("heatmap", agents::heatmap, |boards, agents| boards <= 3 && agents > 3),
    ("speed", agents::speed, |boards, agents| boards == 1 && agents > 2),
    ("lengths", games::lengths, |boards, agents| boards == 1 && agents <= 10),
    ("colours", agents::colours, |boards, agents| boards == 1 && agents == 2),
];

pub(crate) struct Chart {
    /// Its file's name, without the extension.
    pub stem: String,
    /// An index into the boards of the standings, or `None` for a chart of the whole run.
    pub board: Option<usize>,
    pub scene: Scene,
}

impl Chart {
    fn new(kind: &str, board: Option<(usize, &BoardStandings)>, scene: Scene) -> Self {
        debug_assert!(
            BOARD_CHARTS.contains(&kind) || RUN_CHARTS.contains(&kind),
            "--force must know the chart for a run's own"
        );
        let stem = board
            .and_then(|(_, board)| board.rules)
            .map_or(kind.to_owned(), |rules| format!("{kind}-{}", rules.label()));
        Self { stem, board: board.map(|(index, _)| index), scene }
    }
}

/// The charts that are worth a look, or `all` that can be drawn.
pub(crate) fn charts(standings: &Standings, all: bool) -> Vec<Chart> {
    let sweep = boards::sweep(standings);
    let by_colour = boards::colours(standings).filter(|_| all || sweep.is_none() || standings.is_survey());
    let of_run = [
        ("sprt", standings.test.as_ref().map(games::sprt)),
        ("sweep", sweep),
        ("grid", boards::grid(standings)),
        ("boards", by_colour),
    ];
    let mut charts =
        Vec::from_iter(of_run.into_iter().filter_map(|(kind, scene)| Some(Chart::new(kind, None, scene?))));
    for (index, board) in standings.boards.iter().enumerate() {
        let wanted = OF_EACH_BOARD
            .iter()
            .filter(|(.., is_worth)| all || is_worth(standings.boards.len(), board.ranking.len()));
        charts.extend(
            wanted.filter_map(|(kind, draw, _)| Some(Chart::new(kind, Some((index, board)), draw(board)?))),
        );
    }
    charts
}

/// `None` if no rating has a step.
pub(crate) fn curve_chart(ratings: &Ratings) -> Option<Chart> {
    curve::draw(ratings).map(|scene| Chart::new("curve", None, scene))
}

/// The chart of one board's grades.
pub(crate) fn grades_chart(of_one_board: &[Grade<'_>]) -> Chart {
    let stem = format!("{GRADES_CHART}-{}", of_one_board[0].set.rules.label());
    Chart { stem, board: None, scene: agents::grades(of_one_board) }
}
