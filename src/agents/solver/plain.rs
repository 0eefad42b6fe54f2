//! The searches that serve every rule under which stones stay where they are put. Where an overline or a foul can spoil
//! a line an extra stone may hurt, so they have few shortcuts.

use super::context::ProofContext;
use super::table::Key;
use crate::error::Stopped;
use crate::game::pattern::{PatternCache, Patterns, Sum, Threat};
use crate::game::{Cell, Position, Rule, Side, mix};

const WINS: u8 = 1;
const FAILS: u8 = 2;

fn stone_key(side: Side, cell: Cell) -> Key {
    Key::of_part(mix(side as u64, cell.index() as u64))
}

pub(super) fn plain_key(position: &Position, attacker: Side) -> Key {
    let stones = position.moves().iter().enumerate().map(|(ply, &cell)| stone_key(Side::after(ply), cell));
    stones.fold(Key::of_part(mix(position.rules().key(), attacker as u64)), |sum, stone| sum + stone)
}

fn by_urgency(patterns: &Patterns, moves: &mut [Cell]) {
    moves.sort_by_cached_key(|&cell| -patterns.score(Side::Black, cell) - patterns.score(Side::White, cell));
}

/// The playable cells, those that do the most for either side's lines first.
pub(crate) fn moves_by_urgency(position: &Position) -> Vec<Cell> {
    let mut moves = Vec::from_iter(position.playable_cells());
    by_urgency(PatternCache::new(Patterns::new).follow(position), &mut moves);
    moves
}

/// Whether `attacker` can force a win, trying every empty cell unless a move is forced.
pub(super) fn plain_search(
    patterns: &mut Patterns,
    key: Key,
    attacker: Side,
    context: &mut ProofContext<'_>,
) -> Result<bool, Stopped> {
    context.count_node()?;
    let grid = patterns.grid();
    let side = patterns.grid().to_move();
    let attacking = side == attacker;
    let threatened = patterns.totals(!side).has(Threat::Five);
    if patterns.totals(side).has(Threat::Five) || (!threatened && patterns.has_unstoppable_four()) {
        return Ok(attacking);
    }
    // With no line left to make, only the other side's foul could win.
    if grid.room() == 0 || (patterns.totals(attacker).to_move() == 0 && !grid.restricts(!attacker)) {
        return Ok(false);
    }
    let began = context.nodes;
    if let Some((answer, _)) = context.table.get(key) {
        return Ok(answer == WINS);
    }
    let mut moves: Vec<Cell> = Vec::new();
    if threatened {
        patterns.push_blocks(&mut moves);
    } else {
        moves.extend(grid.allowed_cells());
        by_urgency(patterns, &mut moves);
    }
    // A side that has no move loses.
    let mut wins = !attacking;
    let first_pass = moves.len();
    let mut next = 0;
    while let Some(&cell) = moves.get(next).filter(|_| wins != attacking) {
        next += 1;
        let child = key + stone_key(side, cell);
        if (2..=first_pass).contains(&next) && context.is_occupied(child) {
            moves.push(cell);
            continue;
        }
        patterns.make(cell);
        let found = context.inside(child, |context| plain_search(patterns, child, attacker, context));
        patterns.unmake();
        wins = found?;
    }
    context.table.put(key, if wins { WINS } else { FAILS }, 0, context.nodes - began);
    Ok(wins)
}

/// Whether `attacker` can force a win within so many of its own `moves`, each of which makes a four or an open three, or
/// blocks one of the defender's fours. Such a block is not counted. A yes is a proof. With `is_root`, the
/// attacker's last move need not have been a threat.
pub(super) fn threat_search(
    patterns: &mut Patterns,
    key: Key,
    (attacker, moves, is_root): (Side, u8, bool),
    context: &mut ProofContext<'_>,
) -> Result<bool, Stopped> {
    context.count_node()?;
    let side = patterns.grid().to_move();
    let attacking = side == attacker;
    let threatened = patterns.totals(!side).has(Threat::Five);
    if patterns.totals(side).has(Threat::Five) {
        return Ok(attacking);
    } else if !threatened && (moves < 2 || patterns.has_unstoppable_four()) {
        return Ok(attacking && moves >= 2);
    }
    let salted = key + Key::of_part(mix(u64::from(is_root), moves.into()));
    let began = context.nodes;
    if let Some((answer, _)) = context.table.get(salted) {
        return Ok(answer == WINS);
    }
    let Some(cells) = forcing_moves(patterns, attacking, (moves, is_root)) else { return Ok(false) };
    let mut wins = !attacking;
    for cell in cells {
        let left = moves - u8::from(attacking && !threatened);
        patterns.make(cell);
        let found = threat_search(patterns, key + stone_key(side, cell), (attacker, left, false), context);
        patterns.unmake();
        if found? == attacking {
            wins = attacking;
            break;
        }
    }
    context.table.put(salted, if wins { WINS } else { FAILS }, 0, context.nodes - began);
    Ok(wins)
}

/// The attacker's threats, or every defence against them. It is `None` if there is nothing to defend against.
fn forcing_moves(patterns: &Patterns, attacking: bool, (moves, is_root): (u8, bool)) -> Option<Vec<Cell>> {
    let grid = patterns.grid();
    let side = patterns.grid().to_move();
    let mut cells = Vec::new();
    if patterns.totals(!side).has(Threat::Five) {
        patterns.push_blocks(&mut cells);
    } else if attacking {
        patterns.push_moves(&mut cells, |cell| moves > 2 && patterns.threat(side, cell) > Threat::None);
    } else if grid.room() == 0 || !(is_root || patterns.totals(!side).has(Threat::OpenFour)) {
        return None;
    } else if is_root || grid.rules().rule() != Rule::Freestyle {
        cells.extend(grid.allowed_cells());
    } else {
        // Against an open three, only a four or a stone in the way of one can help.
        patterns.push_moves(&mut cells, |cell| {
            patterns.threat(side, cell).max(patterns.threat(!side, cell)) >= Threat::Four
        });
    }
    by_urgency(patterns, &mut cells);
    Some(cells)
}
