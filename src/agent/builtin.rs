use super::kind::Kind;
use super::{minimax, pattern, random};

/// The built-in kinds, weakest first.
pub(super) fn kinds() -> Vec<Kind> {
    vec![random::kind(), pattern::kind(), minimax::kind()]
}
