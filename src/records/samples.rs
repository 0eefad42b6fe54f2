//! Training samples: a row for each move that an agent chose.

use std::fmt::Write;

use super::game::Refereed;
use crate::game::{Outcome, Reason, Side, Symmetry};

pub(crate) const SAMPLES_HEADER: &str = "rows,cols,k,rule,game_id,ply,position,move,outcome\n";

/// Whether a game that ended so gives samples. A forfeit says nothing about the moves before it.
pub(crate) fn is_trainable(outcome: Outcome) -> bool {
    !matches!(outcome.reason(), Reason::Illegal | Reason::Timeout | Reason::Crash)
}

/// The opening's moves get no rows, since nobody chose them. `ply` is the number of stones in `position`, and
/// a game's rotations and reflections share its `id`.
pub(crate) fn write_samples(game: &Refereed, outcome: Outcome, id: u64, all_symmetries: bool) -> String {
    let rules = game.position.rules();
    let mut text = String::new();
    let board = format!("{},{},{},{}", rules.rows(), rules.cols(), rules.k(), rules.rule());
    for symmetry in Symmetry::all(rules).take(if all_symmetries { usize::MAX } else { 1 }) {
        let mut position = String::new();
        for (ply, cell) in game.record.moves.iter().map(|&cell| symmetry.apply(cell)).enumerate() {
            let result = outcome.reward(Side::after(ply));
            if ply >= game.record.opening_plies {
                let _ = writeln!(text, "{board},{id},{ply},{},{cell},{result}", position.trim_end());
            }
            let _ = write!(position, "{cell} ");
        }
    }
    text
}
