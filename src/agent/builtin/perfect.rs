//! `perfect`: uniform among the moves that keep the best value.

use crate::agent::context::Context;
use crate::agent::kind::Kind;
use crate::agent::{Agent, AgentError};
use crate::board::{Cell, Position, Rules};
use crate::solver::{SOLVABLE_CELLS, SOLVABLE_NODES, Solver};
use crate::units::grouped;

const MEMORY: u64 = 256 << 20;

pub(super) fn kind() -> Kind {
    Kind::built_in("perfect", "Plays any move that keeps the best value, on boards that it can solve", |_| {
        Ok(Perfect(Vec::new()))
    })
}

/// A solver for each board that has been accepted.
struct Perfect(Vec<Solver>);

impl Perfect {
    fn solver(&mut self, rules: Rules) -> Result<&mut Solver, AgentError> {
        if let Some(index) = self.0.iter().position(|solver| solver.rules == rules) {
            return Ok(&mut self.0[index]);
        }
        let mut solver = Solver::new(rules, MEMORY);
        if !solver.can_solve_board() {
            let budget = format!("{SOLVABLE_CELLS} cells and {} nodes", grouped(SOLVABLE_NODES));
            return Err(AgentError::Fatal(format!(
                "it cannot be solved within {budget}: use a smaller board, such as --size 4 --k 4"
            )));
        }
        Ok(self.0.push_mut(solver))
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
        let values = self.solver(position.rules())?.move_values(position, &mut out_of_time);
        let values =
            values.ok_or_else(|| AgentError::Timeout("it had no time to prove a move".to_owned()))?;
        let rank = |&(cell, value): &(Cell, _)| (value, !position.is_forbidden(cell));
        let best = values.iter().map(rank).max();
        let moves: Vec<Cell> =
            values.iter().filter(|entry| Some(rank(entry)) == best).map(|&(cell, _)| cell).collect();
        Ok(moves[context.rng().below(moves.len())])
    }
}
