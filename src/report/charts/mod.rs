//! The charts. Each lays itself out in pixels, so that it stays legible for any number of agents.

mod agents;
mod boards;
mod curve;
mod games;
mod parts;
mod scene;

use crate::grade::Grade;
use crate::rate::Ratings;
use crate::standings::{BoardStandings, Standings};
use crate::store::files::{BOARD_CHARTS, GRADES_CHART, RUN_CHARTS};
use scene::Scene;

/// `None` if the results lack what the chart shows.
type Draw = fn(&BoardStandings) -> Option<Scene>;

const OF_EACH_BOARD: [(&str, Draw); 5] = [
    ("ratings", agents::ratings),
    ("heatmap", agents::heatmap),
    ("colours", agents::colours),
    ("lengths", games::lengths),
    ("speed", agents::speed),
];

pub(crate) struct Chart {
    /// Its file's name, without the extension.
    pub stem: String,
    /// An index into the boards of the standings, or `None` for a chart of the whole run.
    pub board: Option<usize>,
    pub svg: String,
    scene: Scene,
}

impl Chart {
    pub fn to_png(&self) -> Vec<u8> {
        self.scene.to_png()
    }

    fn new(kind: &str, board: Option<(usize, &BoardStandings)>, scene: Scene) -> Self {
        debug_assert!(
            BOARD_CHARTS.contains(&kind) || RUN_CHARTS.contains(&kind),
            "--force must know the chart for a run's own"
        );
        let stem = match board.and_then(|(_, board)| board.rules) {
            Some(rules) => {
                format!("{kind}-{}", rules.label())
            }
            None => kind.to_owned(),
        };
        Self { stem, board: board.map(|(index, _)| index), svg: scene.to_svg(), scene }
    }
}

pub(crate) fn charts(standings: &Standings) -> Vec<Chart> {
    let mut charts =
        Vec::from_iter(standings.test.as_ref().map(|test| Chart::new("sprt", None, games::sprt(test))));
    charts.extend(boards::draw(standings).map(|scene| Chart::new("boards", None, scene)));
    for (index, board) in standings.boards.iter().enumerate() {
        charts.extend(
            OF_EACH_BOARD
                .iter()
                .filter_map(|(kind, draw)| Some(Chart::new(kind, Some((index, board)), draw(board)?))),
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
    let scene = agents::grades(of_one_board);
    Chart {
        stem: format!("{GRADES_CHART}-{}", of_one_board[0].set.rules.label()),
        board: None,
        svg: scene.to_svg(),
        scene,
    }
}
