//! The built-in agents. `docs/agents.md` defines each.

pub(crate) mod expert;
mod gravity;
mod mcts;
mod minimax;
mod pattern;
mod perfect;
mod random;

use super::kind::Kind;

/// The spec of the strongest built-in that plays on any board.
pub(crate) const STRONGEST: &str = "expert";

/// The built-in kinds, weakest first. A kind is listed once for each revision that it has had.
pub(super) fn kinds() -> Vec<Kind> {
    vec![
        random::kind(),
        mcts::kind(1),
        mcts::kind(2),
        pattern::kind(),
        minimax::kind(1),
        minimax::kind(2),
        expert::kind(1),
        expert::kind(2),
        expert::kind(3),
        perfect::kind(1),
        perfect::kind(2),
    ]
}
