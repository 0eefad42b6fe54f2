//! The game itself: rules, positions, notation, playouts, line patterns and observations.

pub(crate) mod boards;
mod cell;
mod cells;
mod gravity;
mod grid;
mod judge;
mod line;
#[cfg(test)]
pub(crate) mod naive;
pub(crate) mod notation;
#[allow(missing_docs)]
mod observations;
mod outcome;
pub(crate) mod pattern;
mod playout;
mod position;
mod renju;
mod rules;
mod simd;
mod stream;
#[cfg(test)]
mod tests;
mod windows;

pub use cell::{Cell, CellError};
pub use observations::{Encoding, Observations, action_count, cell_of};
pub use outcome::{Outcome, Reason};
pub use position::{MoveError, Position};
pub use rules::{Rule, Rules, RulesError, Side};
pub use stream::Stream;

pub use cell::MAX_SIDE;
pub(crate) use cell::{MAX_CELLS, fingerprint};
pub(crate) use cells::Cells;
pub(crate) use gravity::{GravityMasks, GravityPosition, MOST_WORDS, WindowStarts, gravity_words};
pub(crate) use grid::Grid;
pub(crate) use line::{Direction, LINES, bits, rays, run_starts};
pub(crate) use observations::{Encoder, Planes, Row, action_of, cell_at, forbidden_actions, too_large};
pub(crate) use playout::Playout;
pub(crate) use rules::Symmetry;
#[cfg(target_arch = "x86_64")]
pub(crate) use simd::HAS_AVX2;
pub(crate) use simd::{dispatch, prefetch, vectorised, zeroed_words};
pub(crate) use stream::{entropy, mix, mix_text};
