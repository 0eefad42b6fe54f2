use super::kind::Kind;
use super::{expert, mcts, minimax, pattern, perfect, random};

/// The spec of the strongest built-in that plays on any board.
pub(crate) const STRONGEST: &str = "expert";

/// The built-in kinds, weakest first.
pub(super) fn kinds() -> Vec<Kind> {
    vec![random::kind(), mcts::kind(), pattern::kind(), minimax::kind(), expert::kind(), perfect::kind()]
}
