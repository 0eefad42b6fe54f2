//! Reads `analysis.csv` as targets to train on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::samples::{PlayedGame, Target, only_board};
use crate::error::{Error, Result};
use crate::game::notation::{parse_cells, replay};
use crate::game::{Position, Rules, action_count, action_of};
use crate::records::text::TextFile;
use crate::records::{CsvReader, PartialRules, fraction};

const COLUMNS: [&str; 4] = ["position", "rank", "move", "score"];

/// The positions on the one board that fits `board`, each with its best move and score. The policy is shared equally among the
/// moves that have that score.
pub(super) fn read_labels(
    path: &Path,
    board: PartialRules,
    poll: &dyn Fn() -> Result<()>,
) -> Result<(Rules, Vec<Arc<PlayedGame>>)> {
    let mut sheet = CsvReader::open(TextFile::open(path)?, &[&COLUMNS])?.0;
    let board_columns = sheet.board_columns()?;
    let [position, rank, cell, score] = sheet.columns(COLUMNS)?;
    let mut labels: Vec<PlayedGame> = Vec::new();
    let mut boards = BTreeSet::new();
    while sheet.advance()? {
        poll()?;
        let rules = sheet.board(board_columns)?.rules().map_err(|error| sheet.error(error))?;
        if board.or(rules.into()) != rules.into() {
            continue;
        }
        boards.insert(rules);
        let mut moves = Vec::new();
        let read = parse_cells(&format!("{} {}", sheet.text(position), sheet.text(cell)), &mut moves);
        read.and_then(|()| replay(&moves, &mut Position::new(rules))).map_err(|error| sheet.error(error))?;
        let (&cell, before) = moves
            .split_last()
            .filter(|_| !sheet.text(cell).is_empty())
            .ok_or_else(|| sheet.error("it has no move: remove the row"))?;
        let root_value = match (sheet.text(score), fraction(sheet.text(score))) {
            (_, Some(score)) => (2.0 * score - 1.0) as f32,
            ("", None) => f32::NAN,
            _ => return Err(sheet.error("the score is no number from 0 to 1: mend it, or leave it empty")),
        };
        let ply = before.len();
        if sheet.count(rank)? == Some(1) {
            let targets = [Target { ply: ply as u16, root_value }].into();
            let number = labels.len() as i64 + 1;
            labels.push(PlayedGame {
                number,
                moves,
                opening_plies: ply,
                outcome: None,
                targets,
                policies: Box::default(),
            });
            continue;
        }
        let best =
            labels.last_mut().filter(|best| best.moves[..best.opening_plies] == *before && boards.len() == 1);
        match best {
            Some(best) if best.targets[0].root_value == root_value => {
                let mut shares = std::mem::take(&mut best.policies).into_vec();
                shares.resize(action_count(rules), 0.0);
                [best.moves[ply], cell].into_iter().for_each(|cell| shares[action_of(rules, cell)] = 1.0);
                let count = shares.iter().filter(|&&share| share > 0.0).count() as f32;
                best.policies = shares.iter().map(|&share| f32::from(share > 0.0) / count).collect();
            }
            None if boards.len() == 1 => {
                return Err(sheet
                    .error("the row does not follow its position's best move: put the rows back in order"));
            }
            _ => {}
        }
    }
    let rules = only_board(&boards).map_err(|error: Error| error.at(path.display()))?;
    Ok((rules, labels.into_iter().map(Arc::new).collect()))
}
