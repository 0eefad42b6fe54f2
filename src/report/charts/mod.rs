//! The charts. Each lays itself out in pixels, so that it stays legible for any number of agents.

mod boards;
mod colours;
mod grades;
mod heatmap;
mod lengths;
mod parts;
mod ratings;
mod scene;
mod speed;
mod sprt;

use std::path::Path;

use super::analysis::{Analysis, BoardAnalysis};
use crate::error::{Error, Result};
use crate::grade::Grade;
use crate::store::files::{BOARD_CHARTS, GRADES_CHART, PLOTS, RUN_CHARTS};
use crate::store::write_file;
use scene::Scene;

/// `None` if the results lack what the chart shows.
type Draw = fn(&BoardAnalysis<'_>) -> Option<Scene>;

const OF_EACH_BOARD: [(&str, Draw); 5] = [
    ("ratings", ratings::draw),
    ("heatmap", heatmap::draw),
    ("colours", colours::draw),
    ("lengths", lengths::draw),
    ("speed", speed::draw),
];

pub(crate) struct Chart {
    /// Its file's name, without the extension.
    pub stem: String,
    /// An index into the analysis's boards, unless it is of the whole run.
    pub board: Option<usize>,
    pub svg: String,
    scene: Scene,
}

impl Chart {
    fn new(kind: &str, board: Option<(usize, &BoardAnalysis<'_>)>, scene: Scene) -> Self {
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

pub(crate) fn charts(analysis: &Analysis<'_>) -> Vec<Chart> {
    let mut charts = Vec::from_iter(analysis.test.map(|test| Chart::new("sprt", None, sprt::draw(test))));
    charts.extend(boards::draw(analysis).map(|scene| Chart::new("boards", None, scene)));
    for (index, board) in analysis.boards.iter().enumerate() {
        charts.extend(
            OF_EACH_BOARD
                .iter()
                .filter_map(|(kind, draw)| Some(Chart::new(kind, Some((index, board)), draw(board)?))),
        );
    }
    charts
}

/// The chart of one board's grades.
pub(crate) fn grades_chart(of_one_board: &[Grade<'_>]) -> Chart {
    let scene = grades::draw(of_one_board);
    Chart {
        stem: format!("{GRADES_CHART}-{}", of_one_board[0].paper.rules.label()),
        board: None,
        svg: scene.to_svg(),
        scene,
    }
}

/// Writes charts into a folder's `plots`.
pub(crate) fn save_charts(charts: &[Chart], folder: &Path, png: bool) -> Result<()> {
    let plots = folder.join(PLOTS);
    std::fs::create_dir_all(&plots).map_err(|error| Error::writing(&plots, &error))?;
    for chart in charts {
        write_file(&plots.join(format!("{}.svg", chart.stem)), chart.svg.as_bytes())?;
        if png {
            write_file(&plots.join(format!("{}.png", chart.stem)), &chart.scene.to_png())?;
        }
    }
    Ok(())
}
