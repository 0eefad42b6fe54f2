//! The game itself: rules, cells, positions, judging and random playouts.

mod cell;
mod cells;
mod grid;
mod judge;
mod line;
#[cfg(test)]
pub(crate) mod naive;
mod outcome;
mod playout;
mod position;
mod rack;
mod rules;
mod simd;
mod stream;
#[cfg(test)]
mod tests;

pub use cell::{Cell, CellError};
pub use outcome::{Outcome, Reason};
pub use position::{MoveError, Position};
pub use rules::{Rule, Rules, RulesError, Side};
pub use stream::Stream;

pub(crate) use cell::{MAX_CELLS, MAX_SIDE, fingerprint};
pub(crate) use cells::Cells;
pub(crate) use grid::Grid;
pub(crate) use line::{Direction, LINES, bits, rays, run_starts};
pub(crate) use playout::Playout;
pub(crate) use rack::{MOST_WORDS, Rack, Stacks, WindowStarts, rack_words};
pub(crate) use rules::Symmetry;
#[cfg(target_arch = "x86_64")]
pub(crate) use simd::HAS_AVX2;
pub(crate) use simd::{prefetch, vectorised, zeroed_words};
pub(crate) use stream::{entropy, mix, mix_text};
