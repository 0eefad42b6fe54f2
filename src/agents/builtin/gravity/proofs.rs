//! What the solver can tell `expert` of a position before it searches.

use crate::agents::Context;
use crate::agents::solver::{Solver, Value};
use crate::game::{Cell, Position};

/// About how many nodes of the search take as long as one of the solver's.
const SOLVER_NODE_COST: u64 = 8;

/// What has been proved of a position.
pub(super) struct Known {
    value: Value,
    /// Moves that keep the value, and whether they are all that do.
    pub keeping: Vec<Cell>,
    is_complete: bool,
}

impl Known {
    /// The least and the most that a move may score.
    pub fn bounds(&self, cell: Cell) -> [f64; 2] {
        let value = self.value.points();
        match (self.keeping.contains(&cell), self.is_complete) {
            (true, _) => [value; 2],
            (false, true) => [0.0, (value - 0.5).max(0.0)],
            (false, false) => [0.0, value],
        }
    }
}

/// What the solver finds in about the time of `nodes` of the search. Connect Four's only winning
/// first move is the middle one, which would take it seconds.
pub(super) fn known_best(position: &Position, nodes: u64, context: &Context<'_>) -> Option<Known> {
    let rules = position.rules();
    if position.moves().is_empty() && (rules.rows(), rules.cols(), rules.k()) == (6, 7, 4) {
        return Some(Known { value: Value::Win, keeping: vec![Cell::at(5, 3)], is_complete: true });
    }
    let budget = nodes / SOLVER_NODE_COST;
    let mut solver = if budget < 100_000 { Solver::small(rules) } else { Solver::medium(rules) };
    let within = |most: u64| move |used: u64| used > most || context.should_stop();
    let value = solver.value(position, position.to_move(), &mut within(budget))?;
    let one = solver.best_move(position, value, &mut within(2 * budget))?;
    let all = solver.best_moves(position, &mut within(2 * budget));
    Some(Known { value, is_complete: all.is_some(), keeping: all.map_or(vec![one], |(_, all)| all) })
}
