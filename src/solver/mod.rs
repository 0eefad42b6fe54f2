//! Exact values, proved by search.
//!
//! A value comes from asking of each side, "can it force a line?". Freestyle is answered by [`dfpn`], whose
//! pruning rests on an extra stone never hurting. The other rules are answered by [a plain
//! search](prover::plain_search). Both first try [`maker_breaker`], the game in which the defender only
//! blocks: an attacker that cannot fill a line there cannot win under any rule.

mod context;
mod dfpn;
mod lines;
mod maker_breaker;
mod prover;
#[cfg(test)]
mod tests;

use crate::board::{Cell, Position, Rule, Rules, Side, Symmetry};
use context::{ProofContext, ProofTable, StopCheck};
use prover::{Prover, prover_for};

/// A board counts as solvable if it has at most this many cells...
pub(crate) const SOLVABLE_CELLS: usize = 64;
/// ...and every first move on it can be valued within this many nodes.
pub(crate) const SOLVABLE_NODES: u64 = 10_000_000;

/// How a game ends with best play, for one of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Loss,
    Draw,
    Win,
}

impl Value {
    pub fn name(self) -> &'static str {
        ["loss", "draw", "win"][self as usize]
    }

    /// Who wins, if this is the value for `side`.
    pub fn winner(self, side: Side) -> Option<Side> {
        [Some(!side), None, Some(side)][self as usize]
    }
}

/// Proves values on one board, and remembers them. Each method takes `should_stop`, which is told
/// the nodes searched so far and says whether to stop; the answer is then `None`.
pub(crate) struct Solver {
    pub rules: Rules,
    pub nodes: u64,
    table: ProofTable,
    prover: Box<dyn Prover>,
}

impl Solver {
    pub fn new(rules: Rules, memory: u64) -> Self {
        Self { rules, nodes: 0, table: ProofTable::new(memory), prover: prover_for(rules) }
    }

    /// Whether the board is solvable, as [`SOLVABLE_NODES`] defines that.
    pub fn can_solve_board(&mut self) -> bool {
        let limit = self.nodes + SOLVABLE_NODES;
        self.rules.area() <= SOLVABLE_CELLS
            && self.move_values(&Position::new(self.rules), &mut |nodes| nodes > limit).is_some()
    }

    fn can_win(
        &mut self,
        position: &Position,
        side: Side,
        most_nodes: u64,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<bool> {
        if let Some(outcome) = position.outcome() {
            return Some(outcome.winner() == Some(side));
        }
        // If white could win from the start, black could steal the strategy.
        if self.rules.rule() == Rule::Freestyle && side == Side::White && position.moves().is_empty() {
            return Some(false);
        }
        let halted = should_stop(self.nodes);
        let mut context = ProofContext {
            table: &mut self.table,
            nodes: self.nodes,
            limit: u64::MAX,
            halted,
            should_stop: &mut |nodes| should_stop(nodes),
        };
        let answer = context.within(most_nodes, |context| self.prover.can_win(position, side, context));
        self.nodes = context.nodes;
        answer
    }

    /// The value for `side`, whoever is to move.
    pub fn value(
        &mut self,
        position: &Position,
        side: Side,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Value> {
        // Either answer may be far the quicker, and a yes to one settles the other.
        let (mut open, mut nodes) = (vec![(side, Value::Win), (!side, Value::Loss)], 10_000u64);
        while let Some(&(attacker, value)) = open.first() {
            match self.can_win(
                position,
                attacker,
                if open.len() == 1 { u64::MAX } else { nodes },
                should_stop,
            ) {
                Some(true) => return Some(value),
                Some(false) => drop(open.remove(0)),
                None if should_stop(self.nodes) => return None,
                None => {
                    open.rotate_left(1);
                    nodes = nodes.saturating_mul(2);
                }
            }
        }
        Some(Value::Draw)
    }

    /// The value of playing `cell`, for the side that plays it.
    pub fn move_value(
        &mut self,
        position: &Position,
        cell: Cell,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Value> {
        self.value(&after(position, cell), position.to_move(), should_stop)
    }

    /// The value of every empty cell, row by row. Mirror images are searched once.
    pub fn move_values(
        &mut self,
        position: &Position,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Vec<(Cell, Value)>> {
        let mut values: Vec<(Cell, u64, Value)> = Vec::new();
        for cell in self.rules.cells().filter(|&cell| position.stone(cell).is_none()) {
            let hash = Symmetry::canonical_hash(self.rules, &[position.moves(), &[cell]].concat());
            let known = values.iter().find(|(_, other, _)| *other == hash).map(|&(.., value)| value);
            values.push((cell, hash, known.or_else(|| self.move_value(position, cell, should_stop))?));
        }
        Some(values.into_iter().map(|(cell, _, value)| (cell, value)).collect())
    }

    /// A move that keeps the position's `value`. The moves take turns on a growing budget, so the
    /// one that the proof of the value used is found at once.
    pub fn best_move(
        &mut self,
        position: &Position,
        value: Value,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Cell> {
        let (side, mut moves) = (position.to_move(), position.empty_cells().to_vec());
        let off_centre = |cell: Cell| {
            (2 * cell.row() + 1).abs_diff(self.rules.rows())
                + (2 * cell.col() + 1).abs_diff(self.rules.cols())
        };
        moves.sort_by_key(|&cell| {
            (
                !position.would_win(side, cell),
                position.is_forbidden(cell),
                !position.would_win(!side, cell),
                off_centre(cell),
                cell,
            )
        });
        let (attacker, wanted) = if value == Value::Win { (side, true) } else { (!side, false) };
        for nodes in (4..31).map(|power| 1 << (2 * power)) {
            for &cell in &moves {
                if value == Value::Loss
                    || self.can_win(&after(position, cell), attacker, nodes, should_stop) == Some(wanted)
                {
                    return Some(cell);
                }
            }
        }
        None
    }
}

fn after(position: &Position, cell: Cell) -> Position {
    let mut next = position.clone();
    next.play(cell).expect("the cell is empty and the game goes on");
    next
}
