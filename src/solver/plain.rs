//! Any rule, with no shortcut but forced moves: where an overline or a foul can spoil a line, an
//! extra stone may hurt, so every empty cell must be tried.

use super::context::ProofContext;
use crate::board::{Cell, Side, mix};
use crate::error::Stopped;
use crate::pattern::{Patterns, Sum, Threat};

const WINS: u8 = 1;
const FAILS: u8 = 2;

/// Whether `attacker` can force a win of an unfinished game.
pub(super) fn can_win(
    patterns: &mut Patterns,
    attacker: Side,
    context: &mut ProofContext<'_>,
) -> Result<bool, Stopped> {
    context.count_node()?;
    let (grid, side) = (patterns.grid(), patterns.grid().to_move());
    let (attacking, threatened) = (side == attacker, patterns.totals(!side).has(Threat::Five));
    if patterns.totals(side).has(Threat::Five) || (!threatened && patterns.has_unstoppable_four()) {
        return Ok(attacking);
    }
    // With no line left to make, only the other side's foul could win.
    if grid.room() == 0 || (patterns.totals(attacker).value() == 0 && !grid.restricts(!attacker)) {
        return Ok(false);
    }
    let (key, began) = (mix(grid.hash(), attacker as u64), context.nodes);
    if let Some((answer, _)) = context.table.get(key) {
        return Ok(answer == WINS);
    }
    let mut moves: Vec<Cell> = Vec::new();
    if threatened {
        patterns.push_blocks(&mut moves);
    } else {
        moves.extend(grid.allowed_cells());
        moves.sort_by_key(|&cell| -patterns.score(side, cell) - patterns.score(!side, cell));
    }
    // A side that has no move loses.
    let mut wins = !attacking;
    for cell in moves {
        patterns.make(cell);
        let found = can_win(patterns, attacker, context);
        patterns.unmake();
        if found? == attacking {
            wins = attacking;
            break;
        }
    }
    context.table.put(key, if wins { WINS } else { FAILS }, 0, context.nodes - began);
    Ok(wins)
}
