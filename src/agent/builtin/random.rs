//! `random`: uniform over the empty cells, leaving out any that renju forbids.

use crate::agent::context::Context;
use crate::agent::kind::Kind;
use crate::agent::{Agent, AgentError};
use crate::board::{Cell, Position};

pub(super) fn kind() -> Kind {
    Kind { uniform: true, ..Kind::built_in("random", "Plays a uniformly random empty cell", |_| Ok(Random)) }
}

struct Random;

impl Agent for Random {
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        Ok(position.random_move(context.rng()))
    }
}
