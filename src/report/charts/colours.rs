//! Each agent's wins, draws and losses, as black and as white.

use super::parts::{ROW, board_scene, names, shown};
use super::scene::{Align, BAD, FAINT, GOOD, INK, Scene, TOP};
use crate::report::analysis::BoardAnalysis;

const PANEL: f64 = 300.0;

pub(super) fn draw(board: &BoardAnalysis<'_>) -> Option<Scene> {
    let records: Vec<_> = shown(board).iter().map(|standing| standing.by_colour()).collect::<Option<_>>()?;
    let mut scene = board_scene(board, "Results by colour", "Black moves first");
    let top = TOP + 20.0;
    let left = scene.row_labels(&names(board), top, ROW);
    for (side, title) in ["as black", "as white"].into_iter().enumerate() {
        let x = left + side as f64 * (PANEL + 20.0);
        scene.text(title, (x + PANEL / 2.0, top - 10.0), Align::Centre, INK);
        for (row, record) in records.iter().map(|records| records[side]).enumerate() {
            let parts = [(record.wins, GOOD), (record.draws, FAINT), (record.losses, BAD)];
            scene.stacked_bar((x, top + row as f64 * ROW), PANEL, parts);
        }
    }
    let y = top + records.len() as f64 * ROW + 18.0;
    [("win", GOOD), ("draw", FAINT), ("loss", BAD)]
        .into_iter()
        .fold(left, |x, (label, colour)| scene.key((x, y), label, colour));
    Some(scene)
}
