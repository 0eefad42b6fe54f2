//! `random`: uniform over the legal moves.

use crate::agents::context::Context;
use crate::agents::kind::Kind;
use crate::agents::{Agent, AgentError};
use crate::game::{Cell, Position};

pub(super) fn kind() -> Kind {
    Kind { uniform: true, ..Kind::built_in("random", "Plays a uniformly random legal move", |_| Ok(Random)) }
}

struct Random;

impl Agent for Random {
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        Ok(position.random_move(context.rng()))
    }
}
