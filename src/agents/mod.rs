//! Agents: the traits, the specs that name them and the registry; the built-ins, the solver, tree search and engines.

mod batch;
pub(crate) mod builtin;
mod context;
pub(crate) mod gomocup;
mod kind;
#[cfg(any(test, feature = "python"))]
#[allow(missing_docs)]
pub(crate) mod network;
mod ranking;
mod registry;
pub(crate) mod solver;
mod spec;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "tuner"))]
pub(crate) mod tuner;

use crate::game::{Cell, Position, Reason, Rules};

pub use batch::{Batch, BatchAgent};
pub use context::Context;
pub use kind::{Kind, Options};
pub use registry::Registry;

pub(crate) use batch::answer_seed;
pub(crate) use builtin::STRONGEST;
pub(crate) use context::{CONNECTX_MOVE_TIME, Clock, DEFAULT_MARGIN, Deadlines, Evaluation, PER_LOGIT};
pub(crate) use ranking::{RankedMove, Ranking};
pub(crate) use registry::{AgentFactory, in_memory_name, only};
pub(crate) use spec::{check_name, split_list};

/// A player.
///
/// Each thread of a tournament builds its own instance and reuses it for game after game, on any
/// of the boards; beside a [`BatchAgent`] it builds one for each game in flight. For the results
/// to be repeatable, a move may depend only on the position, the options and the random numbers that are handed in.
///
/// ```
/// use kinarow::{Agent, AgentError, Cell, Context, Position};
///
/// struct FirstCell;
///
/// impl Agent for FirstCell {
///     fn choose(&mut self, position: &Position, _: &mut Context<'_>) -> Result<Cell, AgentError> {
///         Ok(position.legal_moves()[0])
///     }
/// }
/// ```
pub trait Agent {
    /// Picks a move. Never called on a finished game. A panic or an illegal move loses the game.
    ///
    /// # Errors
    /// See [`AgentError`] for what each kind of error does to the game and the run.
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError>;

    /// Called before the agent's first move of each game, and once for each board before the
    /// tournament begins. `seed` is for agents that keep a generator of their own.
    ///
    /// # Errors
    /// [`AgentError::Fatal`] refuses the board.
    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        let _ = (rules, seed);
        Ok(())
    }
}

/// So that a [`Kind`] may choose between types of agent, or hand on a built-in.
impl<A: Agent + ?Sized> Agent for Box<A> {
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        (**self).choose(position, context)
    }

    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        (**self).new_game(rules, seed)
    }
}

/// Why an agent has no move. The first three lose the game, and the run goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// The agent broke down.
    #[error("{0}")]
    Crash(String),
    /// The agent's answer is no move on this board.
    #[error("{0}")]
    Illegal(String),
    /// The agent ran out of time.
    #[error("{0}")]
    Timeout(String),
    /// The run is being stopped. The game is not scored.
    #[error("interrupted")]
    Interrupted,
    /// Something is wrong that would spoil every game, such as a missing file. The run stops,
    /// and the game is not scored.
    #[error("{0}")]
    Fatal(String),
}

impl AgentError {
    /// Why this loses the game, if it does.
    pub(crate) fn reason(&self) -> Option<Reason> {
        match self {
            Self::Crash(_) => Some(Reason::Crash),
            Self::Illegal(_) => Some(Reason::Illegal),
            Self::Timeout(_) => Some(Reason::Timeout),
            Self::Interrupted | Self::Fatal(_) => None,
        }
    }
}
