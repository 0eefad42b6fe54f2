//! `perfect`: uniform among the moves that keep the best value.

use crate::agent::context::Context;
use crate::agent::kind::Kind;
use crate::agent::{Agent, AgentError};
use crate::board::{Cell, Position, Rules};
use crate::solver::{SOLVABLE_CELLS, SOLVABLE_NODES, Solver, is_solvable};
use crate::units::grouped;

pub(super) fn kind() -> Kind {
    let summary = "Plays any move that keeps the best value, on boards that it can solve";
    Kind { caveat, ..Kind::built_in("perfect", summary, |_| Ok(Perfect(None))) }
}

fn caveat(rules: Rules) -> Option<&'static str> {
    (rules.drops() && rules.area() > 36).then_some(
        "takes seconds to prove a move while few stones are down, and gets quicker as it keeps its proofs",
    )
}

/// The solver of the latest board.
struct Perfect(Option<Solver>);

impl Perfect {
    fn solver(&mut self, rules: Rules) -> Result<&mut Solver, AgentError> {
        self.0.take_if(|solver| solver.rules != rules);
        if self.0.is_none() && !is_solvable(rules) {
            let budget = format!("{SOLVABLE_CELLS} cells and {} nodes", grouped(SOLVABLE_NODES));
            return Err(AgentError::Fatal(format!(
                "it cannot be solved within {budget}: use a smaller board, such as --size 4 --k 4"
            )));
        }
        Ok(self.0.get_or_insert_with(|| Solver::lasting(rules)))
    }
}

impl Agent for Perfect {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        self.solver(rules).map(drop)
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        // It never guesses, so a clock that runs out costs it the game.
        let mut out_of_time =
            |_| context.is_halted() || context.time_left().is_some_and(|left| left.is_zero());
        let moves = self.solver(position.rules())?.best_moves(position, &mut out_of_time);
        let (value, mut moves) =
            moves.ok_or_else(|| AgentError::Timeout("it had no time to prove a move".to_owned()))?;
        if moves.iter().any(|&cell| !position.is_forbidden(cell)) {
            moves.retain(|&cell| !position.is_forbidden(cell));
        }
        context.annotate(Some(value.points()), "");
        Ok(moves[context.rng().below(moves.len())])
    }
}
