//! Tables with a row for each board, for when it is the boards that are being compared.

use super::analysis::{Analysis, BoardAnalysis};
use super::summary::{Sheet, colour_shares, lead, score};
use crate::units::grouped;

/// Fewer boards than this can be compared from their own tables.
const FEWEST_BOARDS: usize = 4;

/// How the colours fared.
pub(super) fn colours(boards: &[BoardAnalysis<'_>]) -> Sheet {
    let row = |board: &BoardAnalysis<'_>| {
        let mut row = vec![board.title(), board.openings().unwrap_or_default(), grouped(board.games())];
        row.extend(colour_shares(board).unwrap_or_default());
        row.extend(board.mean_plies().map(|plies| format!("{plies:.1}")));
        row
    };
    let header = ["board", "openings", "games", "black wins", "white wins", "draws", "plies"];
    Sheet { header: header.map(str::to_owned).to_vec(), rows: boards.iter().map(row).collect(), labels: 2 }
}

/// Whether there are enough boards for a table of [`scores`].
pub(super) fn is_sweep(analysis: &Analysis<'_>) -> bool {
    analysis.boards.len() >= FEWEST_BOARDS
}

/// Each agent's score against all the others, and between just two the first one's lead. A `compact`
/// table has the bare scores.
pub(super) fn scores(analysis: &Analysis<'_>, compact: bool) -> Sheet {
    let agents = analysis.agents();
    let leader = (agents.len() == 2 && !compact).then(|| agents[0]);
    let row = |board: &BoardAnalysis<'_>| {
        let estimate = |agent| board.standing(agent).map(|standing| standing.estimate());
        let mut row = vec![board.title()];
        row.extend(agents.iter().map(|agent| estimate(agent).map_or("-".to_owned(), |e| score(e, compact))));
        row.extend(leader.and_then(estimate).map(lead));
        row
    };
    let mut header = vec!["board".to_owned()];
    header.extend(agents.iter().map(|&agent| agent.to_owned()));
    header.extend(leader.map(|leader| format!("lead of {leader}")));
    Sheet { header, rows: analysis.boards.iter().map(row).collect(), labels: 1 }
}
